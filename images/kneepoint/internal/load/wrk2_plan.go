package load

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/spec"
)

// wrk2RatePerThread is well within what one core can send.
const wrk2RatePerThread = 5000

// wrk2Process is one wrk2 command line: threads that all have the same schedule.
type wrk2Process struct {
	thread  wrk2.Thread
	threads int
	rate    int
	// staggerS is the time between the starts of its threads.
	staggerS float64
	group    wrk2Group
}

// planWrk2 chooses threads and connections for one pod.
//
// wrk2 starts a thread's connections a few milliseconds apart and they stay in
// step, so load comes in bursts of one thread's connections. Unless both numbers
// are given, there are many threads, started evenly over one interval.
func planWrk2(c spec.Load, fork wrk2.Fork, totalRate, part int, duration time.Duration) ([]wrk2Process, error) {
	rate := c.PodRate(totalRate, part)
	if c.Distribution == "exp" && fork != wrk2.DSB {
		return nil, fmt.Errorf("arrivals=exp needs the dsb fork of wrk2, and the image has %s's", fork)
	}
	if err := fork.CheckRate(rate, c.Threads); err != nil {
		return nil, err
	}
	connections, given := podConnections(c, fork, totalRate, rate, duration)
	threads := c.Threads
	if threads == 0 {
		const burstS = 0.015
		forBursts := min(max(16, int(float64(connections)/float64(rate)/burstS)), 64)
		if !fork.StartsThreadsInTurn() {
			// Its bursts cannot be kept apart, but a thread that sends one request each connect gap has none.
			forBursts = min(int(math.Ceil(float64(rate)*fork.ConnectGapS())), 64)
		}
		threads = min(max(forBursts, rate/wrk2RatePerThread), rate)
		if given {
			threads = min(threads, connections)
			// wrk2 rounds each thread's connections down: keep nearly all that were asked for.
			for connections%threads > connections/50 {
				threads--
			}
		}
	}
	groups, err := groupTypes(c, rate)
	var processes []wrk2Process
	for _, group := range groups {
		share := float64(group.rate) / float64(rate)
		own := min(max(1, int(math.Round(share*float64(threads)))), group.rate)
		processes = append(processes, group.processes(c, fork, own, int(math.Ceil(share*float64(connections)-1e-9)), given)...)
	}
	return processes, err
}

// processes sends a group's rate on this many threads and connections. given says that a parameter set the connections.
func (g wrk2Group) processes(c spec.Load, fork wrk2.Fork, threads, connections int, given bool) []wrk2Process {
	rate := g.rate
	each := max(1, connections/threads)
	if !given {
		each = (connections + threads - 1) / threads
	}
	process := func(threads, rate int) wrk2Process {
		p := wrk2Process{group: g, threads: threads, rate: rate, thread: wrk2.Thread{
			Fork: fork, Rate: float64(rate) / float64(threads), Connections: each, Poisson: c.Distribution == "exp",
		}}
		if fork.StartsThreadsInTurn() && (!given || c.Threads == 0) {
			p.staggerS = min(p.thread.IntervalS(), 2) / float64(threads)
		}
		return p
	}
	slow, faster := rate/threads, rate%threads
	if fork != wrk2.DSB || faster == 0 {
		return []wrk2Process{process(threads, rate)}
	}
	// The dsb fork takes only a whole rate for each thread, so a second process carries the remainder.
	return []wrk2Process{process(threads-faster, (threads-faster)*slow), process(faster, faster*(slow+1))}
}

// podConnections defaults to one for each request that the SLA allows in
// flight, so that a request waits for a connection only behind a late one.
// More connections make longer bursts, which limits how far that goes.
func podConnections(c spec.Load, fork wrk2.Fork, totalRate, rate int, duration time.Duration) (connections int, given bool) {
	total := float64(c.Connections)
	if c.ConnectionShare > 0 {
		total = c.ConnectionShare * float64(totalRate)
	}
	if total > 0 {
		return max(1, int(math.Round(total/float64(c.Pods)))), true
	}
	longest := min(time.Second, duration/4)
	if c.Threads > 0 || !fork.StartsThreadsInTurn() {
		longest = 0
	}
	interval := min(c.LoosestSLA().Latency(), max(longest, 250*time.Millisecond))
	return min(int(math.Ceil(float64(rate)*interval.Seconds())), spec.MostConnections/2), false
}

// leadInS is when a thread empties its histogram, from its own start.
func (p wrk2Process) leadInS() float64 {
	return spec.WRK2LeadIn.Seconds() + float64(p.thread.Connections)*p.thread.Fork.ConnectGapS()
}

// unmeasuredS runs from the first thread's start to the window's, by when the last thread has emptied its histogram.
// All threads share one window. One that opened as each thread's lead-in ended would open just after a burst, and hold too few requests.
func (p wrk2Process) unmeasuredS() float64 {
	const slackS = 0.05
	return p.staggerS*float64(p.threads-1) + p.leadInS() + slackS
}

// runS is the whole seconds that wrk2 has to run for.
func (p wrk2Process) runS(duration time.Duration) int {
	return int(math.Ceil(p.unmeasuredS() + duration.Seconds()))
}

func (p wrk2Process) args(runS int, script, target string) []string {
	args := []string{
		"-t", strconv.Itoa(p.threads), "-c", strconv.Itoa(p.threads * p.thread.Connections),
		"-d", strconv.Itoa(runS), "-R", strconv.Itoa(p.rate), "-L", "-s", script,
		// wrk2's timeouts cancel nothing and count idle connections, so keep them out of its report.
		"--timeout", strconv.Itoa(runS + 10),
	}
	if p.thread.Fork == wrk2.DSB {
		args = append(args, "-r") // Reports the requests sent, without which its report hides the unanswered.
	}
	if p.thread.Poisson {
		args = append(args, "-D", "exp")
	}
	return append(args, target+"/")
}
