package knee

import (
	"fmt"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	// saturatedShare of its CPU limit leaves a generator no room to keep time.
	saturatedShare = 0.9
	// starvedShare of the run is lower, as wrk2's threads sleep through its first second or so.
	starvedShare = 0.8
	// pausedShare of a run spent in long pauses leaves no trustworthy latency.
	pausedShare = 0.15
	// throttledShare of scheduler periods puts the quota's pauses into the percentiles.
	throttledShare = 0.1
	// crowdedShare of the connections busy with an idle server leaves too few for a loaded one.
	crowdedShare = 0.7
	// latePerDelayed is how many requests each delayed one can make late. The burst after a stall
	// drains slowly from a server near its capacity: 20 is for a server that is 95% busy.
	latePerDelayed = 20
)

// DelayLimit is how long after it was due a request may be sent without counting as Delayed.
func DelayLimit(sla spec.SLA) time.Duration { return max(sla.Latency()/2, 20*time.Millisecond) }

// Hopeless reports whether counts so far rule out a pass, in a trial of planned
// requests over all pods, whatever share of the blame the generator might take.
func Hopeless(counts record.Counts, pacing record.Pacing, planned int64, sla spec.SLA) bool {
	doubt := pacing.HeldBack + latePerDelayed*pacing.Delayed
	return counts.Missed()-doubt > sla.Allowed(planned) || counts.Failed > sla.AllowedLost(planned)
}

// ShortOfResources reports whether a pod's generator lacks the CPU or the connections for a failure to be the application's.
func ShortOfResources(part record.Part) bool {
	return len(podShortages(record.Outcome{Spec: part.Spec, Verdict: record.Fail}, part)) > 0
}

// TooFewConnections reports whether connections, each carrying one request at a
// time, would hold back this rate even if the server stayed as quick as when idle.
// One for each request that the SLA allows in flight is always enough.
func TooFewConnections(connections int, rate, idleLatencyMS float64, sla spec.SLA) bool {
	return connections > 0 && idleLatencyMS < sla.LatencyMS && float64(connections) < rate*sla.LatencyMS/1000 && Crowded(connections, rate, idleLatencyMS)
}

// Crowded reports whether requests that each hold a connection for this long leave too few free for a loaded server.
func Crowded(connections int, rate, heldMS float64) bool {
	return rate*heldMS/1000 >= crowdedShare*float64(connections)
}

func cpuUse(g record.Generator) float64 {
	if g.CPUCores == nil || g.CPULimit == nil || *g.CPULimit <= 0 {
		return 0
	}
	return *g.CPUCores / *g.CPULimit
}

// shortages finds the cases in which the generator, and not the application, set the result.
func shortages(o record.Outcome, parts []record.Part) (found []shortage) {
	// Errors or total silence come from the application, so they aren't blamed on a busy generator.
	silent := o.AchievedRPS != nil && *o.AchievedRPS == 0 && o.Unanswered-o.HeldBack > o.Allowed
	if o.Failed > min(o.Allowed, o.AllowedLost) || silent {
		return nil
	}
	for _, part := range parts {
		for _, short := range podShortages(o, part) {
			found = append(found, shortage{short.of, aboutPod(o.Spec, part, short.reason)})
		}
	}
	return append(found, pacingShortages(o)...)
}

func podShortages(o record.Outcome, part record.Part) (found []shortage) {
	g := part.Generator
	add := func(of record.Resource, format string, args ...any) {
		found = append(found, shortage{of, fmt.Sprintf(format, args...)})
	}
	if !part.Spinning && cpuUse(g) >= saturatedShare {
		add(record.CPU, "the generator was saturated, using %.2f of %.3g cores; add load pods, threads or CPU", *g.CPUCores, *g.CPULimit)
	}
	if !part.Spinning && cpuUse(g) < saturatedShare && g.RunnableShare != nil && *g.RunnableShare >= starvedShare {
		add(record.CPU, "the generator was saturated: its threads ran or waited for a CPU %.0f%% of the time; add load pods or CPU, or move other work off the load nodes", 100**g.RunnableShare)
	}
	if !part.Spinning && g.PausedShare != nil && *g.PausedShare >= pausedShare {
		add(record.CPU, "the load pod got no CPU for %.0f%% of the trial; give it a CPU request, or move other work off the load nodes", 100**g.PausedShare)
	}
	if !part.Spinning && g.ThrottledShare != nil && *g.ThrottledShare >= throttledShare {
		add(record.CPU, "the generator was throttled in %.0f%% of scheduler periods; raise or remove its CPU limit", 100**g.ThrottledShare)
	}
	if o.Verdict == record.Fail && part.IdleLatencyMS != nil && TooFewConnections(g.Connections, float64(part.Rate), *part.IdleLatencyMS, o.Spec.SLA) {
		add(record.Connections, "too few connections: %d cannot carry %d/s when a request takes %.0f ms on the idle application; raise connections",
			g.Connections, part.Rate, *part.IdleLatencyMS)
	}
	return found
}

