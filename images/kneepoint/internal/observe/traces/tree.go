package traces

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type node struct {
	Span
	children []*node
}

// remote reports whether a child ran in another service, and so perhaps by another clock.
func (n *node) remote(child *node) bool { return child.Service != n.Service }

func (n *node) answered() bool { return slices.ContainsFunc(n.children, n.remote) }

// buildTree links one trace's spans, or says how the trace is partial.
func buildTree(frontEnd string, spans []Span) (*node, error) {
	frontEnd = Span{Service: frontEnd}.normalised().Service
	nodes := make([]node, 0, len(spans))
	byID := make(map[string]*node, len(spans))
	for _, span := range spans {
		span = span.normalised()
		switch earlier, seen := byID[span.ID]; {
		case span.Start <= 0 || span.End < span.Start:
			return nil, fmt.Errorf("%s has no valid times", span.Name)
		case !seen:
			nodes = append(nodes, node{Span: span})
			byID[span.ID] = &nodes[len(nodes)-1]
		case earlier.Span != span: // An exporter that retries sends exact copies.
			return nil, fmt.Errorf("two different spans have the id %s", span.ID)
		}
	}

	var root *node
	for i := range nodes {
		n := &nodes[i]
		switch parent, found := byID[n.Parent]; {
		case found:
			parent.children = append(parent.children, n)
		// A proxy that reports elsewhere may have begun the trace, so a route's span can name an absent parent.
		case root == nil && n.Service == frontEnd && (n.Parent == "" || strings.HasPrefix(n.Name, "/")):
			root = n
		default:
			return nil, fmt.Errorf("the parent of %s is missing", n.Name)
		}
	}
	if root == nil || root.size() < len(nodes) {
		return nil, errors.New("some spans don't descend from a request")
	}
	for i := range nodes {
		// A call that failed may never have reached its peer.
		if n := &nodes[i]; n.callsOut() && !n.answered() && (!n.Failed || n.Peer == "") {
			return nil, fmt.Errorf("the span that answered %s is missing", n.Name)
		}
	}
	return root, nil
}

// size ends even if the trace has a cycle: each span has one parent, so no cycle can be reached from the root.
func (n *node) size() int {
	size := 1
	for _, child := range n.children {
		size += child.size()
	}
	return size
}
