package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// Compare ends a study with its comparison. A variant that has no knee is left out, and fails the workflow only at its gate.
func (s Steps) Compare(ctx context.Context, runs []record.Result) error {
	study := runs[0].Study
	comparison, err := compare.OfStudy(runs)
	if err == nil {
		err = compare.Write(comparison, s.OutputFolder)
	}
	if err != nil {
		return err
	}
	s.say("%s", comparison.Page().PlainText())
	outputs := map[string]any{"study": study.ID, "summary": comparison.Headline(), "dashboard": publish.CompareLink(runs)}
	if study.ScaleOut {
		scaling := knee.CompareSizes(lo.Map(study.Variants, func(variant string, _ int) int { return params.SizeOf(variant) }), runs)
		s.say("%s", scaling.Table())
		outputs["scaling"], outputs["summary"] = scaling, scaling.Summary()
	}
	s.retitle(ctx, runs[0].Workflow, runs[0].WorkflowUID)
	return s.output(outputs)
}

// checkEveryVariant names the variants of a study that have no knee.
func checkEveryVariant(runs []record.Result) (failure error) {
	for _, variant := range runs[0].Study.Variants {
		run, saved := lo.Find(runs, func(run record.Result) bool { return run.Study.Variant == variant })
		if run.Knee == nil {
			why := cmp.Or(run.Interruption, "see the log of the step check")
			if saved {
				why += fmt.Sprintf(". Submit %s with -p resume=%s to go on", templateOf(*run.Study), run.Study.ID)
			}
			failure = errors.Join(failure, fmt.Errorf("variant %s has no knee, and the others are saved: %s", variant, why))
		}
	}
	return failure
}
