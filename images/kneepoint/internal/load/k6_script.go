package load

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// mostScriptVUs bounds a pod's memory, as each VU has its own copy of the script.
	mostScriptVUs = 4000
	// scriptSetUpLimit covers making the VUs, the script's setup(), and the wait for the other pods.
	scriptSetUpLimit = 4 * time.Minute
	// teardownLimit is for the script's teardown(), after which k6 is killed.
	teardownLimit = 20 * time.Second
)

// k6Script runs a user's own script with k6's constant-arrival-rate executor.
type k6Script struct {
	k6
	// entry is our script.js, which imports the user's.
	entry string
}

func newK6Script(k k6) (driver, error) {
	// It lies beside the user's script, because k6 may take open()'s paths from the main module.
	s := &k6Script{k, filepath.Join(filepath.Dir(k.own.script), "kneepoint-entry.js")}
	code, err := os.ReadFile(filepath.Join(k.scripts, "k6", "script.js"))
	if err != nil {
		return nil, err
	}
	name, _ := json.Marshal("./" + filepath.Base(k.own.script))
	return s, os.WriteFile(s.entry, []byte(strings.Replace(string(code), "'./USER_SCRIPT'", string(name), 1)), 0o644)
}

// scriptVUs returns the VUs that a pod gets, and those that it takes for every request to be as slow as the SLA allows.
// All are made beforehand, as k6 drops iterations while it makes one.
func scriptVUs(c spec.Load, podRate int) (given, needed int) {
	heldS := 1.2*c.Iteration.MeanS + float64(max(c.Iteration.Requests, 1))*c.LoosestSLA().Latency().Seconds()
	needed = int(math.Ceil(float64(podRate) * heldS))
	return cmp.Or(c.Threads, min(needed+10, mostScriptVUs)), needed
}

func (s *k6Script) warmUp(ctx context.Context) error {
	if s.request.Warmup == 0 {
		return nil
	}
	s.say("warming up at %d/s for %s", s.rate, s.request.Warmup)
	book := newScriptLedger(s.Load, s.rate, s.request.Warmup)
	book.isWarmUp = true
	return s.offer(ctx, book, nil, &record.Part{})
}

func (s *k6Script) measure(ctx context.Context, start starter, part *record.Part) error {
	book := newScriptLedger(s.Load, s.rate, s.request.Duration)
	if s.Abort {
		book.planned = s.request.planned()
	}
	part.Generator.Threads, part.Generator.MostInFlight = book.vus, book.vus
	return errors.Join(s.offer(ctx, book, start, part), book.fill(part))
}

// offer keeps up the rate until the ledger has seen the end of its window's iterations.
func (s *k6Script) offer(ctx context.Context, book *scriptLedger, start starter, part *record.Part) error {
	length := milliseconds(book.leadMS+book.durationMS+book.followMS()) + time.Minute
	scenario := map[string]any{
		"executor": "constant-arrival-rate", "rate": s.rate, "duration": length.Milliseconds(), "preAllocatedVUs": book.vus, "gracefulStop": 0,
	}
	scenarios := map[string]any{"trial": scenario}
	if connecting := s.HandshakeTime(); connecting > 0 {
		// k6 takes its VUs in turn, and each keeps its connection. All at once, their handshakes would swamp the application.
		const lastReplies = 5 * time.Second
		pacedMS := (connecting - lastReplies).Milliseconds()
		scenarios["connecting"] = map[string]any{
			"executor": "constant-arrival-rate", "exec": "runIteration", "rate": min(book.vus, s.rate*int(pacedMS/1000)), "timeUnit": pacedMS,
			"duration": pacedMS, "preAllocatedVUs": book.vus, "gracefulStop": lastReplies.Milliseconds(),
		}
		scenario["startTime"], length = connecting.Milliseconds(), length+connecting
	}
	finished, err := s.run(ctx, scenarios, nil, length, start, book.enter, part)
	if err == nil && !finished {
		return errors.New("k6 ended before the trial did")
	}
	return err
}

// run hands each of k6's samples to enter, until that returns true or k6 ends. start, if set, comes after the script's setup().
func (s *k6Script) run(ctx context.Context, scenarios map[string]any, moreTags []string, length time.Duration, start starter, enter func(sample) bool, part *record.Part) (finished bool, err error) {
	running, stop := context.WithTimeout(ctx, scriptSetUpLimit+length)
	defer stop()
	line, err := openStartLine(start, stop)
	if err != nil {
		return false, err
	}
	tags := append([]string{"vu", "method", "name", "status", "error", "check"}, moreTags...)
	settings := s.economical(s.scriptSettings(""))
	encoded, _ := json.Marshal(map[string]any{"scenarios": scenarios, "systemTags": tags, "startLine": line.url})
	settings["KNEEPOINT_SETTINGS"] = string(encoded)
	cmd := command(running, s.program, []string{
		"run", "--quiet", "--no-color", "--log-format=logfmt", "--address=", "--out=csv=fileName=-,timeFormat=unix_micro,saveInterval=50ms", s.entry,
	}, settings)
	// An interrupt lets k6 run the script's teardown().
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGINT) }, teardownLimit
	log := &output{limit: mostLogBytes}
	cmd.Dir, cmd.Stderr = filepath.Dir(s.entry), log
	samples, err := cmd.StdoutPipe()
	defer process.Tie(cmd, syscall.SIGKILL)()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return false, errors.Join(fmt.Errorf("k6 cannot start: %w", err), line.close())
	}

	var meter cpuMeter
	var cpuAtStart time.Duration
	readErr := readSamples(samples, func(next sample) bool {
		if meter.began.IsZero() {
			if next.metric != metricBegun {
				return false // The VUs are still connecting.
			}
			meter = newCPUMeter()
			cpuAtStart, _ = cpuSoFar(cmd.Process.Pid)
		}
		finished = enter(next)
		return finished
	})
	if cpuAtEnd, known := cpuSoFar(cmd.Process.Pid); known && finished {
		meter.describe(&part.Generator, cpuAtEnd-cpuAtStart, runtime.NumCPU())
	}
	timedOut := errors.Is(running.Err(), context.DeadlineExceeded)
	if finished || readErr != nil {
		stop()
	}
	_, _ = io.Copy(io.Discard, samples)
	exitErr := cmd.Wait()
	part.Log, _ = log.finish()
	switch waitErr := line.close(); {
	case finished:
		return true, nil
	case waitErr != nil || readErr != nil || exitErr == nil:
		return false, cmp.Or(waitErr, readErr)
	case timedOut:
		return false, fmt.Errorf("k6 had not finished after %s and was stopped: %s", scriptSetUpLimit+length, s.complaint(part.Log))
	case !line.reached && strings.Contains(part.Log, "at setup ("):
		return false, unanswered{fmt.Errorf("the script's setup() failed: %s", s.complaint(part.Log))}
	case !line.reached:
		return false, fmt.Errorf("k6 did not load the script: %s", s.complaint(part.Log))
	}
	return false, fmt.Errorf("k6 ended early (%w); if it was killed, look at the load pod's memory: %s", exitErr, s.complaint(part.Log))
}

// complaint returns k6's last error, with the paths that the user knows.
func (s *k6Script) complaint(log string) string {
	if at := strings.LastIndex(log, "level=error msg="); at >= 0 {
		log = log[at+len("level=error msg="):]
		if quoted, err := strconv.QuotedPrefix(log); err == nil {
			log, _ = strconv.Unquote(quoted)
		}
	}
	root := filepath.Join(s.scripts, "app") + "/"
	return brief(strings.NewReplacer("file://"+root, "", root, "").Replace(log))
}
