package nodebench_test

import (
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

func TestARepeatedTestKeepsTheModesThatItHadMeasured(t *testing.T) {
	try := func(mode string, resumption int, status nodebench.Status) nodebench.Score {
		return nodebench.Score{Test: "cpu", Mode: mode, Node: "a", Resumption: resumption, Status: status}
	}
	first := []nodebench.Score{try("all", 0, nodebench.Measured), try("cores", 0, nodebench.Measured), try("one", 0, nodebench.Failed)}
	run := nodebench.Result{Scores: first, Result: record.Result{Resumptions: make([]record.Resumption, 1)}}
	if run.Settled()[nodebench.Key("cpu", "a")] {
		t.Error("a test with a failed mode is not run again")
	}
	second := []nodebench.Score{try("all", 1, nodebench.Measured), try("cores", 1, nodebench.Failed), try("one", 1, nodebench.Failed)}
	run.Scores = nodebench.Standing(append(second, first...))
	if s := run.Scores; len(s) != 3 || s[0].Resumption != 0 || s[1].Resumption != 0 || s[2].Resumption != 1 || !run.Settled()[nodebench.Key("cpu", "a")] {
		t.Errorf("%+v", s)
	}
}
