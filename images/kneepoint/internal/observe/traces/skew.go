package traces

import "time"

// correctSkew moves each remote span, with all below it, to where its caller's clock allows it to have run.
// Skew smaller than the gap between a call and its callee's span goes unnoticed, and cancels between light and heavy load.
func (n *node) correctSkew(shift time.Duration) {
	n.Start += shift
	n.End += shift
	for _, child := range n.children {
		childShift := shift
		if n.remote(child) {
			childShift += n.shiftToFit(child.Start+shift, child.End+shift)
		}
		child.correctSkew(childShift)
	}
}

// shiftToFit moves a span as little as it can. Centring it, as Jaeger does, would give half of a callee's queue to its caller.
func (n *node) shiftToFit(start, end time.Duration) time.Duration {
	slack := (n.End - n.Start) - (end - start)
	early, late := n.Start-start, end-n.End
	switch {
	case early <= 0 && (late <= 0 || n.Failed):
		// A caller that gave up leaves its callee running.
		return 0
	case slack < 0 && early <= 0 && start < n.End:
		// A callee can lose its CPU between replying and ending its span.
		return 0
	case slack < 0 || (early > 0 && early < slack):
		return early
	default:
		// With the clocks further apart than the slack, its place is unknown, and a queue is the likelier use of it.
		return -late
	}
}
