package report

import (
	"testing"

	"kneepoint/images/kneepoint/internal/record"
)

func TestTheReportGivesEachClientsUsualRoundTripAndWorstSkew(t *testing.T) {
	run := bracket(t)
	run.Plan.Outside = true
	for i, figures := range [][2]float64{{0.4, 3}, {9, -250}, {0.5, 2}} {
		run.Trials[i].Clients = []record.Client{{Name: "bench", Architecture: "arm64", CPUs: 8, Address: "10.0.0.7:30080", RoundTripMS: figures[0], ClockSkewMS: figures[1]}}
	}
	requireText(t, run, "1 outside client", "arm64, 8 CPUs", "10.0.0.7:30080", "0.5", "-250", "!Load node")
}
