package result

import (
	"slices"
	"testing"

	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/trial"
)

func TestLandmarks(t *testing.T) {
	var run Result
	add := func(phase search.Phase, rate int, verdict trial.Verdict) {
		run.Trials = append(run.Trials, Trial{Number: len(run.Trials) + 1, Phase: phase, Rate: rate, Outcome: trial.Outcome{Verdict: verdict}})
	}
	add(search.Probe, 50, trial.Invalid)
	add(search.Probe, 100, trial.Pass)
	add(search.Probe, 200, trial.Pass)
	add(search.Deciding, 195, trial.Pass)
	add(search.Deciding, 201, trial.Fail)
	add(search.Deciding, 195, trial.Pass)
	add(search.Deciding, 190, trial.Pass)
	numbers := func(trials []Trial) (found []int) {
		for _, one := range trials {
			found = append(found, one.Number)
		}
		return found
	}

	if got := numbers(run.Lightest()); !slices.Equal(got, []int{2}) {
		t.Errorf("the lightest trials are %v", got)
	}
	for _, c := range []struct {
		knee *search.Knee
		want []int
	}{
		{&search.Knee{RPS: 200, Bound: search.Exact}, []int{4, 6}},
		{&search.Knee{RPS: 300, Bound: search.Exact}, nil},
		{&search.Knee{RPS: 200, Bound: search.Below}, nil},
		{nil, nil},
	} {
		if run.Knee = c.knee; !slices.Equal(numbers(run.PassesNearestKnee()), c.want) {
			t.Errorf("at the knee %+v: %v, want %v", c.knee, numbers(run.PassesNearestKnee()), c.want)
		}
	}
}
