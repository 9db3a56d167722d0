package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// readResult takes the trials of a result.json, judged again from their histograms if the SLA differs.
func readResult(text string, options Options) (evidence, error) {
	run, err := results.Parse([]byte(text))
	if err != nil {
		return evidence{}, err
	}
	e := evidence{config: run.Plan.Search, notes: slices.Clone(run.Notes)}
	if run.Status != record.Complete {
		e.note("The run did not finish, so this rests on the trials that it saved.")
	}
	was := e.config.SLA
	sla := was.With(options.SLA)
	if sla != was {
		e.config.SLA, e.withoutProbes = sla, true
		e.note("The trials were placed for %s, and are judged again from their histograms.", was)
	} else if options.Strategy == "" && options.Aggregate == "" && options.Rule == "" {
		e.saved = run.Knee
	}

	for _, t := range run.Trials {
		if len(t.Disruptions) > 0 {
			continue
		}
		if sla != was && t.Phase != record.Probe && t.Verdict != record.Invalid {
			if t.Outcome, err = knee.Rejudge(t.Outcome, sla); err != nil {
				return evidence{}, fmt.Errorf("trial %d: %w", t.Number, err)
			}
			if t.Verdict == record.Invalid {
				e.leaveUndecided(fmt.Sprintf("trial %d: %s", t.Number, strings.Join(t.Reasons, "; ")))
			}
		}
		observed := knee.Observed(t)
		if t.Aborted {
			// The percentile of part of a trial is not to be averaged with those of whole ones.
			observed.LatencyMS = nil
		}
		e.trials = append(e.trials, observed)
	}
	return e, nil
}

// readHistory takes the trials that a script gave to `search next`.
func readHistory(text string, options Options) (evidence, error) {
	history, err := ParseHistory(text)
	if err == nil && history.Config.SLA.With(options.SLA) != history.Config.SLA {
		err = errors.New("a search's history holds its caller's verdicts, which can't be judged under another SLA: give the trials as a CSV file")
	}
	return evidence{config: history.Config, trials: history.Trials, notes: history.Notes}, err
}
