package nodebench_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
)

func measured(node, better string, values ...float64) nodebench.Score {
	s := nodebench.New(nodebench.Test{Name: "test", Better: better}, nodebench.AllThreads, node)
	s.Measure(values)
	return s
}

func TestTheIntervalIsStudents(t *testing.T) {
	// The standard error is 1/√3, and t is 4.303 at two degrees of freedom.
	got := measured("a", nodebench.More, 9, 11, 10).Summary
	if got.Mean != 10 || got.Min != 9 || got.Max != 11 || math.Abs(*got.High-12.484) > 0.001 || math.Abs(*got.Low-7.516) > 0.001 {
		t.Errorf("%+v, from %v to %v", got, *got.Low, *got.High)
	}
	if once := measured("a", nodebench.More, 9).Summary; once.Low != nil || once.High != nil {
		t.Error("one iteration has an interval")
	}
}

func TestOnlyAThroughputIsDividedByKnownCosts(t *testing.T) {
	rate, latency, free := measured("a", nodebench.More, 100), measured("a", nodebench.Less, 100), measured("a", nodebench.More, 100)
	rate.Cost(50, 0.25)
	latency.Cost(50, 0.25)
	free.Cost(0, 0)
	if *rate.PerWatt != 2 || *rate.PerDollar != 400 || *latency.Watts != 50 {
		t.Errorf("%+v %+v", rate, latency)
	}
	if latency.PerWatt != nil || latency.PerDollar != nil || free.PerWatt != nil || free.PerDollar != nil || free.Watts != nil {
		t.Errorf("%+v %+v", latency, free)
	}
}

func TestFindSlow(t *testing.T) {
	around := func(node, better string, mean, spread float64) nodebench.Score {
		return measured(node, better, mean-spread, mean, mean, mean+spread)
	}
	more := func(node string, mean float64) nodebench.Score { return around(node, nodebench.More, mean, 1) }
	for name, c := range map[string]struct {
		scores []nodebench.Score
		want   string
	}{
		"half the speed":          {[]nodebench.Score{more("a", 100), more("b", 50)}, "b<a:0.50 "},
		"twice the latency":       {[]nodebench.Score{around("a", nodebench.Less, 100, 1), around("b", nodebench.Less, 50, 1)}, "a<b:0.50 "},
		"inside the threshold":    {[]nodebench.Score{more("a", 100), more("b", 91)}, ""},
		"just outside it":         {[]nodebench.Score{more("a", 100), more("b", 89)}, "b<a:0.89 "},
		"explained by scatter":    {[]nodebench.Score{around("a", nodebench.More, 100, 40), around("b", nodebench.More, 70, 40)}, ""},
		"no scatter at all":       {[]nodebench.Score{around("a", nodebench.More, 100, 0), around("b", nodebench.More, 70, 0)}, "b<a:0.70 "},
		"one fast node of four":   {[]nodebench.Score{more("a", 200), more("b", 100), more("c", 100), more("d", 100)}, ""},
		"two slow nodes of three": {[]nodebench.Score{more("a", 100), more("b", 50), more("c", 50)}, "b<a:0.50 c<a:0.50 "},
		"another kind of node":    {[]nodebench.Score{more("a", 100), more("other", 50)}, ""},
		"one iteration":           {[]nodebench.Score{measured("a", nodebench.More, 100), measured("b", nodebench.More, 50)}, ""},
		"a twin that failed":      {[]nodebench.Score{more("a", 100), {Test: "test", Mode: nodebench.AllThreads, Node: "b", Status: nodebench.Failed}}, ""},
	} {
		got := ""
		for _, slow := range nodebench.FindSlow(c.scores, [][]string{{"a", "b", "c", "d"}, {"other"}}, 0.1) {
			got += fmt.Sprintf("%s<%s:%.2f ", slow.Node, slow.Twin, slow.Ratio)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEqualNodesAreSeldomFlaggedByNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func(node string) nodebench.Score {
		values := make([]float64, 15)
		for i := range values {
			values[i] = 100 + 5*random.NormFloat64()
		}
		return measured(node, nodebench.More, values...)
	}
	for range 1000 {
		if found := nodebench.FindSlow([]nodebench.Score{noisy("a"), noisy("b"), noisy("c")}, [][]string{{"a", "b", "c"}}, 0.1); len(found) > 0 {
			t.Fatalf("%+v", found)
		}
	}
}
