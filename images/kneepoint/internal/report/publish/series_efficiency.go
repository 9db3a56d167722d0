package publish

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
)

// addEfficiency adds what each trial, and the knee, cost in CPU, power and money.
func (g gauges) addEfficiency(run record.Result) {
	if price := run.PricePerHour(); price > 0 {
		g.set("kneepoint_run_price_per_hour", "The given price of all measured nodes.", nil, price)
	}
	g.setIfKnown("kneepoint_knee_latency_seconds", "Latency at the SLA's percentile: the median of the trials at the knee.", nil, knee.LatencyAtKnee(run), 1000)

	add := func(name, help string, labels prometheus.Labels, figure func(record.Trial) *float64, atKnee *knee.Figure, divisor float64) {
		for _, t := range validTrials(run) {
			g.setIfKnown("kneepoint_trial_"+name, help, lo.Assign(trialLabels(t), labels), figure(t), divisor)
		}
		if atKnee != nil {
			g.set("kneepoint_knee_"+name, help+" Estimated from the trials near the knee.", labels, atKnee.Value/divisor)
		}
	}
	cpu := record.Trial.CPUMSPerRequest
	add("cpu_seconds_per_request", "CPU time of all measured pods for each reply.", nil, cpu, knee.FigureAtKnee(run, cpu), 1000)
	if run.Power == nil {
		return
	}
	// Every series of power says whether it is an estimate, and what it covers.
	meter := prometheus.Labels{"source": run.ShownMeter().Source, "scope": string(run.Power.Scope)}
	var perJoule *knee.Figure
	watts := knee.FigureAtKnee(run, record.Trial.Watts)
	if watts != nil {
		perJoule = &knee.Figure{Value: watts.RPS / watts.Value}
	}
	add("watts", "Mean power of all measured nodes.", meter, record.Trial.Watts, watts, 1)
	add("requests_per_joule", "Requests for each joule. A failing trial has none.", meter, record.Trial.RequestsPerWatt, perJoule, 1)
	if idle := run.Power.Idle; idle != nil {
		g.set("kneepoint_run_idle_watts", "Power of all measured nodes with no load.", meter, idle.Watts)
	}
}

func validTrials(run record.Result) []record.Trial {
	return record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict != record.Invalid })
}
