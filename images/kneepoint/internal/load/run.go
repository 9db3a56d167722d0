// Package load is the load pod's wrapper. It runs k6 or wrk2 for one part of a trial, and accounts for every request that was due.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/load/barrier"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

// Request is one pod's part of one trial.
type Request struct {
	// Trial 0 sends no load, and only tries a user's requests.
	Trial int
	// Stream chooses among the seeded streams of requests. Zero takes the trial's number.
	Stream int
	// Part runs from 0 to Pods-1.
	Part int
	// Rate is the total over all pods.
	Rate     int
	Duration time.Duration
	Warmup   time.Duration
	// App holds a user's application: its files, or a mounted ConfigMap's packed ones.
	App string
	// WorkDir is a writable folder for the scripts. Empty means the system's temporary folder.
	WorkDir string
	// Progress, if set, gets a line at each stage.
	Progress io.Writer
}

// PodRate is the share of the request's rate that its pod offers.
func (r Request) PodRate(c spec.Load) int { return c.PodRate(r.Rate, r.Part) }

// planned is the trial's requests, over all pods.
func (r Request) planned() int64 { return int64(float64(r.Rate) * r.Duration.Seconds()) }

// driver is one generator, set up for one pod's part of a trial.
type driver interface {
	warmUp(ctx context.Context) error
	// measure fills in part, as far as it got even if it returns an error.
	measure(ctx context.Context, start starter, part *record.Part) error
}

// A starter waits until the application is idle and every load pod is ready, and returns when that was.
type starter func() (released time.Time, err error)

// job is one pod's part of a trial.
type job struct {
	spec.Load
	request Request
	// rate is this pod's share.
	rate int
	// scripts is the folder that holds the unpacked scripts.
	scripts string
	// own is nil for a built-in workload.
	own *ownLoad
	// settled is set by settle, to how long the idle application took over a cheap request.
	settled *time.Duration
}

// Run warms up, waits for the other pods and measures. Whatever goes wrong is in the part's Problems.
func Run(ctx context.Context, config spec.Load, request Request) record.Part {
	part := record.Part{Index: request.Part, Generator: record.Generator{Name: config.Generator}}
	err := job{Load: config, request: request, settled: new(time.Duration)}.run(ctx, &part)
	switch {
	case err != nil && ctx.Err() != nil:
		part.Problems = append(part.Problems, fmt.Sprintf("the load pod was stopped before the trial ended (%v): it was evicted or deleted, or its deadline passed", context.Cause(ctx)))
	case err != nil:
		part.Problems = append(part.Problems, err.Error())
	}
	hideSecrets(&part)
	return part
}

func (j job) run(ctx context.Context, part *record.Part) error {
	if j.onlyTries() {
		j.Pods, j.Threads, j.Connections, j.ConnectionShare = 1, 0, 0, 0
	}
	if err := j.validate(); err != nil {
		return err
	}
	j.rate = j.PodRate(j.request.Rate, j.request.Part)
	part.Rate = j.rate
	part.Spec = record.TrialSpec{Rate: j.request.Rate, DurationS: j.request.Duration.Seconds(), Pods: j.Pods, SLA: j.SLA}

	var err error
	if j.scripts, err = os.MkdirTemp(j.request.WorkDir, "kneepoint-load-"); err != nil {
		return fmt.Errorf("--work-dir must be a writable folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(j.scripts) }()
	if err := os.CopyFS(j.scripts, load.Scripts); err != nil {
		return fmt.Errorf("unpacking the scripts: %w", err)
	}
	if j.IsOwn() {
		if err := j.openOwn(); err != nil {
			return fmt.Errorf("--app: %w", err)
		}
	}
	_ = process.RaiseFileLimit() // A limit that stays low is allowed for by each driver.

	newDriver := newK6
	if j.Generator == spec.WRK2 {
		newDriver = newWrk2
	}
	generator, err := newDriver(ctx, j, part)
	if err != nil {
		return err
	}
	if err := j.try(ctx, generator, part); err != nil || j.onlyTries() {
		return err
	}
	if err := generator.warmUp(ctx); err != nil {
		return fmt.Errorf("warm-up: %w", err)
	}
	var released time.Time
	var warning string
	err = generator.measure(ctx, func() (_ time.Time, err error) {
		if warning, err = j.settle(ctx); err == nil {
			err = j.waitForOtherPods(ctx)
		}
		if released = time.Now(); err == nil {
			j.say("measuring %d/s for %s with %s", j.rate, j.request.Duration, j.Generator)
		}
		return released, err
	}, part)
	if warning != "" {
		part.Warnings = append(part.Warnings, warning)
	}
	if !part.Start.IsZero() {
		part.StartLagMS = float64(part.Start.Sub(released).Milliseconds())
	}
	return err
}

func (j job) validate() error {
	problems := spec.Checks(j.Validate())
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	r := j.request
	isPart := r.Part >= 0 && r.Part < j.Pods
	problems.Require(isPart, "part", "must be from 0 to %d, not %d", j.Pods-1, r.Part)
	problems.Require(!isPart || j.PodRate(r.Rate, r.Part) >= 1, "rate", "%d/s leaves load pod %d nothing to send; the lowest is %d/s", r.Rate, r.Part, j.MinRate())
	problems.Require(r.Rate <= spec.MaxLoadRate, "rate", "the limit is %d requests a second, not %d", spec.MaxLoadRate, r.Rate)
	if r.Duration <= 0 || r.Warmup < 0 {
		problems = append(problems, fmt.Errorf("the duration (%s) must be above zero, and the warm-up (%s) not below", r.Duration, r.Warmup))
	}
	return errors.Join(problems...)
}

func (j job) waitForOtherPods(ctx context.Context) error {
	if j.Pods == 1 {
		return nil
	}
	patience := 3 * time.Minute
	if j.GateTimeoutS > 0 {
		patience = seconds(j.GateTimeoutS)
	}
	j.say("waiting for all %d load pods", j.Pods)
	return barrier.Wait(ctx, j.GateURL, barrier.Ticket{Trial: j.request.Trial, Part: j.request.Part, Pods: j.Pods}, patience)
}

// scriptSettings is the environment that the scripts of both generators read.
// Each trial, pod and stage gets its own seed, the same on every replay.
func (j job) scriptSettings(stage string) map[string]any {
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, j.Seed, cmp.Or(j.request.Stream, j.request.Trial), j.request.Part, stage)
	settings := map[string]any{"KNEEPOINT_WORKLOAD": j.Workload, "KNEEPOINT_USERS": j.Users, "KNEEPOINT_SEED": hash.Sum32()}
	if types := j.Types(); len(types) > 0 && j.Workload != spec.K6Script {
		settings["KNEEPOINT_WEIGHTS"] = wholeWeights(types)
	}
	if j.own != nil {
		maps.Copy(settings, j.own.settings)
	}
	// Without these the scripts draw upstream's pages.
	if j.PageDraw() == spec.ExistingPages {
		settings["KNEEPOINT_POSTS_PER_USER"], settings["KNEEPOINT_HOME_POSTS"] = j.PostsPerUser, j.HomePosts
	}
	return settings
}

func (j job) target() string { return strings.TrimRight(j.TargetURL, "/") }

func (j job) say(format string, args ...any) {
	if j.request.Progress != nil {
		_, _ = fmt.Fprintf(j.request.Progress, format+"\n", args...)
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func milliseconds(ms float64) time.Duration { return seconds(ms / 1000) }
