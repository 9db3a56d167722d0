package workflow

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/tests/harness/jaegertest"
)

// metered returns a deployed run whose node has a sensor.
func metered(t *testing.T, s Steps, parameters ...string) record.Result {
	deployed(t, s, "a", "node", "load", parameters...)
	must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Power = &ipmi }))
	return saved(t, s, "a")
}

func TestIdleSavesTheWattsOnceOrSaysWhyItCannot(t *testing.T) {
	s, servers := newSteps(t), newMonitoring(t)
	servers.answer(steadyWatts)
	metered(t, s, "idle-duration=1s", "prometheus-url="+servers.url)
	log := logOf(&s)
	for range 2 {
		must(t, doTo(t, s, "idle", "a"))
	}
	if idle := saved(t, s, "a").Power.Idle; idle == nil || fmt.Sprintf("%.1f", idle.Watts) != "120.0" || strings.Count(log.String(), "Reading idle") != 1 {
		t.Errorf("saved %+v: %s", idle, log)
	}

	s = newSteps(t)
	metered(t, s, "idle-duration=1s")
	must(t, doTo(t, s, "idle", "a"))
	if run := saved(t, s, "a"); run.Power.Idle != nil || run.NoteOf(record.NoteNoIdlePower) == "" {
		t.Errorf("saved %+v, with the notes %v", run.Power, run.Notes)
	}
}

// Under the race detector, this fails if either observer reads the trial that the other fills in.
func TestUsageAndTracesAreObservedTogether(t *testing.T) {
	end := time.Now().Add(-5 * time.Second)
	start := end.Add(-10 * time.Second)
	// Each server answers only once the other has been asked, so the observers must overlap.
	prometheusAsked, jaegerAsked := make(chan struct{}), make(chan struct{})
	askPrometheus := sync.OnceFunc(func() { close(prometheusAsked) })
	await := func(asked chan struct{}) {
		select {
		case <-asked:
		case <-t.Context().Done():
		}
	}
	servers := newMonitoring(t)
	servers.answer(func(query string) string {
		askPrometheus()
		await(jaegerAsked)
		return steadyWatts(query)
	})
	askJaeger := sync.OnceFunc(func() { close(jaegerAsked) })
	jaeger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		askJaeger()
		await(prometheusAsked)
		_, _ = w.Write(jaegertest.Reply(jaegertest.Compose.Trace("0a", "a", start.Add(time.Second))))
	}))
	t.Cleanup(jaeger.Close)

	s := newSteps(t)
	run := metered(t, s, "prometheus-url="+servers.url, "jaeger-url="+jaeger.URL)
	parts := []record.Part{{Generator: record.Generator{CPUCores: new(0.25)}}}
	// The locks of the HTTP client order the observers by chance, which can hide a race in any one round.
	for number := range 40 {
		trial := record.Trial{Number: number, Outcome: record.Outcome{Verdict: record.Pass, Start: start, End: end, Spec: record.TrialSpec{Pods: 1}}}
		s.observe(t.Context(), run, &trial, parts)
		if trial.Usage == nil || trial.Power == nil || trial.Traces == nil {
			t.Fatalf("observed %+v", trial)
		}
		if *trial.Usage.GeneratorCores != 0.25 || fmt.Sprintf("%.1f", trial.Power.Watts) != "120.0" || trial.Traces.Traces != 1 {
			t.Fatalf("observed %+v, %+v and %+v", trial.Usage, trial.Power, trial.Traces)
		}
	}
}
