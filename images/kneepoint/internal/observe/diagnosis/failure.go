package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// The share of the added latency that a suspect must hold. The less its CPU says, the more the traces must.
const (
	shareIfExhausted = 0.3
	shareIfStrained  = 0.5
	shareAlone       = 2.0 / 3
)

const (
	// Of two exhausted workloads, one must hold this many times the other's share.
	clearLead = 2
	// Any throttling in a passing trial shows that a limit is within reach.
	someThrottling = 0.01
	nearCapacity   = 0.9
)

// failure is one failing trial, with the figures that can explain it.
type failure struct {
	app   spec.Application
	run   record.Result
	heavy record.Trial
	// servicesFrom and nodesFrom are heavy or, if it was too short to measure, the nearest passing trial that wasn't.
	servicesFrom, nodesFrom record.Trial
	latency                 *latency
}

func newFailure(run record.Result, heavy record.Trial) failure {
	source := func(measured func(record.Trial) bool) record.Trial {
		if passed, found := heaviestPass(run, heavy.Rate, measured); found && !measured(heavy) {
			return passed
		}
		return heavy
	}
	app := run.Plan.Deployment.Application()
	return failure{app, run, heavy, source(hasServiceCPU), source(hasNodeCPU), latencyOf(app, run, heavy)}
}

// diagnose lets the first rule that holds decide.
func (f failure) diagnose() record.Diagnosis {
	var found *record.Diagnosis
	for _, rule := range []func() *record.Diagnosis{
		f.restarted, f.erred, f.atKnownCapacity, f.exhaustedCeiling, f.strainedLimit, f.unmeasuredLimit, f.nodeCPU, f.slowWithCPUToSpare, f.unexplained,
	} {
		if found = rule(); found != nil {
			break
		}
	}
	found.HeavyTrial, found.Evidence = f.heavy.Number, f.evidence()
	if f.latency != nil && f.latency.light != nil {
		found.LightTrial = f.latency.light.Number
	}
	return *found
}

func (f failure) scale(from record.Trial) float64 {
	return float64(f.heavy.Rate) / float64(max(from.Rate, 1))
}

func (f failure) measuredIn(t record.Trial) string {
	if t.Number == f.heavy.Number {
		return ""
	}
	return fmt.Sprintf(" already at %d/s", t.Rate)
}

func (f failure) restarted() *record.Diagnosis {
	if len(f.heavy.Restarts) == 0 {
		return nil
	}
	return unclear("%s restarted in the failing trial", strings.Join(f.heavy.Restarts, ", "))
}

func (f failure) atKnownCapacity() *record.Diagnosis {
	capacity, achieved := float64(f.run.Plan.Deployment.KnownCapacity()), f.heavy.AchievedRPS
	if capacity == 0 || achieved == nil || *achieved < nearCapacity*capacity {
		return nil
	}
	// A knee well short of the capacity has another cause, whatever a far higher rate achieved.
	if k := f.run.Knee; k != nil && k.High != nil && *k.High < nearCapacity*capacity {
		return nil
	}
	return limits(record.CauseService, f.app.Target.Service, fmt.Sprintf("it served %.0f/s, and is built to serve %.0f", *achieved, capacity))
}

// exhaustedCeiling names a workload that used all the CPU it may, if the requests waited for it.
func (f failure) exhaustedCeiling() *record.Diagnosis {
	exhausted := slices.DeleteFunc(ceilings(f.app, f.servicesFrom), func(c ceiling) bool { return !c.exhausted() || f.cleared(c) })
	if len(exhausted) == 0 {
		return nil
	}
	if l := f.latency; l != nil {
		slices.SortStableFunc(exhausted, func(a, b ceiling) int { return cmp.Compare(l.own(b.workload), l.own(a.workload)) })
	}
	c := exhausted[0]
	if len(exhausted) > 1 && (f.latency == nil || f.latency.own(c.workload) <= clearLead*f.latency.own(exhausted[1].workload)) {
		return unclear("both %s and %s used all the CPU that they may", c.workload, exhausted[1].workload)
	}
	facts := c.phrase() + f.measuredIn(f.servicesFrom)
	switch {
	case f.latency != nil && f.waitedFor(c) >= shareIfExhausted:
		return limits(c.cause(), c.workload, facts+", and "+f.latency.phrase(c.workload, f.waitedFor(c)))
	case c.full() && f.grewWithLoad(c):
		return limits(c.cause(), c.workload, facts)
	}
	return unclear("%s was short of CPU (%s), but nothing shows that requests waited for it", c.workload, facts)
}

