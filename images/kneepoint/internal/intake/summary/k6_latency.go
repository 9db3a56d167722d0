package summary

import (
	"fmt"
	"math"
	"regexp"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// k6Latency is the parts of a request's latency, which k6 reports apart: the wait for a connection, and then for the reply.
type k6Latency struct {
	connections, replies percentiles
	// successes is replies without the requests that errored.
	successes percentiles
	// iterations take at least as long as their requests. In the compact summary only they show slow connections.
	iterations      percentiles
	perIteration    float64
	machineReadable bool
}

func (r *k6Run) latency() k6Latency {
	l := k6Latency{
		replies: r.trend("http_req_duration"), successes: r.trend(k6Successes), connections: r.trend("http_req_blocked"),
		iterations: r.trend("iteration_duration"), perIteration: r.perIteration(), machineReadable: r.machineReadable,
	}
	// http_req_blocked includes these two. In an excerpt that lacks it, the slower of them stands for it.
	if len(l.connections.points) == 0 {
		l.connections = r.trend("http_req_connecting")
		if tls := r.trend("http_req_tls_handshaking"); tls.slowestMS() > l.connections.slowestMS() {
			l.connections = tls
		}
	}
	return l
}

var (
	k6Percentile  = regexp.MustCompile(`^p\(?(\d{1,3}(?:\.\d+)?)\)?$`)
	k6NamedPoints = map[string]float64{"min": 0, "med": 50, "max": 100}
)

func (r *k6Run) trend(metric string) (trend percentiles) {
	for name, ms := range r.metrics[metric] {
		if match := k6Percentile.FindStringSubmatch(name); match != nil {
			trend.add(number(match[1]), ms)
		} else if percentile, ok := k6NamedPoints[name]; ok {
			trend.add(percentile, ms)
		}
	}
	return trend
}

func (l k6Latency) slowestMS() float64 { return l.connections.slowestMS() + l.replies.slowestMS() }

// describe gives each percentile as that of the slower part, which the whole is at least.
func (l k6Latency) describe(o *record.Outcome) {
	var slower percentiles
	for _, row := range l.replies.points {
		if connecting := l.connections.at(row.percentile); connecting != nil {
			row.ms = max(row.ms, *connecting)
		}
		slower.add(row.percentile, row.ms)
	}
	slower.describe(o)
}

// late bounds the requests that didn't error and took longer than the limit in all. lost is the most that missed the SLA in other ways.
func (l k6Latency) late(o *record.Outcome, requests, errored, lost int64) bounds {
	sla := o.Spec.SLA
	slowReplies := func(limitMS float64) bounds {
		all, good := l.replies.above(limitMS, requests), l.successes.above(limitMS, requests-errored)
		least := max(good.least, all.least-errored)
		return bounds{least: least, most: max(least, min(good.most, all.most))}
	}
	late := slowReplies(sla.LatencyMS - l.connections.quickestMS())
	late.remedy = l.remedy(sla, requests, lost)
	if len(l.connections.points) == 0 {
		return l.allowForUnseenConnections(o, late, requests)
	}

	slowConnections := l.connections.above(sla.LatencyMS-l.replies.quickestMS(), requests).least
	if slowConnections-errored > late.least {
		o.Warnings = append(o.Warnings, fmt.Sprintf("at least %d requests were late through waiting for a connection (http_req_blocked), which counts in their latency", slowConnections-errored))
	}
	late.least, late.most = max(late.least, slowConnections-errored), requests
	// However the limit is shared between the two parts, a late request overran one share, and one that overran both is late.
	for _, row := range l.connections.points {
		connections, replies := l.connections.above(row.ms, requests), slowReplies(sla.LatencyMS-row.ms)
		late.most = min(late.most, connections.most+replies.most)
		quicker := requests - spec.SLA{Percentile: row.percentile}.Allowed(requests)
		late.least = max(late.least, replies.least-quicker)
	}
	if math.Round(l.perIteration) == 1 {
		others := max(0, requests-int64(math.Round(float64(requests)/l.perIteration)))
		late.most = min(late.most, l.iterations.above(sla.LatencyMS, requests).most+others)
	}
	late.most = max(late.most, late.least)
	return late
}

// allowForUnseenConnections widens the bounds if iterations were slow in a way that their replies don't explain.
// Time that even the quickest iteration spent beyond its replies is put down to a pause in the script.
func (l k6Latency) allowForUnseenConnections(o *record.Outcome, late bounds, requests int64) bounds {
	limitMS, each := o.Spec.SLA.LatencyMS, math.Max(1, math.Round(l.perIteration))
	pauseMS := max(0, l.iterations.quickestMS()-each*l.replies.quickestMS())
	const noConnections = "the summary has no http_req_blocked, so the time taken to connect is unknown"
	if len(l.iterations.points) == 0 {
		o.Warnings = append(o.Warnings, noConnections+", and is left out")
		return late
	}
	if pauseMS > limitMS/10 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s; the %.0f ms that every iteration spent outside its replies is put down to the script", noConnections, pauseMS))
	}
	iterations, replies := l.iterations.above(limitMS+pauseMS+(each-1)*l.replies.slowestMS(), requests), l.replies.above(limitMS, requests)
	if iterations.least > replies.least || iterations.most > replies.most {
		late.most = max(late.most, iterations.most)
		late.remedy = noConnections + ", and some iterations took far longer than their replies: run k6 with --summary-mode=full, or give its --summary-export"
	}
	return late
}

// remedy names the percentile that has as many requests above it as may still be late.
func (l k6Latency) remedy(sla spec.SLA, requests, lost int64) string {
	needed := sla.Percentile
	if lost > 0 {
		spare := max(0, sla.Allowed(requests)-lost)
		needed = math.Ceil(1e5*(1-float64(spare)/float64(max(1, requests)))) / 1e3
	}
	stats := fmt.Sprintf(`--summary-trend-stats "avg,min,med,p(%g),max"`, needed)
	switch {
	case l.replies.at(needed) != nil:
		return countEachRequest
	case l.machineReadable:
		return fmt.Sprintf("the machine-readable summary has no percentile above p95: run k6 without --new-machine-readable-summary, and with %s", stats)
	default:
		return fmt.Sprintf("the summary has no p%g: run k6 with %s", needed, stats)
	}
}
