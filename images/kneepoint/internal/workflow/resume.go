package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec/params"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// resume gives a saved run to this workflow.
func (s Steps) resume(ctx context.Context, workflow cluster.Workflow, id string) ([]submittedRun, error) {
	earlier, err := s.resumable(ctx, workflow, id)
	if err != nil {
		return nil, params.Problems{fmt.Errorf("resume: %w", err)}
	}
	change, problems := s.checkResumption(ctx, workflow, earlier)
	if len(problems) > 0 {
		return nil, problems
	}
	run, err := s.takeOver(ctx, earlier, change)
	return []submittedRun{{run: run, workflow: workflow}}, err
}

// checkResumption returns the change that gives a saved run to a workflow, if its trials and those to come would measure the same thing.
func (s Steps) checkResumption(ctx context.Context, workflow cluster.Workflow, earlier record.Result, reserved ...string) (func(*record.Result), params.Problems) {
	var now record.Result
	var problems params.Problems
	if now.Plan, problems = params.Resume(earlier.Plan, workflow.Arguments.Values(), workflow.Parameters); len(problems) > 0 {
		return nil, problems
	}
	now.Plan.ShareNodes = now.Plan.ShareNodes || earlier.Nodes.LoadIsShared()
	asked := now.Plan
	lanes, measured := s.lanesToResume(ctx, earlier)
	now.Plan.NodeSelector = selectorOf(measured)
	now.Plan.Search.Lanes = lo.CountBy(lanes, func(lane record.Lane) bool { return lane.Lost == "" })
	if problems = s.inspect(ctx, workflow, &now, reserved...); len(problems) > 0 {
		return nil, problems
	}
	now.Plan.NodeSelector, now.Plan.Search.Lanes = asked.NodeSelector, asked.Search.Lanes
	now.Plan.Assign(earlier.Run)
	// Prepare fitted the load to the data, and refuses data that has changed since.
	now.Plan.Load.Users, now.Plan.Load.HomePosts = earlier.Plan.Load.Users, earlier.Plan.Load.HomePosts
	if err := s.checkOverlay(ctx, &now.Plan); err != nil {
		return nil, params.Problems{err}
	}
	earlier.Nodes.Measured, now.Nodes.Measured = measured, now.MeasuredInAllLanes()
	return func(saved *record.Result) {
		saved.Plan, saved.Nodes.Load, saved.Lanes = now.Plan, now.Nodes.Load, lanes
		s.giveTo(workflow, saved, now.CodedNotes())
	}, changedSince(earlier, now)
}

// giveTo makes a run a workflow's, with the notes of that workflow's check.
func (s Steps) giveTo(workflow cluster.Workflow, run *record.Result, notes []record.Note) {
	run.Workflow, run.WorkflowUID = workflow.Name, workflow.UID
	run.AddNotes(notes...)
	if run.Version != s.Version {
		run.Notef(record.NoteResumed, "Kneepoint %s began the run, and %s resumed it.", run.Version, s.Version)
	}
}

// selectorOf matches just these nodes. It is empty if there are none.
func selectorOf(nodes []record.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	return fmt.Sprintf("%s in (%s)", corev1.LabelHostname, strings.Join(record.Hostnames(nodes), ","))
}

// lanesToResume gives a run its lanes again, but for those whose nodes are away, and returns the nodes that it then measures.
func (s Steps) lanesToResume(ctx context.Context, earlier record.Result) (lanes []record.Lane, measured []record.Node) {
	for i, lane := range earlier.Lanes {
		lanes = append(lanes, record.Lane{Measured: lane.Measured})
		if err := s.checkNodesAreUp(ctx, earlier.InLane(i+1)); err != nil {
			lanes[i].Lost = err.Error()
			s.say("Lane %d is left out: %v", i+1, err)
		} else {
			measured = append(measured, lane.Measured...)
		}
	}
	// With none left, the first lane's own checks name the cause.
	if measured == nil && lanes != nil {
		lanes[0].Lost = ""
	}
	return lanes, lo.CoalesceSliceOrEmpty(measured, earlier.Nodes.Measured)
}