func (f failure) waitedFor(c ceiling) float64 {
	held := f.latency.withStores(c.workload)
	return held + f.latency.backlog(c.workload, held)
}

// cleared reports whether the traces show that requests did not wait for a workload.
func (f failure) cleared(c ceiling) bool {
	l := f.latency
	switch {
	case l == nil:
		return hasTraces(f.heavy) && f.heavy.Traces.Partial == 0 && !called(f.app, f.heavy.Traces, c.workload)
	case c.workload == f.app.Target.Service && l.mostlyUnseen():
		// The front end's own queue comes before the first span.
		return false
	case l.light != nil && called(f.app, l.light.Traces, c.workload) && !called(f.app, f.heavy.Traces, c.workload):
		// A starved service may be too late with its spans for any of its traces to be whole.
		return false
	}
	return f.waitedFor(c) < shareIfExhausted
}

// grewWithLoad tells a workload that requests exhaust from one whose background work fills a small limit.
func (f failure) grewWithLoad(c ceiling) bool {
	if c.workload == f.app.Target.Service || c.oneThread != "" {
		return true
	}
	light, found := lightTrial(f.run, f.servicesFrom, hasServiceCPU)
	return found && slices.ContainsFunc(ceilings(f.app, light), func(before ceiling) bool {
		return before.workload == c.workload && !before.exhausted() && before.use < c.use
	})
}

// strainedLimit names a workload short of its limit whose pauses hold most of the latency. On a full node it
// doesn't, as the queue then forms at whichever service needs most CPU, limited or not.
func (f failure) strainedLimit() *record.Diagnosis {
	if f.latency == nil || slices.ContainsFunc(f.fullNodes(), isRealNode) {
		return nil
	}
	for _, c := range ceilings(f.app, f.servicesFrom) {
		if f.latency.withStores(c.workload) < shareIfStrained {
			continue
		}
		facts := c.phrase() + f.measuredIn(f.servicesFrom)
		projected := c.use * f.scale(f.servicesFrom)
		node, nodeKnown := f.nodeLoad()
		borrowed := f.servicesFrom.Number != f.heavy.Number
		switch {
		case !borrowed && c.use >= fullUse && c.throttledAtLeast(strainedThrottling) && len(f.fullNodes()) > 0:
			// Only the shared machine is full, and the workload's own limit comes before that.
		case !nodeKnown || len(f.fullNodes()) > 0 || (node >= fullNode && node >= projected):
			continue
		case c.throttledAtLeast(strainedThrottling) && (f.latency.own(c.workload) >= shareIfExhausted || c.use >= fullUse):
		case borrowed && projected >= 1 && (c.oneThread != "" || c.throttledAtLeast(someThrottling)) && f.latency.own(c.workload) >= shareIfExhausted:
			facts += fmt.Sprintf(", an estimated need of %s at %d", percent(projected), f.heavy.Rate)
		default:
			continue
		}
		return limits(c.cause(), c.workload, facts+", and "+f.latency.phrase(c.workload, f.waitedFor(c)))
	}
	return nil
}

// unmeasuredLimit keeps a full node from taking the blame for a CPU limit that the failing trial has no figures for.
func (f failure) unmeasuredLimit() *record.Diagnosis {
	if hasServiceCPU(f.heavy) || len(f.fullNodes()) == 0 {
		return nil
	}
	for _, workload := range f.limitsInReach() {
		if f.latency == nil || f.latency.withStores(workload) >= shareIfStrained {
			return unclear("%s was %s busy, but %s has a CPU limit, and its use was not measured in the failing trial",
				f.fullNodes()[0].Name, percent(*f.fullNodes()[0].CPUShare), workload)
		}
	}
	return nil
}

func (f failure) limitsInReach() []string {
	var workloads []string
	if hasServiceCPU(f.servicesFrom) {
		for _, c := range ceilings(f.app, f.servicesFrom) {
			if c.oneThread == "" && (c.cores == 0 || c.use*f.scale(f.servicesFrom) >= fullUse) {
				workloads = append(workloads, c.workload)
			}
		}
		return workloads
	}
	for workload, resources := range f.run.Plan.Deployment.Resources {
		if !resources.Limits.Cpu().IsZero() {
			workloads = append(workloads, cmp.Or(f.app.Sidecars[workload], workload))
		}
	}
	slices.Sort(workloads)
	return workloads
}

