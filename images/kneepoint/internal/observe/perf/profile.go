package perf

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// mostLost is the share of samples that may be lost. Their time would be taken for idle time.
const mostLost = 0.05

// contents is what a recording holds of one window.
type contents struct {
	history
	tally
	lost, throttled uint64
}

func (r recording) read(from, until time.Time, workloads map[string]string) (c contents, err error) {
	inWindow := func(e event) bool { return from.UnixNano() <= e.time && e.time < until.UnixNano() }
	var changes []event
	err = readEvents(r.path, func(e event) {
		switch {
		case e.kind == forkEvent && e.pid == e.tid, e.kind == commEvent, e.kind == mmapEvent:
			changes = append(changes, e)
		// A loss is reported only when there is room again, which may be after the window.
		case e.kind == lostEvent && e.time >= from.UnixNano():
			c.lost += e.lost
		case e.kind == throttleEvent && inWindow(e):
			c.throttled++
		}
	})
	if err != nil {
		return c, err
	}
	c.history, c.tally = newHistory(changes, r.sightings), tally{map[place]uint32{}, map[owner]map[string]int64{}}
	err = readEvents(r.path, func(e event) {
		if e.kind != sampleEvent || !inWindow(e) {
			return
		}
		state, who := c.at(e.pid, e.time), owner{}
		if e.pid != 0 {
			// A process loses its ID shortly before it ends.
			who = owner{cmp.Or(state.name, "[unknown]"), workloads[state.process.podUID()]}
		}
		c.add(who, e.pid, state.code, e.stack)
	})
	return c, err
}

func (r recording) profile(node string, window Window, on machine) (record.NodeProfile, error) {
	from, until := lo.Latest(window.Start, r.from), lo.Earliest(window.End, r.until)
	if !from.Before(until) {
		return record.NodeProfile{}, fmt.Errorf("perf recorded from %s to %s by the node's clock, which misses the trial's window from %s",
			r.from.UTC().Format(time.TimeOnly), r.until.UTC().Format(time.TimeOnly), window.Start.UTC().Format(time.TimeOnly))
	}
	c, err := r.read(from, until, window.Workloads)
	if err != nil {
		return record.NodeProfile{}, err
	}
	kernelSymbols, mappers := on.kernelSymbols(), c.mappers()
	profile := record.NodeProfile{Name: node, CPUs: r.cpus, Seconds: until.Sub(from).Seconds(), Hertz: r.hertz}
	total := float64(r.cpus) * profile.Seconds
	lostShare := float64(c.lost) / (total * float64(r.hertz))
	switch {
	case lostShare > mostLost:
		return record.NodeProfile{}, fmt.Errorf("perf fell behind and lost %d events, too many for its shares to be trusted", c.lost)
	case len(c.counts) == 0:
		return record.NodeProfile{}, errors.New("perf took no sample in the trial's window")
	case len(kernelSymbols) == 0 && on.isNested:
		return record.NodeProfile{}, errors.New("the kernel hides its symbols (kernel.kptr_restrict is 2), and on a node that is " +
			"a container only they tell idle time from the machine's other work")
	}
	frames := c.frames(func(of source) symbols {
		switch {
		case of == kernel:
			return kernelSymbols
		case of.file == jit:
			return on.jitSymbols(of.pid)
		}
		return on.fileSymbols(of.file, mappers[of.file])
	})

	counts, stacks := map[record.CPUMode]int64{record.UserMode: 0, record.KernelMode: 0}, newStackSet()
	if len(kernelSymbols) > 0 {
		counts[record.SoftIRQMode] = 0
	}
	for who, byStack := range c.counts {
		for key, count := range byStack {
			stack := named(key, frames)
			mode, process := classify(who.process, stack, on.isNested)
			if counts[mode] += count; mode != record.ElsewhereMode {
				stacks.add(labels{who.workload, process, mode}, stack, count)
			}
		}
	}
	profile.CPUSeconds = cpuSeconds(counts, period(r.hertz), total)
	var foldedShare float64
	profile.Pprof, foldedShare, err = stacks.pprof(from, until, period(r.hertz), mostPprofBytes)

	warn := func(applies bool, format string, args ...any) {
		if applies {
			profile.Warnings = append(profile.Warnings, fmt.Sprintf(format, args...))
		}
	}
	asked := window.End.Sub(window.Start).Seconds()
	warn(profile.Seconds < 0.99*asked, "Only %.1f s of the window's %.1f s were recorded.", profile.Seconds, asked)
	warn(c.lost > 0, "perf lost %d events, so up to %.2f%% of the CPU time is wrongly counted as idle.", c.lost, 100*lostShare)
	warn(c.throttled > 0, "The kernel throttled sampling %d times, and the time that it skipped is counted as idle.", c.throttled)
	warn(len(kernelSymbols) == 0, "The kernel hides its symbols, as it does when kernel.kptr_restrict is 2. Its frames have no names, "+
		"and softirq time is counted as kernel or idle time.")
	warn(foldedShare > 0, "To keep the file small, the rarest stacks, with %.1f%% of the samples, are folded under %s.", 100*foldedShare, rareStacks.function)
	return profile, err
}

// cpuSeconds takes idle time as the remainder, since some kernels don't sample a CPU that sleeps.
func cpuSeconds(counts map[record.CPUMode]int64, each time.Duration, total float64) map[record.CPUMode]float64 {
	delete(counts, record.IdleMode)
	busy := float64(lo.Sum(lo.Values(counts))) * each.Seconds()
	// A window can hold one more sample of each CPU than its length suggests.
	scale := total / max(total, busy)
	seconds := lo.MapValues(counts, func(count int64, _ record.CPUMode) float64 { return float64(count) * each.Seconds() * scale })
	seconds[record.IdleMode] = max(0, total-busy)
	return seconds
}