// pacingShortages weighs a generator that fell behind its schedule. Waiting for
// CPU is no excuse for an application that was late even from the moment of sending.
func pacingShortages(o record.Outcome) []shortage {
	const remedy = "add load pods or CPU, or move other work off the load nodes"
	missedAnyway := o.Missed()-o.HeldBack > o.Allowed || o.Failed+o.Unanswered-o.HeldBack > o.AllowedLost || len(o.OverOwnSLA(o.HeldBack)) > 0
	// A burst leaves a backlog of its own size.
	backlog := o.Unserved-o.Burst > o.Allowed
	// Only k6 says which misses were its own; if most requests missed without them, the application is visibly late.
	mostlyMissed := o.HeldBack > 0 && 3*(o.Missed()-o.HeldBack) > 2*(o.Due-o.Unsent)
	// A tenth of a second's requests is the jitter of the window's edge.
	fellShort := o.Unsent > o.Allowed+int64(o.OfferedRPS/10)
	// The queue is in the generator and not in the application, so its readings of the replies were late too.
	mostlyUnsent := o.Unsent > max(o.Unserved, o.Due/10)
	switch {
	case fellShort && (mostlyUnsent || (!missedAnyway && (!o.Spec.Probe || !backlog))):
		return []shortage{{record.CPU, fmt.Sprintf("the generator did not keep up: %d requests were never sent; %s", o.Unsent, remedy)}}
	case o.Verdict == record.Pass || (o.Spec.Probe && backlog):
		return nil
	case !missedAnyway && 2*o.NoRoom > o.HeldBack:
		most := o.Generator.MostInFlight
		return []shortage{{record.InFlight, fmt.Sprintf("a k6 pod holds %d requests in flight, too few for this rate even at the idle application's latency: "+
			"%d missed the SLA only by waiting for room; use load-pods=%d or more", most, o.NoRoom, max(spec.PodsToHold(o.Spec.Rate, most, o.Spec.SLA), o.Spec.Pods+1))}}
	case !missedAnyway && o.HeldBack > 0:
		return []shortage{{record.CPU, fmt.Sprintf("the generator did not keep up: %d requests missed the SLA only because it sent them late or not at all; %s", o.HeldBack, remedy)}}
	case o.Delayed > 0 && !backlog && !mostlyMissed && !o.Aborted && o.Missed()-latePerDelayed*o.Delayed <= o.Allowed &&
		len(o.OverOwnSLA(latePerDelayed*o.Delayed)) == 0:
		return []shortage{{record.CPU, fmt.Sprintf("the generator stalled and then sent %d overdue requests at once, which explains the late replies; %s", o.Delayed, remedy)}}
	}
	return nil
}

func generatorWarnings(o record.Outcome, parts []record.Part) (warnings []string) {
	if o.Delayed > o.Allowed {
		warnings = append(warnings, fmt.Sprintf("the generator sent %d requests over %s late", o.Delayed, DelayLimit(o.Spec.SLA)))
	}
	for _, part := range parts {
		if first, own := parts[0].Generator, part.Generator; own.Version != first.Version || own.Fork != first.Fork {
			warnings = append(warnings, aboutPod(o.Spec, part, "its generator is of another version or fork than the first's, and may time requests differently"))
		}
		if busy := cpuUse(part.Generator); busy >= 0.75 && busy < saturatedShare && !part.Spinning {
			warnings = append(warnings, aboutPod(o.Spec, part, fmt.Sprintf("the generator used %.0f%% of its CPU", 100*busy)))
		}
	}
	return warnings
}

// shortage is a reason to blame the generator.
type shortage struct {
	of     record.Resource
	reason string
}
