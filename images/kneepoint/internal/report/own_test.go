package report

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestAScriptsReportHasItsUnitItsTypesAndItsTimelines(t *testing.T) {
	run := bracket(t)
	requireText(t, run, "!Second by second", "!Each request type")

	run.Plan.Deployment.Own, run.Plan.Load.Workload = &spec.Own{Name: "{{.Nope}} shop", Digest: "sha256:0123456789abcdef"}, spec.K6Script
	for i := range run.Trials {
		run.Trials[i].Requests = []record.RequestFigures{{Name: "<script>", LatencyMS: 50, Due: 200, Late: 3, P50MS: new(7.5)}}
		run.Trials[i].Timeline = &record.Timeline{
			StepS: 2, Sent: []int64{800, 800, 800}, Served: []int64{800, 0, 1600}, Failed: []int64{0, 0, 0}, MeanMS: []*float64{new(5.0), nil, new(900.0)},
		}
	}
	requireText(t, run, "iterations/s", "digest 0123456789ab", "1.5%", "From 0 to 800 iterations a second were served", "began at 5 ms, ended at 900 ms")
	if html, _ := HTML(run); !strings.Contains(string(html), "Sent and served") || strings.Contains(string(html), "<script>") {
		t.Error("the page lacks the chart, or has a request's name as markup")
	}

	// A file that was edited by hand may have lists of any length.
	run.Trials[0].Timeline = &record.Timeline{StepS: 1, Sent: []int64{1, 2}, Served: []int64{1}, Failed: []int64{0, 0, 0}, MaxMS: []*float64{nil, new(0.0), new(1.0)}}
	requireText(t, run, "From 1 to 1")
}
