package knee_test

import (
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
)

func TestTheLowestAcceptableKnee(t *testing.T) {
	fitted := &record.Knee{RPS: 1000, Low: new(950.0), High: new(1050.0), Bound: record.Exact, Confidence: new(0.95)}
	bracket := &record.Knee{RPS: 900, Low: new(900.0), High: new(1000.0), Bound: record.Exact}
	atLeast, below := &record.Knee{RPS: 1000, Bound: record.AtLeast}, &record.Knee{RPS: 1000, Bound: record.Below}
	for _, c := range []struct {
		knee    *record.Knee
		minimum int
		want    process.ExitCode
	}{
		{nil, 0, process.OK},
		{nil, 1000, process.Invalid},
		{fitted, 1000, process.OK},
		{fitted, 1001, process.Inconclusive},
		{fitted, 1051, process.Regression},
		{bracket, 1000, process.Regression},
		{atLeast, 1000, process.OK},
		{atLeast, 2000, process.Inconclusive},
		{below, 1000, process.Regression},
		{below, 500, process.Inconclusive},
	} {
		r := record.Result{Knee: c.knee}
		r.Plan.MinKneeRPS = c.minimum
		if err := knee.CheckMinimum(r); process.ExitCodeOf(err) != c.want {
			t.Errorf("%v against %d: got %v, want code %d", c.knee, c.minimum, err, c.want)
		}
	}
}
