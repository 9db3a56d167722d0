package workflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// resumeStudy gives all of a saved study's runs to this workflow, once each that has trials to come has passed its check.
func (s Steps) resumeStudy(ctx context.Context, workflow cluster.Workflow, template, id string) ([]submittedRun, error) {
	runs, err := s.resumableStudy(ctx, workflow, template, id)
	if err != nil {
		return nil, params.Problems{fmt.Errorf("resume: %w", err)}
	}
	variants, err := variantsToResume(workflow, template, runs)
	if err != nil {
		return nil, params.Problems{err}
	}
	// A ratio's precision can need more trials of a variant that has its knee.
	_, refines := askedPrecision(workflow)
	reserved := lo.FlatMap(runs, func(run record.Result, _ int) []string { return record.Hostnames(run.MeasuredInAllLanes()) })
	changes, each := make([]func(*record.Result), len(runs)), make([]params.Problems, len(runs))
	for i, run := range runs {
		if refines || run.Plan.Search.Precision > 0 || hasMoreToDo(run, workflow) {
			changes[i], each[i] = s.checkResumption(ctx, workflowOf(workflow, variants[i]), run, reserved...)
		}
	}
	if problems := params.OfVariants(variants, each); len(problems) > 0 {
		return nil, problems
	}
	resumed := make([]submittedRun, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		resumed[i].workflow = workflowOf(workflow, variants[i])
		resumed[i].run, err = s.joinStudy(ctx, workflow, runs[i], changes[i])
	}
	return resumed, err
}

func (s Steps) resumableStudy(ctx context.Context, workflow cluster.Workflow, template, id string) ([]record.Result, error) {
	if err := params.CheckRunID(id); err != nil {
		return nil, err
	}
	runs, err := s.Runs.Study(ctx, id)
	_, refines := askedPrecision(workflow)
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0:
		return nil, fmt.Errorf("no study %q is saved. Its id is that of its runs without the variant; the benchmark template resumes a single run", id)
	case templateOf(*runs[0].Study) != template:
		return nil, fmt.Errorf("resume %s with the %s template, which began it", id, templateOf(*runs[0].Study))
	case !refines && !lo.SomeBy(runs, func(run record.Result) bool { return hasMoreToDo(run, workflow) }):
		return nil, fmt.Errorf("study %s is complete: kneepoint runs get %[1]s. Only a finer precision, or flame graphs that it lacks, add to it", id)
	}
	for _, run := range runs {
		if err := s.checkEnded(ctx, workflow, run); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// variantsToResume has an entry for each saved run. They override nothing, unless the workflow is given the variants again.
func variantsToResume(workflow cluster.Workflow, template string, runs []record.Result) ([]params.Variant, error) {
	parameter, saved := lo.Ternary(template == params.ScaleOut, "nodes", "variants"), runs[0].Study.Variants
	var given []params.Variant
	if strings.TrimSpace(workflow.Arguments.Values()[parameter]) != "" {
		var err error
		if given, err = params.VariantsOf(template, workflow.Parameters); err != nil {
			return nil, err
		}
		if !lo.ElementsMatch(saved, lo.Map(given, func(variant params.Variant, _ int) string { return variant.Name })) {
			return nil, fmt.Errorf("%s: the study has %s, and a resumed one can't change them: leave it out", parameter, strings.Join(saved, ", "))
		}
	} else if err := checkKeepsDifferences(workflow.Arguments.Values(), runs); err != nil {
		return nil, err
	}
	return lo.Map(runs, func(run record.Result, _ int) params.Variant {
		if i := slices.IndexFunc(given, func(variant params.Variant) bool { return variant.Name == run.Study.Variant }); i >= 0 {
			return given[i]
		}
		return params.Variant{Name: run.Study.Variant}
	}), nil
}

// checkKeepsDifferences refuses one value for a parameter of which each variant has its own.
func checkKeepsDifferences(submitted map[string]string, runs []record.Result) (problems error) {
	for _, name := range slices.Sorted(maps.Keys(submitted)) {
		if len(lo.UniqBy(runs, func(run record.Result) string { return run.Plan.Parameters[name] })) > 1 {
			problems = errors.Join(problems, fmt.Errorf("%s: the variants have their own, which this would replace: give the variants again too, or leave it out", name))
		}
	}
	return problems
}

// joinStudy gives a variant to the workflow. One without a change keeps its knee, and is there for the comparison.
func (s Steps) joinStudy(ctx context.Context, workflow cluster.Workflow, run record.Result, change func(*record.Result)) (record.Result, error) {
	join := func(saved *record.Result) {
		saved.Workflow, saved.WorkflowUID, saved.Study.WorkflowUID = workflow.Name, workflow.UID, workflow.UID
	}
	if change != nil {
		return s.takeOver(ctx, run, func(saved *record.Result) {
			change(saved)
			join(saved)
		})
	}
	if err := s.tearDown(ctx, removeKept, run); err != nil {
		return run, err
	}
	join(&run)
	return run, s.Runs.Update(ctx, run.Run, join)
}