func (s Steps) loadToResume(ctx context.Context, id string) (record.Saved, error) {
	if err := params.CheckRunID(id); err != nil {
		return nil, err
	}
	saved, err := s.Runs.Load(ctx, id)
	if err != nil {
		if variants, _ := s.Runs.Study(ctx, id); len(variants) > 0 {
			err = fmt.Errorf("%s is a study: resume it with the %s template", id, templateOf(*variants[0].Study))
		}
	}
	return saved, err
}

func (s Steps) resumable(ctx context.Context, workflow cluster.Workflow, id string) (record.Result, error) {
	saved, err := s.loadToResume(ctx, id)
	earlier, isSearch := saved.(record.Result)
	switch {
	case err != nil:
		return earlier, err
	case !isSearch:
		return earlier, fmt.Errorf("%s is a run of node benchmarks: resume it with the node-benchmarks template", id)
	case !hasMoreToDo(earlier, workflow):
		return earlier, fmt.Errorf("run %s is complete: kneepoint runs get %[1]s. Only a finer precision, or a flame graph that it lacks, adds to it", id)
	}
	return earlier, s.checkEnded(ctx, workflow, earlier)
}

// hasMoreToDo is true of a complete run only if its time limit or an interruption ended it, or the workflow asks for a precision
// or a flame graph that it lacks.
func hasMoreToDo(run record.Result, workflow cluster.Workflow) bool {
	if run.Status != record.Complete || run.NoteOf(record.NoteTimeLimit)+run.NoteOf(record.NoteCutShort) != "" {
		return true
	}
	if strings.EqualFold(strings.TrimSpace(workflow.Arguments.Values()["flame-graph"]), "true") && !run.HasCurrentProfile() {
		return true
	}
	precision, asked := askedPrecision(workflow)
	run.Plan.Search.Precision = precision
	step, err := knee.Next(run.Plan.Search, knee.History(run))
	// A precision that is out of range is for the parameters' own check to refuse.
	return asked && (err != nil || !step.Done)
}

func askedPrecision(workflow cluster.Workflow) (precision float64, asked bool) {
	text := strings.TrimSpace(workflow.Arguments.Values()["precision"])
	if precision, err := units.ParseShare(text); err == nil {
		return precision, true
	}
	return -1, text != ""
}

// checkEnded refuses a run that another workflow is still measuring.
func (s Steps) checkEnded(ctx context.Context, workflow cluster.Workflow, earlier record.Result) error {
	if earlier.WorkflowUID == workflow.UID {
		return nil
	}
	alive, err := s.Workflows.WorkflowRuns(ctx, earlier.Workflow, earlier.WorkflowUID)
	if alive {
		err = fmt.Errorf("run %s is still going, in workflow %s", earlier.Run, earlier.Workflow)
	}
	return err
}

// changedSince names what would make the trials of one run incomparable.
func changedSince(earlier, now record.Result) (problems []error) {
	problems = changedNodes(earlier.Nodes.Measured, now.Nodes.Measured)
	if was, is := earlier.Plan.Deployment.OverlayCommit, now.Plan.Deployment.OverlayCommit; was != "" && was != is {
		problems = append(problems, fmt.Errorf("resume: the run began with commit %s of its overlay, whose ref is now at %s: "+
			"move the ref back, or start a new run", was, is))
	}
	return problems
}

func changedNodes(earlier, now []record.Node) (problems []error) {
	for _, node := range earlier {
		i := slices.IndexFunc(now, func(n record.Node) bool { return n.Hostname == node.Hostname })
		if i < 0 {
			problems = append(problems, fmt.Errorf("resume: node %s can no longer be measured", node.Name))
		} else if same := now[i]; same.String() != node.String() || same.Kernel != node.Kernel {
			problems = append(problems, fmt.Errorf("resume: the run had %s on kernel %s, which is now %s on %s: start a new run",
				node, node.Kernel, same, same.Kernel))
		}
	}
	return problems
}

// noteChangedImages names those of a resumed run's images whose digests are no longer the saved ones.
func noteChangedImages(run *record.Result, images map[string]string) {
	for _, image := range slices.Sorted(maps.Keys(images)) {
		if was, is := run.Images[image], images[image]; was != "" && is != "" && was != is && len(run.Resumptions) > 0 {
			run.Notef(record.NoteResumed, "The image %s is not the one that the run began with, %s.", image, was)
		}
	}
}
