package progress

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
)

// Left is an estimate of what a run has yet to do. It takes every trial to be valid, and to last its planned length.
type Left struct {
	// Trials includes the one under way.
	Trials int
	// Qualifier is "about", "at most" or "at least", or is empty where the plan fixes the trials.
	Qualifier string
	// Time is zero until the run has measured what its steps take between trials.
	Time time.Duration
}

const about = "about"

func (l Left) String() string { return strings.Join(l.parts(), ", ") }

// parts are the trials, and then the time if that is known.
func (l Left) parts() []string {
	trials := strings.TrimSpace(l.Qualifier + " " + page.Count(l.Trials, "trial"))
	switch minutes := int(max(l.Time, time.Minute).Round(time.Minute).Minutes()); {
	case l.Time == 0:
		return []string{trials}
	case minutes < 60:
		return []string{trials, fmt.Sprintf("%d min", minutes)}
	default:
		return []string{trials, fmt.Sprintf("%d h %d min", minutes/60, minutes%60)}
	}
}

func left(run record.Result, next knee.Step, now time.Time) *Left {
	probes, deciding, qualifier := trialsLeft(run, next)
	estimate := &Left{Trials: probes + deciding, Qualifier: qualifier}

	p, lanes := run.Plan, run.LiveLanes()
	plain, withReset := overheads(lanes[0])
	probes, deciding = (probes+len(lanes)-1)/len(lanes), (deciding+len(lanes)-1)/len(lanes)
	ofDeciding := plain
	if p.Reset {
		ofDeciding = withReset
	}
	if len(ofDeciding) == 0 {
		return estimate
	}
	decidingTurn := spec.Seconds(p.WarmupS+p.Search.DurationS) + median(ofDeciding)
	current := decidingTurn
	if probes > 0 {
		current = spec.Seconds(next.DurationS) + median(slices.Concat(plain, withReset))
	}
	spent := min(max(now.Sub(run.Trials[len(run.Trials)-1].Recorded), 0), current)
	estimate.Time = max(time.Duration(probes)*current+time.Duration(deciding)*decidingTurn-spent, time.Second)
	if p.TimeLimitS > 0 {
		estimate.Time = max(min(estimate.Time, run.Claimed.Add(spec.Seconds(p.TimeLimitS)).Sub(now)), time.Second)
		estimate.Qualifier = "at most"
	}
	return estimate
}

func trialsLeft(run record.Result, next knee.Step) (probes, deciding int, qualifier string) {
	config := run.Plan.Search.WithDefaults()
	if run.InStudy() {
		config = config.InStudy()
	}
	effort := spec.SearchLength(config)
	planned := effort.ExpectedTrials - effort.ExpectedProbes
	valid := func(counts func(record.Trial) bool) int {
		return len(record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict != record.Invalid && counts(t) }))
	}
	decided := valid(func(t record.Trial) bool { return t.Phase != record.Probe })
	switch {
	case config.Strategy == spec.Bracket:
		return 0, config.MaxTrials - decided, "at most"
	case config.Strategy == spec.Sweep:
		config.Rates = config.Rates[slices.Index(config.Rates, next.Rate):]
		if config.StopAfterFailures > 0 {
			qualifier = "at most"
		}
		return 0, spec.SearchLength(config).ExpectedTrials - valid(func(t record.Trial) bool { return t.Rate == next.Rate }), qualifier
	case next.Phase == record.Probe:
		probed := valid(func(t record.Trial) bool { return t.Phase == record.Probe })
		return max(1, effort.ExpectedProbes-probed), planned, about
	case decided >= planned:
		return 0, 1, "at least"
	}
	return 0, planned - decided, about
}

// overheads returns what each turn on this deployment took beyond its load, from one trial's record to the next's.
func overheads(run record.Result) (plain, withReset []time.Duration) {
	trials := run.SinceResumption()
	for i := 1; i < len(trials); i++ {
		t := trials[i]
		if t.Verdict == record.Invalid {
			continue
		}
		overhead := max(t.Recorded.Sub(trials[i-1].Recorded)-spec.Seconds(t.WarmupS)-t.End.Sub(t.Start), 0)
		if slices.ContainsFunc(run.Resets, func(r record.Reset) bool { return r.BeforeTrial == t.Number }) {
			withReset = append(withReset, overhead)
		} else {
			plain = append(plain, overhead)
		}
	}
	return plain, withReset
}

// median keeps one stalled turn from stretching the estimate.
func median(lengths []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(lengths))[(len(lengths)-1)/2]
}
