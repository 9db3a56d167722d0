package outside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// A round trip above this share of the SLA's limit is worth a warning.
const tolerableRoundTrip = 0.1

// carryOut measures and saves the part that the client has taken. It fails only if this machine has never been ready
// for a trial and isn't now, so that its user can mend that while the run waits.
func (c *Client) carryOut(ctx context.Context, offer cluster.Offer) (failure error) {
	order := offer.Order
	_, _ = fmt.Fprintf(c.Log, "Taking part %d of trial %d of run %s\n", order.Part, order.Trial, order.Run)
	h := &holding{Client: c, order: order, allTaken: make(chan struct{})}
	held, letGo := context.WithCancelCause(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { letGo(h.keep(held)) })
	part, unready := h.measure(held)
	cause := context.Cause(held)
	letGo(nil)
	keeping.Wait()

	switch {
	case unready == nil && len(part.Problems) == 0:
		cause = nil
	case errors.Is(cause, errWithdrawn):
		_, _ = fmt.Fprintf(c.Log, "Stopped, as %v\n", cause)
		return nil
	case cause != nil:
		part.Problems = []string{fmt.Sprintf("the client %s stopped in mid-trial: %v", c.Machine, cause)}
	case unready != nil:
		part.Problems = []string{fmt.Sprintf("the client %s can't send the load: %v", c.Machine, unready)}
		failure = lo.Ternary(c.hasReached, nil, unready)
	}
	_, _ = fmt.Fprintln(c.Log, load.Describe(order.Load, requestOf(order), part))

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.SaveLimit)
	defer cancel()
	content, err := json.Marshal(part)
	// The try of a user's requests is never repeated, so a fault of this client's leaves it to the next.
	if order.Trial == 0 && (failure != nil || cause != nil) {
		err = h.renewAs(saving, "")
	} else if err == nil {
		err = c.Save(saving, order.Namespace, order.Trial, order.Part, content)
	}
	if err != nil {
		_, _ = fmt.Fprintf(c.Log, "Warning: the run was not told how the trial went: %v\n", err)
	}
	return failure
}

func requestOf(order cluster.Order) load.Request {
	return load.Request{
		Trial: order.Trial, Stream: order.Stream, Part: order.Part, Rate: order.Rate,
		Duration: spec.Seconds(order.DurationS), Warmup: spec.Seconds(order.WarmupS),
	}
}

// measure fails if it never got as far as the generator.
func (h *holding) measure(ctx context.Context) (record.Part, error) {
	c, order := h.Client, h.order
	part, request := record.Part{Index: order.Part}, requestOf(order)
	if err := c.checkMachine(ctx, order); err != nil {
		return part, err
	}
	if order.Load.IsOwn() {
		app, err := c.fetchApp(ctx, order.Namespace)
		defer func() { _ = os.RemoveAll(app) }()
		if err != nil {
			return part, fmt.Errorf("fetching the application: %w", err)
		}
		request.App = app
	}
	// A warm-up that began any earlier would have gone cold by the start.
	select {
	case <-h.allTaken:
	case <-ctx.Done():
		return part, ctx.Err()
	}
	way, err := c.findWay(ctx, order)
	if err != nil {
		return part, err
	}
	c.hasReached, request.Progress = true, c.Log
	part = load.Run(ctx, way.load, request)
	way.client.CutOff = h.wasCutOffSince(part.Start)
	part.Client = &way.client
	// Usage, power and traces are read for this window, and are stamped by the cluster's clocks.
	for _, moment := range []*time.Time{&part.Start, &part.End} {
		if !moment.IsZero() {
			*moment = moment.Add(-way.skew)
		}
	}
	if trip, limit := way.client.RoundTripMS, order.Load.SLA.LatencyMS; trip > tolerableRoundTrip*limit {
		part.Warnings = append(part.Warnings, fmt.Sprintf("the round trip from the client %s takes %.3g ms of the SLA's %g, which lowers the knee", c.Machine, trip, limit))
	}
	return part, nil
}

// checkMachine looks for what a load pod has from its image and its Secrets.
func (c *Client) checkMachine(ctx context.Context, order cluster.Order) (err error) {
	// Another release could ignore a setting, or count in another way.
	if order.Version != c.Version {
		return fmt.Errorf("it has Kneepoint %s, and needs the cluster's %s", c.Version, order.Version)
	}
	if generator := order.Load.Generator; !load.HasGenerator(ctx, generator) {
		err = fmt.Errorf("it has no %s on its PATH%s", generator, lo.Ternary(generator == spec.WRK2, ", and plain wrk won't do", ""))
	}
	for n, wanted := range order.Secrets {
		if variable := folder.SecretVariable(n); strings.TrimSpace(os.Getenv(variable)) == "" {
			err = errors.Join(err, fmt.Errorf("it may not read Secrets, so it needs the key %s of %s in the variable %s", wanted.Key, wanted.Secret, variable))
		}
	}
	return err
}

// fetchApp returns a new folder that looks like a load pod's mounted ConfigMap.
func (c *Client) fetchApp(ctx context.Context, namespace string) (app string, err error) {
	packed, err := c.Cluster.ClientFolder(ctx, namespace)
	if err == nil {
		app, err = os.MkdirTemp("", "kneepoint-app-")
	}
	if err != nil {
		return "", err
	}
	return app, os.WriteFile(filepath.Join(app, folder.PackedKey), packed, 0o600)
}
