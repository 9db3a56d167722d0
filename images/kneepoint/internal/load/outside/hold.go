package outside

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

// Silence is how long a client may go without renewing its offer before the run takes it for gone.
// It is a variable so that tests need not wait.
var Silence = 30 * time.Second

var errWithdrawn = errors.New("the run has called the trial off")

// holding keeps an offer for the client that has taken it.
type holding struct {
	*Client
	order cluster.Order
	// allTaken is closed once every part of the trial has a client.
	allTaken  chan struct{}
	closeOnce sync.Once
	// lastTrouble is when a renewal last failed or was slow, in Unix nanoseconds.
	lastTrouble atomic.Int64
}

// keep renews the offer until ctx ends. It gives up well before the run does, so that its load can't reach into the next trial.
func (h *holding) keep(ctx context.Context) error {
	patience, slow := Silence*2/3, Silence/15
	for renewed := time.Now(); ; {
		began := time.Now()
		attempt, cancel := context.WithDeadline(ctx, renewed.Add(patience))
		// A renewal that hangs must count before it ends, as the trial may end first.
		alarm := time.AfterFunc(slow, h.noteTrouble)
		err := h.renewAs(attempt, h.Holder)
		if cancel(); !alarm.Stop() || err != nil {
			h.noteTrouble()
		}
		switch {
		case err == nil:
			renewed = began
		case errors.Is(err, errWithdrawn):
			return err
		case time.Since(renewed) >= patience:
			return fmt.Errorf("it lost touch with the cluster: %w", err)
		}
		if poll.Sleep(ctx, Silence/30) != nil {
			return nil
		}
	}
}

func (h *holding) noteTrouble() { h.lastTrouble.Store(time.Now().UnixNano()) }

func (h *holding) wasCutOffSince(start time.Time) bool {
	return !start.IsZero() && h.lastTrouble.Load() >= start.UnixNano()
}

// renewAs with no holder leaves the offer for another client.
func (h *holding) renewAs(ctx context.Context, holder string) error {
	offers, err := h.Cluster.Offers(ctx)
	if err != nil {
		return err
	}
	held := lo.Filter(offers, func(offer cluster.Offer, _ int) bool { return offer.SameTrial(h.order) && offer.Holder() != "" })
	own, isHeld := lo.Find(held, func(offer cluster.Offer) bool { return offer.Part == h.order.Part && offer.Holder() == h.Holder })
	if !isHeld {
		return errWithdrawn
	}
	if missing := h.order.Load.Pods - len(held); missing > 0 {
		h.sayOnce("Waiting for %d more client(s)", missing)
	} else {
		h.closeOnce.Do(func() { close(h.allTaken) })
	}
	return h.Cluster.Hold(ctx, own, holder)
}
