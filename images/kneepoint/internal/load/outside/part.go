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
func (c *Client) carryOut(ctx context.Context, offer cluster.Offer) error {
	order := offer.Order
	_, _ = fmt.Fprintf(c.Log, "Taking part %d of trial %d of run %s\n", order.Part, order.Trial, order.Run)
	held, letGo := context.WithCancelCause(ctx)
	allTaken := make(chan struct{})
	var holding sync.WaitGroup
	holding.Go(func() { letGo(c.hold(held, order, sync.OnceFunc(func() { close(allTaken) }))) })
	defer holding.Wait()
	defer letGo(nil)

	part, unready := c.measure(held, order, allTaken)
	switch cause := context.Cause(held); {
	case unready == nil && len(part.Problems) == 0:
	case errors.Is(cause, errWithdrawn):
		_, _ = fmt.Fprintf(c.Log, "Stopped, as %v\n", cause)
		return nil
	case cause != nil:
		part.Problems, unready = []string{fmt.Sprintf("the client %s stopped in mid-trial: %v", c.Machine, cause)}, nil
	case unready != nil:
		part.Problems = []string{fmt.Sprintf("the client %s can't send the load: %v", c.Machine, unready)}
	}
	_, _ = fmt.Fprintln(c.Log, load.Describe(order.Load, requestOf(order), part))

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.SaveLimit)
	defer cancel()
	content, err := json.Marshal(part)
	if err == nil {
		err = c.Save(saving, order.Namespace, order.Trial, order.Part, content)
	}
	if err != nil {
		_, _ = fmt.Fprintf(c.Log, "Warning: the part was not saved, so the run will repeat the trial: %v\n", err)
	}
	if c.hasReached {
		return nil
	}
	return unready
}

func requestOf(order cluster.Order) load.Request {
	return load.Request{
		Trial: order.Trial, Stream: order.Stream, Part: order.Part, Rate: order.Rate,
		Duration: spec.Seconds(order.DurationS), Warmup: spec.Seconds(order.WarmupS),
	}
}

// measure fails if it never got as far as the generator.
func (c *Client) measure(ctx context.Context, order cluster.Order, allTaken <-chan struct{}) (record.Part, error) {
	part, request := record.Part{Index: order.Part}, requestOf(order)
	if err := checkMachine(order); err != nil {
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
	case <-allTaken:
	case <-ctx.Done():
		return part, ctx.Err()
	}
	way, err := c.findWay(ctx, order)
	if err != nil {
		return part, err
	}
	c.hasReached, request.Progress = true, c.Log
	part = load.Run(ctx, way.load, request)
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
func checkMachine(order cluster.Order) error {
	_, err := load.FindGenerator(order.Load.Generator)
	if err != nil {
		err = fmt.Errorf("it has no %s on its PATH", order.Load.Generator)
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