// slowWithCPUToSpare names the network, or the one service whose time grew, as with a lock, a pool or a disk.
func (f failure) slowWithCPUToSpare() *record.Diagnosis {
	if !f.nodesHaveRoom() {
		return nil
	}
	network, service := f.network(), f.slowService()
	if network != nil && service != nil && service.Cause == record.CauseService {
		return unclear("%s became slow, and %s dropped packets", service.Subject, network.Subject)
	}
	return cmp.Or(service, network)
}

func (f failure) slowService() *record.Diagnosis {
	l := f.latency
	if l == nil || l.light == nil {
		return nil
	}
	// A little growth behind a long unseen wait is no explanation of it.
	if before, after := l.meansMS(); l.mostlyUnseen() && after < max(5*before, slowShareOfSLA*f.heavy.Spec.SLA.LatencyMS) {
		return nil
	}
	for _, g := range l.growth {
		own := l.own(g.Service)
		wider := own + l.backlog(g.Service, own)
		if wider < shareAlone || l.backedUp(g.Service) || f.callerMayBePaused(g.Service) {
			continue
		}
		// A wait for a callee can look like the caller's own time, and CPU figures don't depend on that reading.
		for _, c := range ceilings(f.app, f.servicesFrom) {
			if c.exhausted() && reaches(f.app, f.heavy.Traces.Calls, g.Service, c.workload) {
				return unclear("%s became slow, but it calls %s, which was short of CPU (%s)", g.Service, c.workload, c.phrase())
			}
		}
		return limits(record.CauseService, g.Service, l.phrase(g.Service, wider)+", while the nodes had CPU to spare")
	}
	return nil
}

// callerMayBePaused reports whether a store's time may really be that of a throttled service that calls it.
func (f failure) callerMayBePaused(store string) bool {
	suspects := f.limitsInReach()
	for _, c := range ceilings(f.app, f.servicesFrom) {
		if c.throttledAtLeast(strainedThrottling) {
			suspects = append(suspects, c.workload)
		}
	}
	return f.app.Traces.IsStore(store) && slices.ContainsFunc(suspects, func(caller string) bool {
		return slices.Contains(f.heavy.Traces.Calls[caller], store)
	})
}

func (f failure) unexplained() *record.Diagnosis {
	cpu := "the nodes' CPU was not measured"
	if nodes := busiestWithMachine(f.nodesFrom); len(nodes) > 0 {
		cpu = fmt.Sprintf("%s was %s busy at %d/s", nodes[0].Name, percent(*nodes[0].CPUShare), f.nodesFrom.Rate)
	}
	switch l := f.latency; {
	case l != nil:
		top := l.growth[0].Service
		return unclear("%s, and the largest share of %s is %s, in %s", cpu, l.noun(), percent(l.own(top)), top)
	case hasTraces(f.heavy):
		return unclear("%s, and the traces don't show where requests waited", cpu)
	}
	return unclear("%s, and the failing trial has too few traces", cpu)
}

func (f failure) evidence() []string {
	lines := []string{trialEvidence(f.heavy)}
	if !hasServiceCPU(f.heavy) {
		lines = append(lines, fmt.Sprintf("The services' CPU was not measured in trial %d, which ran for %.0f s.", f.heavy.Number, f.heavy.End.Sub(f.heavy.Start).Seconds()))
	}
	notable := slices.DeleteFunc(ceilings(f.app, f.servicesFrom), func(c ceiling) bool { return c.oneThread != "" && c.use < burstyUse })
	for _, c := range notable[:min(3, len(notable))] {
		lines = append(lines, c.evidence(f.servicesFrom))
	}
	lines = append(lines, nodeEvidence(f.nodesFrom)...)
	if f.latency != nil {
		lines = append(lines, f.latency.evidence()...)
	}
	if sample := f.heavy.Traces; sample != nil {
		lines = append(lines, sample.NotMeasured...)
		if sample.Traces > 0 && sample.Partial*10 > sample.Traces {
			lines = append(lines, fmt.Sprintf("%d of %d traces lacked spans, and were left out.", sample.Partial, sample.Partial+sample.Traces))
		}
	}
	return lines
}
