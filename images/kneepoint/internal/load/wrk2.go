package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

var (
	wrk2Version = regexp.MustCompile(`(?m)^wrk (\S+)`)
	// wrk2 tries one connection before it starts, and prints the system's reason.
	wrk2Refused = regexp.MustCompile(`unable to connect to \S+ (Connection refused|Connection reset by peer|Connection timed out)`)
)

type wrk2Driver struct {
	job
	program   string
	fork      wrk2.Fork
	processes []wrk2Process
	// runS is wrk2's -d. It is the same in every pod, so that their windows line up.
	runS int
}

func newWrk2(ctx context.Context, j job, part *record.Part) (driver, error) {
	program, fork, version, err := findWrk2(ctx)
	if err != nil {
		return nil, err
	}
	part.Generator.Fork, part.Generator.Version = string(fork), version
	w := wrk2Driver{job: j, program: program, fork: fork}
	if j.onlyTries() {
		return w, nil
	}
	for pod := range j.Pods {
		if j.PodRate(j.request.Rate, pod) < 1 {
			continue
		}
		processes, err := planWrk2(j.Load, fork, j.request.Rate, pod, j.request.Duration)
		if err != nil {
			return nil, err
		}
		for _, process := range processes {
			w.runS = max(w.runS, process.runS(j.request.Duration))
		}
		if pod == j.request.Part {
			w.processes = processes
		}
	}
	for _, process := range w.processes {
		part.Generator.Threads += process.threads
		part.Generator.Connections += process.threads * process.thread.Connections
		if err := spec.CheckInterval(j.rate, process.thread.IntervalS(), j.request.Duration); err != nil {
			return nil, err
		}
	}
	if needed := part.Generator.Connections + part.Generator.Threads + 20; needed > fileLimit() {
		part.RanOut = append(part.RanOut, record.OpenFiles)
		return nil, fmt.Errorf("wrk2 needs %d open files and the load pod may have %d; lower connections or add load pods", needed, fileLimit())
	}
	return w, nil
}

// findWrk2 tells the forks apart by their usage text, as all of them report the same version.
func findWrk2(ctx context.Context) (program string, fork wrk2.Fork, version string, err error) {
	if program, err = exec.LookPath("wrk2"); err != nil {
		if program, err = exec.LookPath("wrk"); err != nil {
			return "", "", "", errors.New("the load pod's image has neither wrk2 nor wrk on its PATH")
		}
	}
	ctx, cancel := context.WithTimeout(ctx, startUpLimit)
	defer cancel()
	// Every fork exits 1 here, having been given no URL.
	printed, err := command(ctx, program, []string{"-v"}, nil).CombinedOutput()
	usage := string(printed)
	if match := wrk2Version.FindStringSubmatch(usage); match != nil {
		version = match[1]
	}
	switch {
	case strings.Contains(usage, "--dist"):
		return program, wrk2.DSB, version, nil
	case strings.Contains(usage, "--lua-dont-pass-body"):
		return program, wrk2.Kinvolk, version, nil
	case strings.Contains(usage, "--rate"):
		return program, wrk2.Giltene, version, nil
	case strings.Contains(usage, "--connections"):
		return "", "", "", fmt.Errorf("%s is plain wrk, which cannot hold a rate; use an image with wrk2, or generator=k6", program)
	case err != nil:
		return "", "", "", fmt.Errorf("%s cannot start on this node (%w); check the image's architecture: %s", program, err, brief(usage))
	default:
		return "", "", "", fmt.Errorf("%s is not wrk2: %s", program, brief(usage))
	}
}

// warmUp runs only what the lead-in, which wrk2 always has, does not cover.
func (w wrk2Driver) warmUp(ctx context.Context) error {
	leadIn := seconds(w.processes[0].unmeasuredS())
	runS := int(math.Round((w.request.Warmup - leadIn).Seconds()))
	if runS <= 0 {
		return nil
	}
	w.say("warming up at %d/s for %d s, before wrk2's own %s", w.rate, runS, leadIn.Round(time.Second))
	for _, run := range w.runAll(ctx, "warm-up", runS, nil, &schedulerWatch{}) {
		if run.err != nil && !run.refused() {
			return run.err
		}
	}
	return nil
}

func (w wrk2Driver) measure(ctx context.Context, start starter, part *record.Part) error {
	released, err := start()
	if err != nil {
		return err
	}
	trial := w.newTrial(*w.settled)
	running, ended := context.WithCancel(ctx)
	var aborting sync.WaitGroup
	if w.Abort {
		aborting.Go(func() { trial.abortWhenHopeless(running, *part) })
	}
	runs := w.runAll(ctx, "trial", w.runS, trial, trial.watch)
	ended()
	aborting.Wait()
	trial.watch.stop()

	var cpu time.Duration
	for _, run := range runs {
		part.Log += run.log
		cpu += run.cpu
	}
	if i := slices.IndexFunc(runs, wrk2Run.refused); i >= 0 {
		w.failEveryRequest(released, runs[i].stderr, part)
		return nil
	}
	return trial.fill(part, runs, cpu)
}

// failEveryRequest records an application that took no connection. wrk2 gives
// up at once, so the requests that were due had nowhere to go.
func (w wrk2Driver) failEveryRequest(released time.Time, stderr string, part *record.Part) {
	part.Start, part.End, part.Aborted = released, time.Now(), true
	part.Due = int64(float64(w.rate) * w.request.Duration.Seconds())
	part.Failed, part.Errors = part.Due, map[string]int64{record.ConnectionError: part.Due}
	part.Warnings = append(part.Warnings, "wrk2 sent nothing, so every request that was due counts as failed: "+brief(stderr))
}

