// Package intake finds the knee in files that people bring: a saved run, a script's history, or a table of trials.
// Where a table could be read in two ways that give different knees, it stops and names the flag that settles it.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// Options override what the file says. Zero fields override nothing.
type Options struct {
	SLA       spec.SLA
	Strategy  spec.Strategy
	Aggregate spec.Aggregate
	Rule      spec.Rule
	// DurationS, Notation and LatencyUnit are for spreadsheets that don't show them.
	DurationS   int
	Notation    units.Notation
	LatencyUnit time.Duration
	// Columns says what some of a spreadsheet's columns hold, By which tell its systems apart, and Ignore which to pass over.
	Columns    []Named
	By, Ignore []string
}

// Report is a knee and the trials behind it.
type Report struct {
	// Group has the value of each column of Options.By.
	Group map[string]string `json:"group,omitempty"`
	Knee  record.Knee       `json:"knee"`
	// SLA is nil if the file's own verdicts were used and it doesn't give their SLA.
	SLA *spec.SLA `json:"sla"`
	// Aggregate, Rule and Rates are set for a sweep, and Trials for the other methods.
	Aggregate spec.Aggregate     `json:"aggregate,omitempty"`
	Rule      spec.Rule          `json:"rule,omitempty"`
	Rates     []knee.Point       `json:"rates,omitempty"`
	Trials    []knee.Observation `json:"trials,omitempty"`
	// Notes are about the file. Those about the figures are in Knee.
	Notes []string `json:"notes,omitempty"`
}

// evidence is what a file holds on one system: trials judged under config.SLA, and how they were chosen.
type evidence struct {
	config spec.Search
	trials []knee.Observation
	notes  []string
	group  []string
	// undecided has the indices of the trials that can't answer the SLA, and whyUndecided is the reason for the first.
	undecided    []int
	whyUndecided string
	// withoutProbes is set for a method that has no probes, and for another SLA, under which they would pull the estimate to the old knee.
	withoutProbes bool
	// saved is the file's own knee, if nothing was asked that should change it.
	saved *record.Knee
}

func (e *evidence) note(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// Analyze finds the knee in the text of a result.json, a search's history or a table.
// There is one report, or one for each value of options.By.
func Analyze(text string, options Options) ([]Report, error) {
	systems, err := read(text, options)
	if err != nil {
		return nil, err
	}
	reports := make([]Report, len(systems))
	for i, e := range systems {
		if reports[i], err = e.report(options); err != nil && e.group != nil {
			return nil, fmt.Errorf("%s: %w", quoted(e.group), err)
		} else if err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func read(text string, options Options) ([]evidence, error) {
	readJSON := readResult
	switch kind := results.KindOf(text); {
	case kind == results.Empty:
		return nil, errors.New("the file is empty")
	case kind == results.NotJSON:
		return readSheet(text, options)
	case len(options.Columns)+len(options.By)+len(options.Ignore) > 0:
		return nil, errors.New("--column, --by and --ignore are for a table, and this file is JSON")
	case kind == results.OtherJSON && strings.Contains(text, `"duration_s"`):
		readJSON = readHistory
	}
	system, err := readJSON(text, options)
	return []evidence{system}, err
}

// strategy is the method to use on trials that were chosen by recorded.
func (o Options) strategy(recorded spec.Strategy) spec.Strategy {
	if o.Strategy == "" && (o.Aggregate != "" || o.Rule != "") {
		return spec.Sweep
	}
	return cmp.Or(o.Strategy, recorded)
}

func (e evidence) report(options Options) (Report, error) {
	config := e.config
	config.Strategy = options.strategy(config.WithDefaults().Strategy)
	config.Aggregate, config.Rule = cmp.Or(options.Aggregate, config.Aggregate), cmp.Or(options.Rule, config.Rule)
	if config.Strategy != spec.Sweep && (options.Aggregate != "" || options.Rule != "") {
		return Report{}, fmt.Errorf("--aggregate and --rule are for a sweep, not for --strategy %s", config.Strategy)
	}
	if config.Strategy != e.config.WithDefaults().Strategy {
		// What the other strategy planned says nothing about this one.
		config.Rates, config.Repeats, config.MaxTrials = nil, 0, 0
	}
	count := len(e.trials)
	e.withoutProbes = e.withoutProbes || config.Strategy != spec.Adaptive
	trials := e.assuming(record.Invalid)
	if len(trials) < count && config.Strategy != spec.Adaptive {
		e.note("%d probe(s) are left out, as only full-length trials count.", count-len(trials))
	}
	if len(trials) == 0 {
		return Report{}, errors.New("the file holds no trial to find a knee from")
	}
	config.StartRPS = cmp.Or(config.StartRPS, trials[0].Rate)
	config = config.WithDefaults()
	e.config = config

	estimate, err := e.estimate()
	if err != nil {
		return Report{}, err
	}
	if e.saved != nil && (e.saved.RPS != estimate.RPS || e.saved.Bound != estimate.Bound) {
		e.note("The run saved another knee, which its report shows: %s.", e.saved)
	}
	report := Report{Knee: estimate, Trials: trials, Notes: e.notes}
	if e.group != nil {
		report.Group = map[string]string{}
		for i, heading := range options.By {
			report.Group[heading] = e.group[i]
		}
	}
	if config.SLA.LatencyMS > 0 {
		report.SLA = &config.SLA
	}
	if config.Strategy == spec.Sweep {
		report.Aggregate, report.Rule, report.Rates, report.Trials = config.Aggregate, config.Rule, knee.Points(config, trials), nil
	}
	return report, nil
}
