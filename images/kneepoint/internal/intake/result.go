package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// isHistory tells what `search next` takes from a result.json, and from JSON that is neither.
func isHistory(text string) bool {
	return !strings.Contains(text, `"schema_version"`) && strings.Contains(text, `"duration_s"`)
}

// readResult takes the trials of a result.json, judged again from their histograms if the SLA differs.
func readResult(text string, options Options) (evidence, error) {
	saved, err := results.Parse([]byte(text))
	if err != nil {
		return evidence{}, err
	}
	found := evidence{config: saved.Plan.Search, notes: slices.Clone(saved.Notes)}
	if saved.Status != record.Complete {
		found.note("The run did not finish, so this rests on the trials that it saved.")
	}
	was := found.config.SLA
	sla := options.over(was)
	if sla != was {
		found.config.SLA, found.withoutProbes = sla, true
		found.note("The trials were placed for %s, and are judged again from their histograms.", was)
	} else if options.Strategy == "" && options.Aggregate == "" && options.Rule == "" {
		found.saved = saved.Knee
	}

	for _, t := range saved.Trials {
		if len(t.Disruptions) > 0 {
			continue
		}
		if sla != was && t.Phase != record.Probe && t.Verdict != record.Invalid {
			if t.Outcome, err = knee.Rejudge(t.Outcome, sla); err != nil {
				return evidence{}, fmt.Errorf("trial %d: %w", t.Number, err)
			}
			if t.Verdict == record.Invalid {
				found.leaveOpen(fmt.Sprintf("trial %d: %s", t.Number, strings.Join(t.Reasons, "; ")))
			}
		}
		observed := knee.Observed(t)
		observed.Phase = t.Phase
		if t.Aborted {
			// The percentile of part of a trial is not to be averaged with those of whole ones.
			observed.LatencyMS = nil
		}
		found.trials = append(found.trials, observed)
	}
	return found, nil
}

// readHistory takes the trials that a script gave to `search next`.
func readHistory(text string, options Options) (evidence, error) {
	history, err := ParseHistory(text)
	if err == nil && options.over(history.Config.SLA) != history.Config.SLA {
		err = errors.New("a search's history holds its caller's verdicts, which can't be judged under another SLA: give the trials as a CSV file")
	}
	return evidence{config: history.Config, trials: history.Trials, notes: history.Notes}, err
}

// over returns a file's SLA with the parts that the user gave in their place.
func (o Options) over(was spec.SLA) spec.SLA {
	return spec.SLA{
		LatencyMS:   cmp.Or(o.SLA.LatencyMS, was.LatencyMS),
		Percentile:  cmp.Or(o.SLA.Percentile, was.Percentile),
		ErrorBudget: cmp.Or(o.SLA.ErrorBudget, was.ErrorBudget),
	}
}
