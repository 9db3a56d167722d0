package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// beginStudy checks every variant before it saves any. Only a scale-out goes on without those that the cluster can't run.
func (s Steps) beginStudy(ctx context.Context, workflow cluster.Workflow, template string) ([]submittedRun, error) {
	variants, err := params.VariantsOf(template, workflow.Parameters)
	if err != nil {
		return nil, params.Problems{err}
	}
	drafts, problems := s.draftVariants(ctx, workflow, variants)
	if len(problems) == 0 {
		problems = params.CheckStudy(template, studyOf(drafts))
	}
	if len(problems) > 0 {
		return nil, problems
	}

	each, reserved := make([]params.Problems, len(drafts)), s.measuredByAny(ctx, drafts)
	for i := range drafts {
		if each[i] = s.inspect(ctx, drafts[i].workflow, &drafts[i].run, reserved...); len(each[i]) == 0 {
			each[i] = s.checkApplication(ctx, &drafts[i])
		}
	}
	drafts = lo.Filter(drafts, func(_ submittedRun, i int) bool { return len(each[i]) == 0 })
	if problems = params.OfVariants(variants, each); len(drafts) == 0 || (len(problems) > 0 && template != params.ScaleOut) {
		return nil, problems
	}
	for _, problem := range problems {
		s.say("Warning: this size is left out: %v", problem)
	}
	if problems = params.CheckStudy(template, studyOf(drafts)); len(problems) > 0 {
		return nil, problems
	}
	return drafts, s.saveStudy(ctx, drafts, template == params.ScaleOut)
}

func (s Steps) draftVariants(ctx context.Context, workflow cluster.Workflow, variants []params.Variant) ([]submittedRun, params.Problems) {
	drafts, each := make([]submittedRun, len(variants)), make([]params.Problems, len(variants))
	names := lo.Map(variants, func(variant params.Variant, _ int) string { return variant.Name })
	for i, variant := range variants {
		own, packed, problems := s.readOwnOnce(ctx, workflowOf(workflow, variant), drafts[:i])
		if each[i] = problems; len(problems) == 0 {
			drafts[i], each[i] = s.draft(workflowOf(workflow, variant), own, packed)
			drafts[i].run.Study = &record.Membership{Variant: variant.Name, Variants: names, WorkflowUID: workflow.UID}
		}
	}
	return drafts, params.OfVariants(variants, each)
}

// workflowOf is the workflow as if it had been submitted for one variant.
func workflowOf(workflow cluster.Workflow, variant params.Variant) cluster.Workflow {
	workflow.Parameters, workflow.Arguments = variant.OverValues(workflow.Parameters), variant.Over(workflow.Arguments)
	return workflow
}

// readOwnOnce gives variants with the same app the same copy of it, though its branch or ConfigMap may change meanwhile.
func (s Steps) readOwnOnce(ctx context.Context, workflow cluster.Workflow, earlier []submittedRun) (*spec.Own, []byte, params.Problems) {
	for _, other := range earlier {
		if other.packed != nil && other.workflow.Parameters["app"] == workflow.Parameters["app"] {
			return other.run.Plan.Deployment.Own, other.packed, nil
		}
	}
	return s.readOwn(ctx, workflow)
}

// measuredByAny returns the host names that the variants will measure, so that the load can keep off them all.
func (s Steps) measuredByAny(ctx context.Context, drafts []submittedRun) (hostnames []string) {
	for _, draft := range drafts {
		// inspect names the problems.
		_ = s.chooseNodes(ctx, &draft.run)
		hostnames = append(hostnames, record.Hostnames(draft.run.MeasuredInAllLanes())...)
	}
	return hostnames
}

func (s Steps) saveStudy(ctx context.Context, drafts []submittedRun, scaleOut bool) error {
	id, err := s.freeStudyID(ctx, drafts[0].workflow, drafts[0].run.Study.Variants)
	for _, warning := range compare.WarnOfUnlike(lo.Map(drafts, func(draft submittedRun, _ int) record.Result { return draft.run })) {
		s.say("Note: %s", warning)
	}
	for i := 0; i < len(drafts) && err == nil; i++ {
		run := &drafts[i].run
		run.Study.ID, run.Study.ScaleOut = id, scaleOut
		if studyOf(drafts).IsParked(i) {
			run.DropNotes(record.NoteNoReset)
			run.Notef(record.NoteStudy, "Other variants of study %s had the same nodes, so its pods were stopped for their trials, and started anew.", id)
		}
		err = s.save(ctx, &drafts[i], []string{id + "-" + spec.Slug(run.Study.Variant)})
	}
	return err
}

// freeStudyID returns an id that is no other workflow's run or study, and neither are the ids of its variants.
func (s Steps) freeStudyID(ctx context.Context, workflow cluster.Workflow, variants []string) (string, error) {
	others, err := s.runsOf(ctx, "")
	var taken []string
	for _, saved := range others {
		if run := saved.Common(); run.WorkflowUID != workflow.UID {
			taken = append(taken, run.Run, lo.FromPtr(run.Study).ID)
		}
	}
	suffixes := lo.Map(variants, func(variant string, _ int) string { return "-" + spec.Slug(variant) })
	longest := slices.Max(lo.Map(suffixes, func(suffix string, _ int) int { return len(suffix) }))
	for _, id := range runIDs(workflow, longestRunID-longest) {
		if !lo.SomeBy(append(suffixes, ""), func(suffix string) bool { return slices.Contains(taken, id+suffix) }) {
			return id, err
		}
	}
	return "", errors.Join(err, fmt.Errorf("a study named %s is already saved: submit the workflow under another name", workflow.Name))
}

func studyOf(variants []submittedRun) spec.Study {
	return lo.Map(variants, func(variant submittedRun, _ int) spec.Variant {
		return spec.Variant{Name: lo.FromPtr(variant.run.Study).Variant, Plan: variant.run.Plan}
	})
}

func templateOf(study record.Membership) string {
	return lo.Ternary(study.ScaleOut, params.ScaleOut, params.Study)
}
