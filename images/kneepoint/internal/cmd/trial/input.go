package trial

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/textfile"
	"kneepoint/images/kneepoint/internal/trial"
	"kneepoint/images/kneepoint/internal/trial/summary"
)

// input is what the argument holds: load pods' parts, a saved run, or else a generator's report.
type input struct {
	parts  []trial.Part
	run    *result.Result
	report string
}

func open(path string, stdin io.Reader) (input, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openFolder(path)
	}
	text, err := textfile.ReadFrom(path, stdin)
	if err != nil {
		return input{}, err
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") && strings.Contains(start, `"schema_version"`) && strings.Contains(start, `"trials"`) {
		run, err := result.Parse([]byte(start))
		return input{run: &run}, err
	}
	part, err := summary.ParsePart(text)
	if part != nil {
		return input{parts: []trial.Part{*part}}, nil
	}
	return input{report: text}, err
}

func openFolder(folder string) (found input, err error) {
	if _, err := os.Stat(result.FileIn(folder)); err == nil {
		return open(result.FileIn(folder), nil)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return input{}, err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".json")
	})
	if len(entries) > summary.MaxParts {
		return input{}, fmt.Errorf("%s holds %d JSON files, and the limit is %d; name one file", folder, len(entries), summary.MaxParts)
	}
	for _, entry := range entries {
		file, err := open(filepath.Join(folder, entry.Name()), nil)
		if err != nil {
			return input{}, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if len(entries) == 1 {
			return file, nil
		}
		if file.parts == nil {
			return input{}, fmt.Errorf("%s holds %s, which is not a load pod's part; name one file", folder, entry.Name())
		}
		found.parts = append(found.parts, file.parts...)
	}
	if found.parts == nil {
		return input{}, fmt.Errorf("%s holds no result.json and no part from `kneepoint load`; name one file", folder)
	}
	return found, nil
}

// judge gives the verdict. A saved trial knows its rate and SLA, and slaFor says what the flags make of that SLA.
func (in input) judge(options summary.Options, slaFor func(saved trial.SLA) trial.SLA) (outcome trial.Outcome, err error) {
	switch {
	case in.run != nil:
		outcome, err = pickTrial(in.run.Trials, options)
	case in.parts != nil && options.Run > 1:
		err = fmt.Errorf("--run: a part holds one run, not %d", options.Run)
	case in.parts != nil:
		outcome, err = summary.JudgeParts(in.parts, options.SLA)
		if in.parts[0].Spec == (trial.Spec{}) {
			slaFor = func(trial.SLA) trial.SLA { return options.SLA }
		}
	default:
		return summary.Read(in.report, options)
	}
	if err != nil {
		return outcome, err
	}
	if outcome, err = trial.Rejudge(outcome, slaFor(outcome.Spec.SLA)); err == nil && options.Rate != 0 && options.Rate != outcome.Spec.Rate {
		outcome.Invalidate(fmt.Sprintf("the load in the file is %d/s, not the %d/s given; leave --rate out", outcome.Spec.Rate, options.Rate))
	}
	return outcome, err
}

// pickTrial finds a trial by its number or, without one, by its rate.
func pickTrial(trials []result.Trial, options summary.Options) (trial.Outcome, error) {
	matching := slices.DeleteFunc(slices.Clone(trials), func(t result.Trial) bool {
		if options.Run != 0 {
			return t.Number != options.Run
		}
		return options.Rate != 0 && t.Rate != options.Rate
	})
	if len(matching) != 1 {
		return trial.Outcome{}, fmt.Errorf("this is a saved run of %d trials: choose one by its number with --run N, or find its knee with `kneepoint analyze`", len(trials))
	}
	return matching[0].Outcome, nil
}
