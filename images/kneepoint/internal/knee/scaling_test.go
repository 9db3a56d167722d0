package knee_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

func runOn(nodes int, rps float64, bound record.Bound) record.Result {
	run := record.Result{Knee: &record.Knee{RPS: rps, Bound: bound}}
	run.Knee.Note(record.NoteSearch, "few trials")
	run.Note(record.NoteNodes, "shared")
	run.Plan.Deployment.Nodes = nodes
	return run
}

func TestRatiosRestOnExactKneesAlone(t *testing.T) {
	report := knee.CompareSizes([]int{1, 2, 4, 8}, []record.Result{
		runOn(4, 3000, record.Exact), runOn(2, 2000, record.Exact), runOn(8, 5000, record.AtLeast),
	})
	if four := report[2]; *four.SpeedUp != 1.5 || *four.Efficiency != 0.75 || *report[1].SpeedUp != 1 {
		t.Errorf("on 4 nodes: speed-up %v, efficiency %v", *four.SpeedUp, *four.Efficiency)
	}
	if report[0].SpeedUp != nil || report[3].SpeedUp != nil || !slices.Equal(report.Missing(), []int{1}) {
		t.Errorf("got %+v", report)
	}
	if table := report.Table(); !strings.Contains(table, "75%") || !strings.Contains(table, "no knee") || strings.Count(table, "shared") != 1 ||
		!strings.Contains(table, "few trials") {
		t.Error(table)
	}
}

func TestOnlyScaleGivesTheRangeOfASpeedUp(t *testing.T) {
	bracket := func(pass, fail float64) *record.Knee {
		return &record.Knee{RPS: pass, Low: &pass, High: &fail, Bound: record.Exact}
	}
	two := knee.Scale([]knee.Size{{Nodes: 2, Knee: bracket(800, 1000)}, {Nodes: 1, Knee: bracket(400, 500)}})[1]
	if *two.SpeedUp != 2 || *two.Efficiency != 1 || *two.SpeedUpRange.Low != 1.6 || *two.SpeedUpRange.High != 2.5 {
		t.Errorf("got %+v", two)
	}
	output, err := json.Marshal(knee.CompareSizes([]int{1}, []record.Result{runOn(1, 1000, record.Exact)}))
	if err != nil || strings.Contains(string(output), "speed_up_range") {
		t.Errorf("the template's output is %s: %v", output, err)
	}
}
