package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/intake/summary"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// trialInput is what the argument holds: load pods' parts, a saved run, or else a generator's report.
type trialInput struct {
	parts  []record.Part
	run    *record.Result
	report string
}

func openTrial(path string, stdin io.Reader) (trialInput, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openFolder(path)
	}
	text, err := textfile.ReadFrom(path, stdin)
	if err != nil {
		return trialInput{}, err
	}
	if results.KindOf(text) == results.Result {
		run, err := results.Parse([]byte(text))
		return trialInput{run: &run}, err
	}
	part, err := summary.ParsePart(text)
	if part != nil {
		return trialInput{parts: []record.Part{*part}}, nil
	}
	return trialInput{report: text}, err
}

func openFolder(folder string) (found trialInput, err error) {
	if _, err := os.Stat(results.FileIn(folder)); err == nil {
		return openTrial(results.FileIn(folder), nil)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return trialInput{}, err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".json")
	})
	if len(entries) > summary.MaxParts {
		return trialInput{}, fmt.Errorf("%s holds %d JSON files, and the limit is %d; name one file", folder, len(entries), summary.MaxParts)
	}
	for _, entry := range entries {
		file, err := openTrial(filepath.Join(folder, entry.Name()), nil)
		if err != nil {
			return trialInput{}, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if len(entries) == 1 {
			return file, nil
		}
		if file.parts == nil {
			return trialInput{}, fmt.Errorf("%s holds %s, which is not a load pod's part; name one file", folder, entry.Name())
		}
		found.parts = append(found.parts, file.parts...)
	}
	if found.parts == nil {
		return trialInput{}, fmt.Errorf("%s holds no result.json and no part from `kneepoint load`; name one file", folder)
	}
	return found, nil
}

// judge gives the verdict. A saved trial knows its rate and SLA, and givenSLA overrides parts of that SLA.
func (in trialInput) judge(options summary.Options, givenSLA spec.SLA) (outcome record.Outcome, err error) {
	switch {
	case in.run != nil:
		outcome, err = pickTrial(in.run.Trials, options)
	case in.parts != nil && options.Run > 1:
		err = fmt.Errorf("--run: a part holds one run, not %d", options.Run)
	case in.parts != nil:
		outcome, err = summary.JudgeParts(in.parts, options.SLA)
		if in.parts[0].Spec == (record.TrialSpec{}) {
			givenSLA = options.SLA // The parts recorded no SLA, so the defaults apply too.
		}
	default:
		return summary.Read(in.report, options)
	}
	if err != nil {
		return outcome, err
	}
	if outcome, err = knee.Rejudge(outcome, outcome.Spec.SLA.With(givenSLA)); err == nil && options.Rate != 0 && options.Rate != outcome.Spec.Rate {
		outcome.Invalidate(record.ReasonUndecided, fmt.Sprintf("the load in the file is %d/s, not the %d/s given; leave --rate out", outcome.Spec.Rate, options.Rate))
	}
	return outcome, err
}

// pickTrial finds a trial by its number or, without one, by its rate.
func pickTrial(trials []record.Trial, options summary.Options) (record.Outcome, error) {
	matching := slices.DeleteFunc(slices.Clone(trials), func(t record.Trial) bool {
		if options.Run != 0 {
			return t.Number != options.Run
		}
		return options.Rate != 0 && t.Rate != options.Rate
	})
	if len(matching) != 1 {
		return record.Outcome{}, fmt.Errorf("this is a saved run of %d trials: choose one by its number with --run N, or find its knee with `kneepoint analyze`", len(trials))
	}
	return matching[0].Outcome, nil
}
