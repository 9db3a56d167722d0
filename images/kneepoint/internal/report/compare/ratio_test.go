package compare_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
)

func halfFitted(rps float64) *record.Knee {
	k := fitted(rps, rps, rps)
	k.High = nil
	return k
}

func TestRatiosOfKnees(t *testing.T) {
	for name, c := range map[string]struct {
		base, knee       *record.Knee
		value, low, high float64
		difference       knee.Difference
		words            string
	}{
		// ln(1.1) on each side of both knees, added in squares, is a factor of 1.14429.
		"intervals":          {fitted(1000, 1100, 1210), fitted(2000, 2200, 2420), 2, 1.74781, 2.28858, knee.Higher, "b serves 2 times as much as a (95% interval 1.75 to 2.29)."},
		"lopsided intervals": {fitted(1000, 1000, 1250), fitted(500, 500, 550), 0.5, 0.4, 0.55, knee.Lower, "0.5 (0.4 to 0.55)"},
		"inside the noise":   {fitted(1000, 1100, 1210), fitted(1100, 1210, 1331), 1.1, 0.96129, 1.25872, knee.WithinNoise, "inside the noise"},
		"brackets":           {bracket(400, 500), bracket(800, 1000), 2, 1.6, 2.5, knee.Higher, "2 [1.6 to 2.5]"},
		"brackets that meet": {bracket(500, 600), bracket(400, 500), 0.8, 0.66667, 1, knee.Lower, "the noise is unknown"},
		"one interval":       {bracket(400, 500), fitted(400, 440, 480), 1.1, 0.8, 1.2, knee.WithinNoise, "not a confidence interval"},
		"a lower bound":      {bracket(400, 500), atLeast(1000), absent, 2, absent, knee.Higher, "serves at least 2 times"},
		"a low lower bound":  {bracket(400, 500), atLeast(100), absent, 0.2, absent, knee.Unknown, "at least 0.2"},
		"an upper bound":     {bracket(400, 500), below(100), absent, absent, 0.25, knee.Lower, "below 100"},
		"a bounded baseline": {atLeast(1000), bracket(400, 500), absent, absent, 0.5, knee.Lower, "a serves at least 2 times"},
		"two lower bounds":   {atLeast(1000), atLeast(2000), absent, absent, absent, knee.Unknown, "can't be ranked"},
		"no knee":            {bracket(400, 500), nil, absent, absent, absent, knee.Unknown, "b has no knee"},
		"half an interval":   {halfFitted(400), halfFitted(800), 2, absent, absent, knee.Higher, "doesn't hold the knee"},
	} {
		comparison := must(t, usual, run("a", c.base), run("b", c.knee))
		got := comparison.Systems[1].VsBaseline
		wantFigure(t, name, got.Throughput.Value, c.value)
		wantFigure(t, name+", low", got.Ranges["throughput"].Low, c.low)
		wantFigure(t, name+", high", got.Ranges["throughput"].High, c.high)
		if got.Difference != c.difference {
			t.Errorf("%s: the difference is %s, want %s", name, got.Difference, c.difference)
		}
		wantWords(t, comparison, c.words)
	}
}

