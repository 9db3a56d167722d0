package record

import (
	"slices"

	"github.com/samber/lo"
)

// Lane is one of a run's like groups of nodes, with the deployment that runs on it.
type Lane struct {
	Measured []Node `json:"measured"`
	// Lost is why the run went on without the lane.
	Lost string            `json:"lost,omitempty"`
	Pods map[string]string `json:"pods,omitempty"`
	Data *Data             `json:"data,omitempty"`
	Standing
}

// Standing is how a deployment stands between rounds.
type Standing struct {
	State State `json:"state,omitempty"`
	// Failure is the error of a step in the deployment's turn, such as its reset.
	Failure string `json:"failure,omitempty"`
	// LostSetUps are the rounds in which the cluster took away a pod that was setting the deployment up.
	LostSetUps []int `json:"lost_set_ups,omitempty"`
}

// State is empty until a deployment has been set up.
type State string

// The states.
const (
	Ready State = "ready"
	// Parked means that its measured pods are stopped, as another variant of its study is using the nodes.
	Parked State = "parked"
)

// InLane returns the run as the steps of one lane see it: with that lane's nodes, namespace, pods and trials.
// Lanes count from 1, and a run without lanes is its own lane 0.
func (r Result) InLane(number int) Result {
	if number < 1 || number > len(r.Lanes) {
		return r
	}
	lane := r.Lanes[number-1]
	r.Lane, r.Nodes.Measured, r.Pods, r.Standing = number, lane.Measured, lane.Pods, lane.Standing
	r.Data = lo.CoalesceOrEmpty(lane.Data, r.Data)
	r.Plan.Deployment.NodeNames = Hostnames(lane.Measured)
	r.Plan.AssignLane(number)
	r.Trials = Where(r.Trials, func(t Trial) bool { return t.Lane == number })
	r.Round.Turns = lo.Filter(r.Round.Turns, func(turn Turn, _ int) bool { return turn.Lane == number })
	return r
}

// ChangeLane lets change see the run as InLane gives it, and keeps what it did to the lane and to the whole run.
func (r *Result) ChangeLane(number int, change func(*Result)) {
	seen := r.InLane(number)
	change(&seen)
	if seen.Lane != 0 {
		seen.Lanes = slices.Clone(seen.Lanes)
		lane := &seen.Lanes[number-1]
		lane.Pods, lane.Data, lane.Standing = seen.Pods, seen.Data, seen.Standing
		seen.Lane, seen.Nodes.Measured, seen.Standing, seen.Trials, seen.Round = 0, r.Nodes.Measured, r.Standing, r.Trials, r.Round
		seen.Plan.Deployment.NodeNames = r.Plan.Deployment.NodeNames
		seen.Plan.AssignLane(1)
	}
	*r = seen
}

// EachLane returns the run as each of its lanes sees it, the lost ones too.
func (r Result) EachLane() []Result {
	if len(r.Lanes) == 0 || r.Lane != 0 {
		return []Result{r}
	}
	return lo.Times(len(r.Lanes), func(i int) Result { return r.InLane(i + 1) })
}

// LiveLanes is EachLane without the lost.
func (r Result) LiveLanes() []Result {
	return lo.Filter(r.EachLane(), func(lane Result, _ int) bool { return lane.Lane == 0 || r.Lanes[lane.Lane-1].Lost == "" })
}

// MeasuredInAllLanes returns every node that the run measures. Nodes.Measured has one lane's, as the knee is one lane's.
func (r Result) MeasuredInAllLanes() []Node {
	if len(r.Lanes) == 0 || r.Lane != 0 {
		return r.Nodes.Measured
	}
	return lo.FlatMap(r.Lanes, func(lane Lane, _ int) []Node { return lane.Measured })
}
