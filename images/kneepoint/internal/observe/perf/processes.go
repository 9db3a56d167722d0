package perf

import (
	"cmp"
	"slices"
)

// process is one use of a process ID, from its fork.
type process struct {
	parent *process
	pod    string
}

// podUID is the process's pod, or that of its nearest ancestor that was seen in one.
func (p *process) podUID() string {
	for ; p != nil; p = p.parent {
		if p.pod != "" {
			return p.pod
		}
	}
	return ""
}

// state is a process's name and code, from some time until its next state.
type state struct {
	since   int64
	process *process
	name    string
	code    *mappings
}

// mappings is a list, newest first, whose tail a child shares with its parent.
type mappings struct {
	mapping
	older *mappings
}

func (m *mappings) find(address uint64) *mapping {
	for ; m != nil; m = m.older {
		if m.start <= address && address < m.end {
			return &m.mapping
		}
	}
	return nil
}

// has tells whether a mapping would change nothing. A JIT repeats one each time that it makes a range executable again.
func (m *mappings) has(added mapping) bool {
	for ; m != nil; m = m.older {
		if m.start < added.end && added.start < m.end {
			return m.mapping == added
		}
	}
	return false
}

// history is what each process ID stood for over time.
type history map[int32][]state

// newHistory takes the forks, names and mappings. Those of the processes that were there before perf have the time 0.
func newHistory(events []event, sightings []sighting) history {
	h := history{}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
	for _, e := range events {
		next := h.at(e.pid, e.time)
		switch {
		case e.pid <= 0 || e.kind != mmapEvent && e.pid != e.tid || e.kind == mmapEvent && next.code.has(e.mapped):
			continue
		case e.kind == forkEvent && e.time == 0:
			// This parent may only have adopted the process, whose own name and mappings follow.
		case e.kind == forkEvent:
			next = h.at(e.parent, e.time)
			next.process = &process{parent: next.process}
		case e.kind == commEvent:
			if next.name = e.name; e.isExec {
				next.code = nil
			}
		case e.kind == mmapEvent:
			next.code = &mappings{e.mapped, next.code}
		}
		next.since, next.process = e.time, cmp.Or(next.process, &process{})
		h[e.pid] = append(h[e.pid], next)
	}
	for _, seen := range sightings {
		if p := h.at(seen.PID, seen.Time).process; p != nil {
			p.pod = seen.Pod
		}
	}
	return h
}

func (h history) at(pid int32, time int64) state {
	states := h[pid]
	after, _ := slices.BinarySearchFunc(states, time, func(s state, time int64) int { return cmp.Or(cmp.Compare(s.since, time), -1) })
	if after == 0 {
		return state{}
	}
	return states[after-1]
}

// mapper is a process that has a file at an address.
type mapper struct {
	pid   int32
	start uint64
}

// mappers gives the processes that had each file mapped when they were last heard of.
func (h history) mappers() map[fileID][]mapper {
	found := map[fileID][]mapper{}
	for pid, states := range h {
		for m := states[len(states)-1].code; m != nil; m = m.older {
			found[m.file] = append(found[m.file], mapper{pid, m.start})
		}
	}
	return found
}
