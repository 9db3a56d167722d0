package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load/outside"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// clientWatch is a variable so that tests need not wait.
var clientWatch = 500 * time.Millisecond

// AwaitClients takes the place of the load pods with load-from=outside. It offers each part of a trial, and waits until
// all are saved. It fails if no client comes. One that goes away only makes the trial invalid, as a lost pod does.
func (s Steps) AwaitClients(ctx context.Context, lane record.Result) error {
	turn, namespace := lo.FirstOrEmpty(lane.Round.Turns), lane.Plan.Deployment.Namespace
	if s.request.Try {
		turn, lane.Plan.Load.Pods = record.Turn{Rate: 1, DurationS: 1}, 1
	}
	orders, err := s.ordersFor(ctx, lane, turn)
	// A pod that was lost has left its trial on offer, and that load must not fall on this one.
	if err = errors.Join(err, s.Clients.WithdrawOffers(ctx, namespace)); err != nil {
		return err
	}
	defer func() {
		withdrawing, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.SaveLimit)
		defer cancel()
		if err := s.Clients.WithdrawOffers(withdrawing, namespace); err != nil {
			s.say("Warning: the trial is still on offer: %v", err)
		}
	}()
	for _, order := range orders {
		if err := s.Clients.MakeOffer(ctx, order, lane.WorkflowUID); err != nil {
			return err
		}
	}
	s.say("Trial %d needs %d client(s): %s", turn.Trial, len(orders), clientCommand(lane))

	watch := clientsOfTrial{lane: lane, order: orders[0], beats: map[int]heartbeat{}, since: time.Now()}
	for lastRead := time.Now(); ; {
		offers, offersErr := s.Clients.Offers(ctx)
		parts, partsErr := s.Runs.In(namespace).Parts(ctx, turn.Trial)
		switch unread := errors.Join(offersErr, partsErr); {
		case unread != nil && (time.Since(lastRead) > spec.Seconds(lane.Plan.ClientTimeoutS) || s.checkNamespace(ctx, lane) != nil):
			return unread
		case unread != nil:
			// While the API server is away, no client can show that it is there.
			clear(watch.beats)
		case len(parts) >= len(orders):
			return nil
		default:
			if problem := watch.problem(offers, parts); problem != "" {
				return s.callOff(ctx, orders, problem)
			}
			if err := watch.checkTaken(); err != nil {
				return err
			}
			lastRead = time.Now()
		}
		if err := poll.Sleep(ctx, clientWatch); err != nil {
			return err
		}
	}
}

func clientCommand(run record.Result) string {
	return "kneepoint client " + cluster.ClaimOf(run).Run
}

// callOff gives every part that isn't saved yet the reason why it never will be.
func (s Steps) callOff(ctx context.Context, orders []cluster.Order, problem string) (failure error) {
	s.say("The trial is called off: %s", problem)
	for _, order := range orders {
		content, err := json.Marshal(record.Part{Index: order.Part, Problems: []string{problem}})
		failure = errors.Join(failure, err, s.Runs.In(order.Namespace).SavePart(ctx, order.Trial, order.Part, content))
	}
	return failure
}

// clientsOfTrial follows a trial's clients by this pod's clock alone.
type clientsOfTrial struct {
	lane  record.Result
	order cluster.Order
	since time.Time
	// beats are by part, and taken counts the parts that have a client.
	beats map[int]heartbeat
	taken int
}

type heartbeat struct {
	mark string
	seen time.Time
}

// problem says why the parts that are missing aren't worth waiting for, if so.
func (c *clientsOfTrial) problem(offers []cluster.Offer, saved []record.Part) string {
	held := lo.Filter(offers, func(offer cluster.Offer, _ int) bool { return offer.SameTrial(c.order) && offer.Holder() != "" })
	c.taken = len(held)
	for _, offer := range held {
		i := slices.IndexFunc(saved, func(part record.Part) bool { return part.Index == offer.Part })
		switch beat := c.beats[offer.Part]; {
		case i >= 0 && saved[i].Start.IsZero() && len(saved[i].Problems) > 0:
			return "another client could not start"
		case i >= 0:
		case beat.mark != offer.Heartbeat():
			c.beats[offer.Part] = heartbeat{offer.Heartbeat(), time.Now()}
		case time.Since(beat.seen) > outside.Silence:
			return fmt.Sprintf("the client %s went away in mid-trial: it was silent for %s", offer.Holder(), outside.Silence)
		}
	}
	return ""
}

// checkTaken fails once the clients have had their time to come.
func (c *clientsOfTrial) checkTaken() error {
	patience, wanted := spec.Seconds(c.lane.Plan.ClientTimeoutS), c.order.Load.Pods
	if c.taken == wanted || time.Since(c.since) <= patience {
		return nil
	}
	failure := fmt.Errorf("only %d of %d outside client(s) took trial %d within %s; each runs `%s`", c.taken, wanted, c.order.Trial, patience, clientCommand(c.lane))
	if last := lo.LastOrEmpty(c.lane.SinceResumption()); last.SetAside() {
		return fmt.Errorf("%w; in trial %d, %s", failure, last.Number, strings.Join(last.Reasons, "; "))
	}
	return failure
}
