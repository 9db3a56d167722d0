package spec

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"kneepoint/images/load"
)

// The generators.
const (
	WRK2 = "wrk2"
	K6   = "k6"
)

// MaxLoadRate is the most requests a second that a trial may offer, over all its pods.
const MaxLoadRate = 1_000_000

// Load is what stays the same for every trial of a run.
type Load struct {
	Generator string `json:"generator"`
	// TargetURL is the front end, without a path: http://SERVICE.NAMESPACE:8080.
	TargetURL string `json:"target_url"`
	// GateURL is where the start barrier is mounted: http://barrier.NAMESPACE:8080/gate/. One pod needs none.
	GateURL  string `json:"gate_url,omitempty"`
	Workload string `json:"workload"`
	// Requests are a list's types, or those of the mixed workload or a k6 script if a parameter has changed them.
	Requests []RequestType `json:"requests,omitempty"`
	// Iteration is measured before a k6 script's first trial.
	Iteration Iteration `json:"iteration,omitzero"`
	// Users is the number of seeded users, whose ids start at 0.
	Users int    `json:"users,omitempty"`
	Seed  uint64 `json:"seed"`
	// Pages is ExistingPages or UpstreamPages. Empty means upstream's.
	Pages string `json:"pages,omitempty"`
	// PostsPerUser is the number of posts that each user was seeded with. ExistingPages needs it.
	PostsPerUser int `json:"posts_per_user,omitempty"`
	// HomePosts divides the users, in order, into equal groups. For each it has two hex digits: the fewest
	// seeded posts on a home timeline of the group, up to Ranks. Empty means PostsPerUser for all.
	HomePosts string `json:"home_posts,omitempty"`
	// Threads is for each pod. Zero chooses.
	Threads int `json:"threads,omitempty"`
	// Connections is the total over all pods, and ConnectionShare the same as a
	// share of the rate. With neither, they are chosen. Both are for wrk2.
	Connections     int     `json:"connections,omitempty"`
	ConnectionShare float64 `json:"connection_share,omitempty"`
	// Distribution is wrk2's spacing of requests: fixed (the default), or exp with the dsb fork.
	Distribution string `json:"distribution,omitempty"`
	SLA          SLA    `json:"sla"`
	// Abort ends a trial once it cannot pass.
	Abort bool `json:"abort,omitempty"`
	Pods  int  `json:"pods"`
	// GateTimeoutS is how long a pod waits for the others. Zero means 180.
	GateTimeoutS float64 `json:"gate_timeout_s,omitempty"`
}

// Validate lists everything that is wrong, by the workflow's parameter names.
func (c Load) Validate() []error {
	p := Checks(c.SLA.Validate())
	p.Require(c.Generator == WRK2 || c.Generator == K6, "generator", "must be wrk2 or k6, not %q", c.Generator)
	target, ok := parseHTTP(c.TargetURL)
	p.Require(ok && strings.Trim(target.Path, "/") == "" && target.RawQuery == "", "target", "must be like http://host:port, not %q", c.TargetURL)
	p.Require(c.IsOwn() || slices.Contains(load.Workloads(), c.Workload), "workload", "must be one of %s, not %q", strings.Join(load.Workloads(), ", "), c.Workload)
	p.Require(c.IsOwn() || c.Workload == load.Calibration || c.Users >= 2, "users", "the workload needs at least 2, not %d", c.Users)
	p.Require(c.Pods >= 1 && c.Pods <= 1000, "load-pods", "must be from 1 to 1000, not %d", c.Pods)
	_, ok = parseHTTP(c.GateURL)
	p.Require(ok || c.Pods <= 1, "gate_url", "several load pods need the URL of a start barrier, not %q", c.GateURL)
	p.Require(c.GateTimeoutS >= 0, "gate_timeout_s", "must not be negative")
	p.Require(c.Threads >= 0 && c.Threads <= 1024, "threads", "must be from 1 to 1024, or 0 to choose, not %d", c.Threads)
	p.Require(c.Connections >= 0 && c.ConnectionShare >= 0, "connections", "must not be negative")
	p.Require(c.Connections == 0 || c.ConnectionShare == 0, "connections", "give a number or a share of the rate, not both")
	needed := max(c.Threads, 1) * c.Pods
	p.Require(c.Generator != WRK2 || c.Connections <= 0 || c.Connections >= needed,
		"connections", "wrk2 needs one for each thread of each load pod, so at least %d, not %d", needed, c.Connections)
	p.Require(c.Distribution == "" || c.Distribution == "fixed" || c.Distribution == "exp", "arrivals", "must be fixed or exp, not %q", c.Distribution)
	p.Require(c.Distribution != "exp" || c.Generator != K6, "arrivals", "exp needs wrk2; k6 spaces requests evenly")
	return append(p, c.validatePages()...)
}

