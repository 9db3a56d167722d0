package knee_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestAPrecisionEndsTheSearchAndAFinerOneContinuesIt(t *testing.T) {
	config := spec.Search{StartRPS: 1000, DurationS: 300, Precision: 0.1}
	found, trials := mustDrive(t, config, upTo(4321))
	if knee.AsRatio(&found).HalfWidth() > 0.1 || found.Trials < spec.LeastDecidingTrials || found.Trials > 6 || strings.Contains(strings.Join(found.Notes, " "), "Only") {
		t.Errorf("got %+v", found)
	}
	config.Precision = 0.01
	if step, err := knee.Next(config, trials); err != nil || step.Phase != record.Deciding {
		t.Errorf("a finer precision gave %+v, %v", step, err)
	}
}

func TestAPrecisionThatIsOutOfReachIsNoted(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	wavering := func(index int, step knee.Step) record.Verdict { return upTo(4000+1200*rng.Float64())(index, step) }
	for name, c := range map[string]struct {
		step, trials int
		answer       server
	}{
		"noise":        {1, spec.MostDecidingTrials, wavering},
		"coarse steps": {1000, spec.DefaultDecidingTrials, upTo(4321)},
	} {
		found, _ := mustDrive(t, spec.Search{StartRPS: 1000, DurationS: 300, RateStep: c.step, Precision: 0.005}, c.answer)
		wantKnee(t, found, record.Exact, 4000, 5200, "The precision of 0.5% was not reached")
		if found.Trials != c.trials {
			t.Errorf("%s: got %d deciding trials; want %d", name, found.Trials, c.trials)
		}
	}
}