func TestTheGate(t *testing.T) {
	gate := with(func(o *compare.Options) { o.AllowedLoss = new(0.05) })
	base := fitted(980, 1000, 1020)
	for name, c := range map[string]struct {
		base, knee *record.Knee
		want       process.ExitCode
		words      string
	}{
		"a gain":                     {base, fitted(1080, 1100, 1120), process.OK, "Gate: pass"},
		"exactly the allowed loss":   {base, fitted(940, 950, 960), process.OK, "more than 7.11% is ruled out"},
		"no loss, but much noise":    {base, fitted(880, 1000, 1130), process.Inconclusive, "up to 12.1% can't be ruled out, and a pass must rule out 10%"},
		"a clear loss":               {base, fitted(920, 940, 960), process.Regression, "6% lower"},
		"a loss inside the noise":    {base, fitted(850, 940, 1030), process.Inconclusive, "inside the noise"},
		"the same bracket":           {bracket(400, 404), bracket(400, 404), process.Inconclusive, "Gate on adaptive searches"},
		"the next bracket down":      {bracket(400, 436), bracket(360, 400), process.Inconclusive, "noise that was not measured"},
		"a far lower bracket":        {bracket(400, 436), bracket(280, 305), process.Regression, "30% lower"},
		"a far higher bracket":       {bracket(400, 436), bracket(520, 566), process.OK, "any loss is ruled out"},
		"at least enough":            {base, atLeast(1100), process.OK, "Gate: pass"},
		"at least too little":        {base, atLeast(500), process.Inconclusive, "leaves a loss of 5% open"},
		"nothing passed":             {base, below(500), process.Regression, "at least 50% lower"},
		"nothing passed, far above":  {base, below(5000), process.Inconclusive, "open"},
		"both stopped at max-rate":   {atLeast(1000), atLeast(1000), process.Inconclusive, "open"},
		"under the baseline's bound": {atLeast(1000), bracket(700, 800), process.Regression, "at least 30% lower"},
		"an unfinished run":          {base, nil, process.Invalid, "Gate: invalid"},
	} {
		comparison := must(t, gate, run("a", c.base), run("b", c.knee))
		if got := process.ExitCodeOf(comparison.Err()); got != c.want {
			t.Errorf("%s: got %d (%v), want %d", name, got, comparison.Err(), c.want)
		}
		wantWords(t, comparison, c.words)
	}

	if err := must(t, gate, run("a", base), run("b", below(10)), run("c", nil)).Err(); process.ExitCodeOf(err) != process.Regression {
		t.Errorf("another run's trouble hid a regression: %v", err)
	}
	if _, err := try(t, gate, run("a", nil), run("b", base)); process.ExitCodeOf(err) != process.Invalid {
		t.Errorf("an unfinished baseline: %v", err)
	}
	if _, err := try(t, gate, run("a", base)); process.ExitCodeOf(err) != process.Failure {
		t.Errorf("a gate with nothing to judge: %v", err)
	}
}

func TestAGateNeedsTheSameNodesAndData(t *testing.T) {
	seeded := func(name, digest string, posts, nodes int) record.Result {
		r := run(name, fitted(980, 1000, 1020))
		r.Data, r.Plan.Data.PostsPerUser, r.Plan.Deployment.Nodes = &record.Data{Graph: record.Graph{Digest: digest}}, posts, nodes
		return r
	}
	gate := with(func(o *compare.Options) { o.AllowedLoss = new(0.05) })
	forced := with(func(o *compare.Options) { o.AllowedLoss, o.Force = new(0.05), true })
	base := seeded("a", "sha256:aa", 10, 1)
	if err := must(t, gate, base, seeded("b", "sha256:aa", 10, 1)).Err(); err != nil {
		t.Errorf("like runs: %v", err)
	}
	for _, c := range []struct {
		other record.Result
		words string
	}{
		{seeded("b", "sha256:aa", 10, 2), "number of nodes: a has 1; b has 2"},
		{seeded("b", "sha256:bb", 10, 1), "data set"},
		{seeded("b", "sha256:aa", 1, 1), "data set"},
	} {
		ungated := must(t, usual, base, c.other)
		for _, inputs := range [][]any{{base, c.other}, {render(t, ungated, compare.CSV)}} {
			if _, err := try(t, gate, inputs...); ungated.Forced || process.ExitCodeOf(err) != process.Invalid || !strings.Contains(err.Error(), c.words) {
				t.Errorf("%s: got %v", c.words, err)
			}
			wantWords(t, must(t, forced, inputs...), "was forced", "Gate: pass")
		}
	}
}

func TestAForcedComparisonStaysMarkedThroughItsCSV(t *testing.T) {
	other := run("b", fitted(980, 1000, 1020))
	other.Plan.Load.Workload = "compose-post"
	comparison := must(t, with(func(o *compare.Options) { o.Force = true }), run("a", fitted(980, 1000, 1020)), other)
	for range 2 {
		comparison = must(t, usual, render(t, comparison, compare.CSV))
		wantWords(t, comparison, "Not measured alike")
	}
	if _, err := try(t, with(func(o *compare.Options) { o.AllowedLoss = new(0.05) }), render(t, comparison, compare.CSV)); process.ExitCodeOf(err) != process.Invalid {
		t.Errorf("it was gated without --force: %v", err)
	}
}