// RateStep is what every rate must be a multiple of. The dsb fork of wrk2
// rounds each thread's rate down, and which fork an image holds is not known until it runs.
func (c Load) RateStep() int {
	if c.Generator == WRK2 && c.Threads > 0 {
		return c.Threads
	}
	return 1
}

// MinRate is the lowest rate that gives every pod something to send.
func (c Load) MinRate() int { return c.RateStep() * max(c.Pods, 1) }

// CheckRate says why a trial of this rate and length would be invalid for being too light, if it would.
func (c Load) CheckRate(rate int, duration time.Duration) error {
	switch requests := int64(float64(rate) * duration.Seconds()); {
	case rate < c.MinRate():
		return fmt.Errorf("%d/s leaves a load pod or thread with nothing to send; the least is %d", rate, c.MinRate())
	case requests < c.SLA.MinSamples():
		return fmt.Errorf("%d/s for %s makes %d requests, and p%g needs at least %d", rate, duration, requests, c.SLA.Percentile, c.SLA.MinSamples())
	case c.Generator == WRK2:
		return cmp.Or(c.CheckShares(c.PodRate(rate, 0)), CheckInterval(rate, float64(c.Connections)/float64(rate)+c.ConnectionShare, duration))
	}
	return nil
}

// CheckReach says how many load pods this rate needs, if k6's could not hold the requests that the SLA allows in flight.
func (c Load) CheckReach(rate int) error {
	needed := PodsToHold(rate, MostConnections, c.SLA)
	if c.Generator != K6 || c.Workload == K6Script || needed <= c.Pods {
		return nil
	}
	return fmt.Errorf("at %d/s a limit of %s allows %.0f requests in flight, and a k6 pod holds %d: use load-pods=%d or more",
		rate, c.SLA.Latency(), float64(rate)*c.SLA.Latency().Seconds(), MostConnections, needed)
}

// LoadTime is about how long a trial keeps load on the application.
func (c Load) LoadTime(duration, warmup time.Duration) time.Duration {
	if c.Generator == WRK2 {
		return duration + max(warmup, WRK2LeadIn)
	}
	if warmup > 0 {
		warmup += c.HandshakeTime()
	}
	// A script's window starts after one iteration, and its last iterations are followed to their end.
	return duration + warmup + c.HandshakeTime() + 3*time.Duration(c.Iteration.LengthS*float64(time.Second))
}

// UsesTLS reports whether each new connection costs the application a handshake.
func (c Load) UsesTLS() bool { return strings.HasPrefix(c.TargetURL, "https:") }

// HandshakeTime is how long a k6 script's VUs take turns to connect over TLS, before a warm-up or a trial.
func (c Load) HandshakeTime() time.Duration {
	if c.Workload != K6Script || !c.UsesTLS() {
		return 0
	}
	return 30 * time.Second
}

// WRK2LeadIn is how long wrk2 runs before it records latencies.
const WRK2LeadIn = WRK2LeadInS * time.Second

// PodRate deals the rate out in whole steps, so that the shares add up exactly.
func (c Load) PodRate(total, part int) int {
	step := c.RateStep()
	steps := total / step
	rate := steps / c.Pods * step
	if part < steps%c.Pods {
		rate += step
	}
	if part == c.Pods-1 {
		rate += total % step
	}
	return rate
}

func parseHTTP(address string) (*url.URL, bool) {
	parsed, err := url.Parse(address)
	return parsed, err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != ""
}

// MostConnections is one load pod's, and stays within one address's ephemeral ports.
const MostConnections = 20000

// CheckInterval refuses connections that would each send only rarely.
func CheckInterval(rate int, intervalS float64, duration time.Duration) error {
	if intervalS > max(2, min(duration, WRK2LeadIn).Seconds()/2) {
		return fmt.Errorf("too many connections for %d/s: each would send once in %.1f s, so the load would come in a few bursts; lower connections", rate, intervalS)
	}
	return nil
}

// WRK2LeadInS is how long wrk2 runs before it empties its histogram.
const WRK2LeadInS = 10
