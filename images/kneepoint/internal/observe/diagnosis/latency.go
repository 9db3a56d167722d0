package diagnosis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// Less growth than this can be chance, in samples of a few hundred.
	clearGrowth = 1.5
	// Without growth to go by, requests must take this share of the SLA for their time to be mostly waiting.
	slowShareOfSLA = 0.1
	// To be the reason for the queues in front of it, a workload must hold this share itself, and enough requests
	// at once to fill a connection pool for part of the trial.
	queueingShare, queueingRequests = 0.1, 64
)

// latency is how a failing trial's traces divide the added time between services.
type latency struct {
	app spec.Application
	// light is nil if the shares are of the whole time.
	light   *record.Trial
	heavy   record.Trial
	growth  []traces.Growth
	addedMS float64
}

// latencyOf is nil if the traces can't say where the time went.
func latencyOf(app spec.Application, run record.Result, heavy record.Trial) *latency {
	// When most traces are partial, the rest are those that avoided the trouble.
	if !hasTraces(heavy) || heavy.Traces.Partial > heavy.Traces.Traces {
		return nil
	}
	if light, found := lightTrial(run, heavy, hasTraces); found {
		l := newLatency(app, &light, heavy, *light.Traces)
		if before, after := l.meansMS(); after >= clearGrowth*before && l.addedMS > 0 {
			return l
		}
	}
	if l := newLatency(app, nil, heavy, record.Traces{}); l.addedMS > slowShareOfSLA*heavy.Spec.SLA.LatencyMS {
		return l
	}
	return nil
}

func newLatency(app spec.Application, light *record.Trial, heavy record.Trial, baseline record.Traces) *latency {
	l := &latency{app: app, light: light, heavy: heavy, growth: traces.Overall(baseline, *heavy.Traces)}
	for _, g := range l.growth {
		l.addedMS += max(g.AddedMS(), 0)
	}
	return l
}

func (l *latency) meansMS() (light, heavy float64) {
	for _, g := range l.growth {
		light, heavy = light+g.LightMS, heavy+g.HeavyMS
	}
	return light, heavy
}

// shares returns the share of the added time that the chosen services hold, and the part of it that is their queues.
func (l *latency) shares(chosen func(service string) bool) (own, queue float64) {
	for _, g := range l.growth {
		if added := g.AddedMS(); added > 0 && chosen(g.Service) {
			own += added / l.addedMS
			queue += min(max(g.AddedQueueMS, 0), added) / l.addedMS
		}
	}
	return own, queue
}

func (l *latency) own(workload string) float64 {
	own, _ := l.shares(func(service string) bool { return l.app.Traces.Serves(workload, service) })
	return own
}

// withStores adds the workload's calls to stores. A service that is paused reads their replies late, and as stores
// record no spans, that looks like the stores' time.
func (l *latency) withStores(workload string) float64 {
	own, _ := l.shares(func(service string) bool {
		return l.app.Traces.Serves(workload, service) || (l.app.Traces.IsStore(service) && slices.Contains(l.heavy.Traces.Calls[workload], service))
	})
	return own
}

// backlog is the queues of the services above the workload, if it is slow enough to have filled their connection pools.
func (l *latency) backlog(workload string, held float64) float64 {
	rate := lo.FromPtrOr(l.heavy.AchievedRPS, float64(l.heavy.Rate))
	if inFlight := rate * held * l.addedMS / 1000; held < queueingShare || inFlight < queueingRequests {
		return 0
	}
	_, queue := l.shares(func(service string) bool { return reaches(l.app, l.heavy.Traces.Calls, service, workload) })
	return queue
}

// backedUp reports whether a service's time is mostly a queue that the services below it explain.
func (l *latency) backedUp(service string) bool {
	own, queue := l.shares(func(other string) bool { return other == service })
	below, _ := l.shares(func(other string) bool { return reaches(l.app, l.heavy.Traces.Calls, service, other) })
	return queue > own/2 && below > own-queue
}

// mostlyUnseen reports whether the load generator saw over twice the time that the traces did. The rest passed
// before the first span.
func (l *latency) mostlyUnseen() bool {
	_, traced := l.meansMS()
	return l.heavy.MeanMS != nil && *l.heavy.MeanMS > 2*traced
}

func (l *latency) noun() string {
	if l.light == nil {
		return "the latency"
	}
	return "the added latency"
}

// phrase gives a workload's own share, or the wider one where that is what the diagnosis rests on.
func (l *latency) phrase(workload string, wider float64) string {
	own := l.own(workload)
	if own >= 0.5 || wider-own < 0.05 {
		return fmt.Sprintf("%s of %s", percent(own), l.noun())
	}
	return fmt.Sprintf("%s of %s (%s with the waiting that it causes)", percent(own), l.noun(), percent(wider))
}

func (l *latency) evidence() []string {
	var leaders []string
	for _, g := range l.growth[:min(3, len(l.growth))] {
		if share := g.AddedMS() / l.addedMS; share >= 0.05 {
			leaders = append(leaders, g.Service+" "+percent(share))
		}
	}
	before, after := l.meansMS()
	took := fmt.Sprintf("A traced request took %.1f ms on average in trial %d (%d traces)", after, l.heavy.Number, l.heavy.Traces.Traces)
	if l.light != nil {
		took += fmt.Sprintf(", and %.1f ms in trial %d at %d/s (%d traces)", before, l.light.Number, l.light.Rate, l.light.Traces.Traces)
	}
	lines := []string{took + "."}
	if len(leaders) > 0 {
		lines = append(lines, fmt.Sprintf("The largest shares of %s: %s.", l.noun(), strings.Join(leaders, ", ")))
	}
	if l.mostlyUnseen() {
		lines = append(lines, fmt.Sprintf("The load generator measured a mean of %.1f ms, so most of the wait is not in the traces.", *l.heavy.MeanMS))
	}
	return lines
}
