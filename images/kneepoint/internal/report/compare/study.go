package compare

import (
	"errors"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// UsualRack is the rack that figures are for unless the user gives another.
var UsualRack = RackLimits{KW: 12, Units: 42, ReservedUnits: 4}

// OfStudy compares a study's runs against the first that has a knee. Since the study chose how they differ, it refuses
// none as unlike, and says so instead.
func OfStudy(runs []record.Result) (Comparison, error) {
	baseline, found := lo.Find(runs, func(run record.Result) bool { return run.Status == record.Complete })
	if !found {
		return Comparison{}, errors.New("no variant has a knee, so there is nothing to compare")
	}
	systems := make([]System, len(runs))
	for i, run := range runs {
		var err error
		if systems[i], err = FromRun(run); err != nil {
			return Comparison{}, err
		}
		systems[i].File = run.Run
	}
	return Compare(systems, Options{Baseline: baseline.Run, Rack: UsualRack, Force: true})
}

// Headline is the first sentence of the answer, with any reason not to take it at its word.
func (c Comparison) Headline() string {
	headline := lo.FirstOrEmpty(c.Findings)
	unlike := lo.FilterMap(c.Contrasts, func(contrast Contrast, _ int) (string, bool) { return contrast.What, contrast.Kind == KindMethod })
	if len(unlike) > 0 {
		headline += " The runs were not measured alike: they differ in " + strings.Join(unlike, ", ") + "."
	}
	return headline
}

// WarnOfUnlike has a sentence if the knees of planned runs would mean different things.
func WarnOfUnlike(runs []record.Result) []string {
	var unlike []string
	for _, method := range methods {
		if len(lo.UniqBy(runs, method.of)) > 1 {
			unlike = append(unlike, method.what)
		}
	}
	if len(unlike) == 0 {
		return nil
	}
	return []string{"The variants differ in " + strings.Join(unlike, ", ") + ", so the comparison will say that they were not measured alike."}
}