// wrk2Run is one finished process.
type wrk2Run struct {
	record []byte
	// log is the command line and all that it printed. stdout and stderr are the first messages of each.
	log, stdout, stderr string
	cpu                 time.Duration
	err                 error
}

func (r wrk2Run) refused() bool { return wrk2Refused.MatchString(r.stderr) }

// runAll runs every process to its end. trial is nil for a warm-up.
func (w wrk2Driver) runAll(ctx context.Context, stage string, runS int, trial *wrk2Trial, watch *schedulerWatch) []wrk2Run {
	runs := make([]wrk2Run, len(w.processes))
	var group sync.WaitGroup
	for i, process := range w.processes {
		settings := w.scriptSettings(fmt.Sprint(stage, i))
		settings["KNEEPOINT_RUN_S"] = runS
		var holdS float64
		var ledger *wrk2Ledger
		if trial != nil {
			holdS, ledger = float64(runS)-w.request.Duration.Seconds()-process.unmeasuredS(), trial.ledgers[i]
			settings["KNEEPOINT_TICK_S"], settings["KNEEPOINT_THREAD_RATE"] = wrk2.TickS, process.thread.Rate
		}
		if process.thread.Fork.StartsThreadsInTurn() {
			settings["KNEEPOINT_HOLD_S"] = holdS
			settings["KNEEPOINT_STAGGER_S"] = process.staggerS
		}
		settings["KNEEPOINT_LEAD_IN_S"] = process.leadInS()
		settings["KNEEPOINT_SLA_S"] = w.SLAOf(process.group.RequestType).Latency().Seconds()
		settings["KNEEPOINT_WINDOW_S"], settings["KNEEPOINT_STEP_S"] = w.request.Duration.Seconds(), timelineStepS(w.request.Duration)
		if process.group.weights != "" {
			settings["KNEEPOINT_WEIGHTS"] = process.group.weights
		}
		group.Go(func() { runs[i] = w.runOne(ctx, process, runS, settings, watch, ledger) })
	}
	group.Wait()
	return runs
}

// runOne gives the threads' reports to the ledger, if there is one, and interrupts wrk2 when the ledger is cut short.
func (w wrk2Driver) runOne(ctx context.Context, plan wrk2Process, runS int, settings map[string]any, watch *schedulerWatch, ledger *wrk2Ledger) (run wrk2Run) {
	limit := time.Duration(runS)*time.Second + startUpLimit
	running, kill := context.WithTimeout(ctx, limit)
	defer kill()
	args := plan.args(runS, filepath.Join(w.scripts, "wrk2", "trial.lua"), w.target())
	cmd := command(running, w.program, args, settings)
	cmd.Dir = w.scripts
	if w.Workload == spec.LuaScript {
		cmd.Dir = filepath.Dir(w.own.script)
	}
	stdout := &output{limit: mostLogBytes / len(w.processes), onRecord: func(record []byte) { run.record = slices.Clone(record) }}
	// After a script fails to load wrk2 carries on with plain GETs, so any complaint ends the run.
	stderr := &output{limit: mostLogBytes / 16}
	cmd.Stdout, cmd.Stderr = stdout, tripwire{stderr, func() { time.AfterFunc(200*time.Millisecond, kill) }}
	defer process.Tie(cmd, syscall.SIGKILL)()
	if ledger != nil {
		drain, err := pipeReports(cmd, ledger.enter)
		if err != nil {
			run.err = fmt.Errorf("wrk2 cannot start: %w", err)
			return run
		}
		defer drain()
	}
	if err := cmd.Start(); err != nil {
		run.err = fmt.Errorf("wrk2 cannot start: %w", err)
		return run
	}
	watch.follow(cmd.Process.Pid)
	if ledger != nil {
		// wrk2 stops within 2 s of an interrupt, and still prints its report.
		defer context.AfterFunc(ledger.cut, func() { _ = cmd.Process.Signal(syscall.SIGINT) })()
	}
	exitErr := cmd.Wait()
	var report, complaints string
	report, run.stdout = stdout.finish()
	complaints, run.stderr = stderr.finish()
	run.stderr = strings.NewReplacer(filepath.Join(w.scripts, "app")+"/", "", w.scripts+"/", "").Replace(run.stderr)
	run.log = fmt.Sprintf("$ wrk %s\n%s%s", strings.Join(args, " "), complaints, report)
	if state := cmd.ProcessState; state != nil {
		run.cpu = state.UserTime() + state.SystemTime()
	}
	switch {
	case strings.Contains(run.stderr, ".lua"):
		run.err = fmt.Errorf("wrk2 did not load or run its script: %s", brief(run.stderr))
	case run.stderr != "":
		run.err = fmt.Errorf("wrk2 reported an error: %s", brief(run.stderr))
	case exitErr != nil && running.Err() != nil:
		run.err = fmt.Errorf("wrk2 had not finished after %s and was killed", limit)
	case exitErr != nil:
		run.err = fmt.Errorf("wrk2 ended before the trial did (%w); if it was killed, look at the load pod's memory: %s", exitErr, brief(run.stdout))
	case run.record == nil:
		run.err = fmt.Errorf("wrk2 did not load its script, which printed no result: %s", brief(run.stdout))
	}
	return run
}

// tripwire calls trip when the first bytes reach an output.
type tripwire struct {
	*output
	trip func()
}

func (t tripwire) Write(data []byte) (int, error) {
	if t.written == 0 && len(t.partial) == 0 {
		t.trip()
	}
	return t.output.Write(data)
}
