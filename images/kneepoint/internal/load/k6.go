package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// k6Lead gives every pod's k6 time to load, so that they start at the same moment.
	k6Lead = 750 * time.Millisecond
	// k6RatePerVU keeps each VU's event loop, which runs on one core, mostly idle.
	k6RatePerVU = 1000
)

var (
	k6Version = regexp.MustCompile(`\bv(\d+\.\d+\S*)`)
	k6Before2 = regexp.MustCompile(`^[01]\.`)
)

type k6 struct {
	job
	program string
	vus     int
	version string
}

func newK6(ctx context.Context, j job, part *record.Part) (driver, error) {
	program, err := exec.LookPath("k6")
	if err != nil {
		return nil, fmt.Errorf("the load pod's image has no k6: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startUpLimit)
	defer cancel()
	version, err := command(ctx, program, []string{"version"}, map[string]any{"HOME": j.scripts}).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("k6 cannot start on this node (%w): %s", err, brief(string(version)))
	}
	if match := k6Version.FindSubmatch(version); match != nil {
		part.Generator.Version = string(match[1])
	}
	if j.Workload == spec.K6Script {
		return newK6Script(k6{job: j, program: program, version: part.Generator.Version})
	}
	generator := k6{job: j, program: program, vus: k6VUs(j.Load, j.rate), version: part.Generator.Version}
	part.Generator.Threads, part.Generator.MostInFlight = generator.vus, generator.mostInFlight()
	if j.Connections > 0 || j.ConnectionShare > 0 {
		part.Warnings = append(part.Warnings, "connections applies to wrk2 only: k6 opens as many as the requests in flight need")
	}
	return generator, nil
}

func (k k6) warmUp(ctx context.Context) error {
	if k.request.Warmup == 0 {
		return nil
	}
	k.say("warming up at %d/s for %s", k.rate, k.request.Warmup)
	return k.offer(ctx, "warm-up", k.newLedger(k.request.Warmup), time.Now(), false, &record.Part{})
}

func (k k6) measure(ctx context.Context, start starter, part *record.Part) error {
	released, err := start()
	if err != nil {
		return err
	}
	if k.Pods > 1 {
		released = released.Add(k6Lead)
	}
	return k.offer(ctx, "trial", k.newLedger(k.request.Duration), released, k.Abort, part)
}

func k6VUs(c spec.Load, podRate int) int {
	return cmp.Or(c.Threads, (podRate+k6RatePerVU-1)/k6RatePerVU)
}

// k6InFlight is the most requests that a pod of this rate keeps in flight: half as many again as the SLA allows,
// and one request in a hundred hanging until it times out. More would be late anyway, and only cost memory.
func k6InFlight(c spec.Load, podRate int) int {
	held := c.LoosestSLA().Latency()*3/2 + k6Timeout(c)/100
	return min(max(1000, int(float64(podRate)*held.Seconds())), spec.MostConnections)
}

func k6Timeout(c spec.Load) time.Duration { return max(10*c.LoosestSLA().Latency(), 30*time.Second) }

// mostInFlight leaves files to spare, as k6 opens some connections that it then has no need of.
func (k k6) mostInFlight() int {
	return max(1, min(k6InFlight(k.Load, k.rate), fileLimit()*9/10-50))
}

func (k k6) newLedger(duration time.Duration) *ledger {
	return newLedger(k6Schedule{
		rate:         float64(k.rate),
		phase:        float64(k.request.Part) / float64(k.Pods),
		durationMS:   float64(duration.Milliseconds()),
		vus:          k.vus,
		mostInFlight: k.mostInFlight(),
	}, k.SLA, k.Types()...)
}

// offer runs k6 until every VU has reported the end of its schedule. It is then
// killed, as its own ending would wait for requests that no longer count.
func (k k6) offer(ctx context.Context, stage string, book *ledger, start time.Time, abort bool, part *record.Part) error {
	limit := milliseconds(book.durationMS) + startUpLimit
	running, kill := context.WithTimeout(ctx, limit)
	defer kill()
	cmd := command(running, k.program, []string{"run", "--quiet", "--no-color", "--log-format=raw", "--address=", filepath.Join(k.scripts, "k6", "trial.js")},
		k.settings(stage, book.k6Schedule, start))

	var meter cpuMeter
	var cpuAtStart time.Duration
	var cpuKnown, over bool
	var recordErr error
	launched := make(chan struct{})
	log := &output{limit: mostLogBytes, onRecord: func(record []byte) {
		if over {
			return
		}
		<-launched
		if meter.began.IsZero() {
			meter = newCPUMeter()
			cpuAtStart, cpuKnown = cpuSoFar(cmd.Process.Pid)
		}
		recordErr = book.enter(record)
		part.Aborted = abort && !book.complete() && book.hopeless(k.request.planned())
		if over = recordErr != nil || book.complete() || part.Aborted; !over {
			return
		}
		if cpuAtEnd, known := cpuSoFar(cmd.Process.Pid); known && cpuKnown {
			meter.describe(&part.Generator, cpuAtEnd-cpuAtStart, runtime.NumCPU())
		}
		kill()
	}}
	cmd.Stdout, cmd.Stderr = log, log
	defer process.Tie(cmd, syscall.SIGKILL)()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("k6 cannot start: %w", err)
	}
	close(launched)
	exitErr := cmd.Wait()
	var messages string
	part.Log, messages = log.finish()
	if err := errors.Join(recordErr, book.fill(part)); err != nil || over {
		return err
	}
	if exitErr == nil {
		exitErr = errors.New("exit status 0")
	}
	switch {
	case running.Err() != nil:
		return fmt.Errorf("k6 had not finished after %s and was killed: %s", limit, brief(messages))
	case meter.began.IsZero():
		return fmt.Errorf("k6 did not load its script (%w): %s", exitErr, brief(messages))
	default:
		return fmt.Errorf("k6 ended before the trial did (%w); if it was killed, look at the load pod's memory: %s", exitErr, brief(messages))
	}
}

func (k k6) settings(stage string, schedule k6Schedule, start time.Time) map[string]any {
	settings := k.scriptSettings(stage)
	settings["KNEEPOINT_TARGET"] = k.target()
	settings["KNEEPOINT_RATE"] = schedule.rate
	settings["KNEEPOINT_PHASE"] = schedule.phase
	settings["KNEEPOINT_THREADS"] = schedule.vus
	settings["KNEEPOINT_DURATION_MS"] = schedule.durationMS
	settings["KNEEPOINT_MOST_IN_FLIGHT"] = schedule.mostInFlight
	settings["KNEEPOINT_TIMEOUT_MS"] = k6Timeout(k.Load).Milliseconds()
	settings["KNEEPOINT_START_MS"] = start.UnixMilli()
	return k.economical(settings)
}

// economical adds what saves k6's CPU: less garbage collection, and no accounts of its own.
func (k k6) economical(settings map[string]any) map[string]any {
	settings["HOME"], settings["GOGC"] = k.scripts, 200
	// As variables, since a k6 that no longer knows one ignores it, and would refuse a flag.
	settings["K6_NO_USAGE_REPORT"] = true
	// A summary keeps every request's timings in memory. k6 2 ignores the old way to turn it off, and 1.2 refuses the new.
	if k6Before2.MatchString(k.version) {
		settings["K6_NO_SUMMARY"] = true
	} else {
		settings["K6_SUMMARY_MODE"] = "disabled"
	}
	settings["K6_NO_THRESHOLDS"] = true
	return settings
}
