// Package outside is the load client for a machine that is no node. It takes the parts of trials that a run offers,
// and measures and saves each as a load pod does. What to run next is never its decision.
package outside

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

// Cluster is all that a client may do in the cluster.
type Cluster interface {
	Offers(ctx context.Context) ([]cluster.Offer, error)
	Hold(ctx context.Context, offer cluster.Offer, holder string) error
	ClientFolder(ctx context.Context, namespace string) ([]byte, error)
}

// Client serves the runs whose id, study or workflow matches Pattern.
type Client struct {
	Cluster Cluster
	// Save stores a record.Part, as JSON.
	Save    func(ctx context.Context, namespace string, trial, part int, content []byte) error
	Pattern string
	// Machine is the host name, and Holder tells this process from every other client.
	Machine, Holder string
	// Addresses take the place of the nodes' own, by their names. One under the empty name stands for any node.
	Addresses map[string]string
	// Version is this program's.
	Version string
	Log     io.Writer

	// said keeps a line that is true at every poll from being repeated.
	said map[string]bool
	// hasReached is set once the client has been ready for one trial, and so is set up rightly.
	hasReached bool
}

// lookEvery is a variable so that tests need not wait.
var lookEvery = 500 * time.Millisecond

// Serve sends one part after another until ctx ends, or until it is clear that this machine can't.
func (c *Client) Serve(ctx context.Context) error {
	if _, err := path.Match(c.Pattern, ""); err != nil {
		return fmt.Errorf("%q is neither a run's id nor a pattern such as nightly-*", c.Pattern)
	}
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		c.sayOnce("Waiting for a trial of %s", c.Pattern)
		offer, taken, err := c.take(ctx)
		switch {
		case ctx.Err() != nil:
		case apierrors.IsUnauthorized(err):
			return fmt.Errorf("the cluster refuses the kubeconfig, whose token may have expired: make another with `kneepoint client kubeconfig`: %w", err)
		case err != nil && (isFirst || apierrors.IsForbidden(err)):
			return fmt.Errorf("asking the cluster for trials: %w", err)
		case err != nil:
			c.sayOnce("Warning: %v", err)
		case taken:
			if err := c.carryOut(ctx, offer); err != nil {
				return err
			}
			clear(c.said)
		}
		_ = poll.Sleep(ctx, lookEvery)
	}
	return nil
}

// take prefers a trial that other clients have begun to take, so that they don't wait for each other at different trials.
func (c *Client) take(ctx context.Context) (offer cluster.Offer, taken bool, err error) {
	offers, err := c.Cluster.Offers(ctx)
	free := lo.Filter(offers, func(offer cluster.Offer, _ int) bool { return offer.Holder() == "" && c.serves(offer.Order) })
	takers := func(offer cluster.Offer) int {
		return lo.CountBy(offers, func(other cluster.Offer) bool { return other.SameTrial(offer.Order) && other.Holder() != "" })
	}
	if len(free) == 0 {
		return offer, false, err
	}
	offer = slices.MaxFunc(free, func(a, b cluster.Offer) int { return cmp.Compare(takers(a), takers(b)) })
	if err = c.Cluster.Hold(ctx, offer, c.Holder); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return offer, false, nil
	}
	return offer, err == nil, err
}

func (c *Client) serves(order cluster.Order) bool {
	served := lo.SomeBy(lo.Compact([]string{order.Run, order.Study, order.Workflow}), func(name string) bool {
		matches, _ := path.Match(c.Pattern, name)
		return matches
	})
	if !served {
		c.sayOnce("Run %s needs a client too, and is not %s", order.Run, c.Pattern)
	}
	return served
}

func (c *Client) sayOnce(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !c.said[line] {
		c.said = lo.Assign(c.said, map[string]bool{line: true})
		_, _ = fmt.Fprintln(c.Log, line)
	}
}
