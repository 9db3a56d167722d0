package traces

import (
	"cmp"
	"slices"
	"time"
)

const (
	// rounding covers upstream's times, which are cut to microseconds.
	rounding = 5 * time.Microsecond
	// lateClose is how long after its parent a span may be closed and still have been waited for.
	lateClose = 200 * time.Microsecond
)

// Path is one request's critical path: the chain of work that its reply waited for.
type Path struct {
	Request string
	Start   time.Time
	// Parts has one entry a service, and their own times sum to the request's duration.
	Parts []Part
	// Calls are all that the request made, on the critical path or off it.
	Calls []Call
}

// Part is one service's time on a path. Queued is included in Own.
type Part struct {
	Service     string
	Own, Queued time.Duration
}

// Call is from a service to a service or a store.
type Call struct{ From, To string }

// CriticalPath analyses the spans of one trace, in any order, whose request came in at frontEnd. An error means that the trace is partial.
func CriticalPath(frontEnd string, spans []Span) (Path, error) {
	root, err := buildTree(frontEnd, spans)
	if err != nil {
		return Path{}, err
	}
	root.correctSkew(0)
	path := Path{Request: requestName(root.Name), Start: time.Unix(0, int64(root.Start))}
	path.walk(root, root.Start, root.End)
	path.noteCalls(root)
	return path, nil
}

// walk shares out a span's time from its end backwards, each time following the child that ended last.
//
// The wait before a remote span is the callee's queue. The wait after it is the caller's: the reply has been
// sent, and the caller has yet to get a CPU and read it.
func (p *Path) walk(n *node, from, to time.Duration) {
	slices.SortFunc(n.children, func(a, b *node) int {
		return cmp.Or(cmp.Compare(b.End, a.End), cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID))
	})
	cursor := to
	var next *node
	awaited := n.awaitedAt(to)
	spend := func(since time.Duration) {
		if following := cmp.Or(next, awaited); following != nil && n.remote(following) {
			p.add(following.Service, cursor-since, cursor-since)
		} else {
			p.add(n.owner(), cursor-since, 0)
		}
	}
	for _, child := range n.children {
		start, end := max(child.Start, from), min(child.End, cursor)
		parallel := next != nil && child.End > cursor+rounding
		if start >= end || parallel || !n.waitedFor(child) {
			continue
		}
		spend(end)
		p.walk(child, start, end)
		cursor, next = start, child
	}
	if n.unreached() {
		p.add(n.Peer, cursor-from, cursor-from)
		return
	}
	spend(from)
}

// waitedFor is false for work that was left running in the background.
func (n *node) waitedFor(child *node) bool {
	return child.End <= n.End+lateClose || n.Failed || n.Kind == Client
}

// awaitedAt returns the first child that had yet to start when a caller gave up, or nil. An overloaded service may
// take up a call long after its timeout.
func (n *node) awaitedAt(gaveUp time.Duration) (first *node) {
	for _, child := range n.children {
		if child.Start >= gaveUp && n.waitedFor(child) && (first == nil || child.Start < first.Start) {
			first = child
		}
	}
	return first
}

// unreached reports a call that failed before its peer started on it.
func (n *node) unreached() bool { return n.callsOut() && !n.answered() }

func (n *node) owner() string {
	if n.Store && n.Peer != "" {
		return n.Peer
	}
	return n.Service
}

func (p *Path) add(service string, own, queued time.Duration) {
	if own <= 0 {
		return
	}
	i := slices.IndexFunc(p.Parts, func(part Part) bool { return part.Service == service })
	if i < 0 {
		i, p.Parts = len(p.Parts), append(p.Parts, Part{Service: service})
	}
	p.Parts[i].Own += own
	p.Parts[i].Queued += queued
}

func (p *Path) noteCalls(n *node) {
	note := func(callee string) {
		if call := (Call{n.Service, callee}); callee != "" && callee != n.Service && !slices.Contains(p.Calls, call) {
			p.Calls = append(p.Calls, call)
		}
	}
	note(n.Peer)
	for _, child := range n.children {
		note(child.Service)
		p.noteCalls(child)
	}
}
