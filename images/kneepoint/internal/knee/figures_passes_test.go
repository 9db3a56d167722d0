package knee

import (
	"slices"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
)

func TestLandmarks(t *testing.T) {
	var run record.Result
	add := func(phase record.Phase, rate int, verdict record.Verdict) {
		run.Trials = append(run.Trials, record.Trial{Number: len(run.Trials) + 1, Phase: phase, Rate: rate, Outcome: record.Outcome{Verdict: verdict}})
	}
	add(record.Probe, 50, record.Invalid)
	add(record.Probe, 100, record.Pass)
	add(record.Probe, 200, record.Pass)
	add(record.Deciding, 195, record.Pass)
	add(record.Deciding, 201, record.Fail)
	add(record.Deciding, 195, record.Pass)
	add(record.Deciding, 190, record.Pass)
	numbers := func(trials []record.Trial) (found []int) {
		for _, one := range trials {
			found = append(found, one.Number)
		}
		return found
	}

	if got := numbers(Lightest(run)); !slices.Equal(got, []int{2}) {
		t.Errorf("the lightest trials are %v", got)
	}
	for _, c := range []struct {
		knee *record.Knee
		want []int
	}{
		{&record.Knee{RPS: 200, Bound: record.Exact}, []int{4, 6}},
		{&record.Knee{RPS: 300, Bound: record.Exact}, nil},
		{&record.Knee{RPS: 200, Bound: record.Below}, nil},
		{nil, nil},
	} {
		if run.Knee = c.knee; !slices.Equal(numbers(PassesNearestKnee(run)), c.want) {
			t.Errorf("at the knee %+v: %v, want %v", c.knee, numbers(PassesNearestKnee(run)), c.want)
		}
	}
}
