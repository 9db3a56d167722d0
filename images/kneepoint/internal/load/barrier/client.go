package barrier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Ticket identifies one pod of one trial.
type Ticket struct {
	Trial int
	// Part runs from 0 to Pods-1.
	Part int
	Pods int
}

var errRefused = errors.New("the start barrier refused this pod")

// Wait returns when every pod of the trial is at the barrier, which is mounted at
// address. It keeps trying a barrier that it cannot reach until patience runs out.
func Wait(ctx context.Context, address string, ticket Ticket, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	// The barrier itself gives up first, so that it can say who is missing.
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(5*time.Second))
	defer cancel()
	var reply answer
	var err error
	_ = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		reply, err = ask(ctx, address, ticket, time.Until(deadline))
		return err == nil || errors.Is(err, errRefused) || time.Now().After(deadline), nil
	})
	switch {
	case err != nil && !errors.Is(err, errRefused):
		return fmt.Errorf("cannot reach the start barrier: %w", err)
	case err == nil && !reply.Open:
		return fmt.Errorf("load pods %v did not reach the start barrier within %s; see whether they could be scheduled", reply.Missing, patience)
	}
	return err
}

func ask(ctx context.Context, address string, ticket Ticket, patience time.Duration) (reply answer, err error) {
	response, err := newClient().R().SetContext(ctx).
		SetBody(arrival{ticket, patience}).Post(strings.TrimRight(address, "/") + "/")
	if err == nil && (response.StatusCode() != http.StatusOK || json.Unmarshal(response.Body(), &reply) != nil) {
		err = fmt.Errorf("%w: %s: %s", errRefused, response.Status(), response)
	}
	return reply, err
}

// newClient goes straight to the barrier, as the load does, whatever proxy the machine has.
func newClient() *resty.Client { return resty.New().RemoveProxy().SetResponseBodyLimit(1 << 14) }
