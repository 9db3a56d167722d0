package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/stores/inventory"
)

const (
	// DefaultTimeout limits a call whose context has no deadline.
	DefaultTimeout = 10 * time.Minute

	retryPause    = 200 * time.Millisecond
	maxReplyBytes = 1 << 20
	// The keeper is told to give up this long before the caller does, so that its reason arrives.
	replyMargin = 3 * time.Second
)

// A Service without a ready pod may drop packets, so a connection attempt is cut short and repeated.
var httpClient = &http.Client{Transport: &http.Transport{
	DialContext:       (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
	DisableKeepAlives: true,
}}

// Client calls the keeper at BaseURL, such as http://keeper.NAMESPACE.svc:8080.
// Every call is safe to repeat, and is repeated while the keeper can't be reached.
type Client struct{ BaseURL string }

// Form waits for the stores, creates their replica sets, shards and slots, and verifies them.
func (c Client) Form(ctx context.Context) error {
	return c.call(ctx, http.MethodPost, FormPath, &struct{}{})
}

// Retire tells the keeper that the stores' pods are about to be replaced. Until the next Form, AwaitClusters then waits,
// as a new service could otherwise find the old cluster still whole.
func (c Client) Retire(ctx context.Context) error {
	return c.call(ctx, http.MethodPost, RetirePath, &struct{}{})
}

// AwaitClusters waits until every Redis cluster is whole.
func (c Client) AwaitClusters(ctx context.Context) error {
	return c.call(ctx, http.MethodGet, ClustersPath, &struct{}{})
}

// Save replaces the snapshot with what the stores hold now.
func (c Client) Save(ctx context.Context) (Transfer, error) {
	var saved Transfer
	err := c.call(ctx, http.MethodPost, SavePath, &saved)
	return saved, err
}

// Restore returns formed stores to the snapshot. The error is ErrNoSnapshot if there is none.
func (c Client) Restore(ctx context.Context) (Transfer, error) {
	var restored Transfer
	err := c.call(ctx, http.MethodPost, RestorePath, &restored)
	return restored, err
}

// Inspect counts the documents on each shard, and the keys and reads of each Redis server.
func (c Client) Inspect(ctx context.Context) (inventory.Inventory, error) {
	var found inventory.Inventory
	err := c.call(ctx, http.MethodGet, InspectPath, &found)
	return found, err
}

func (c Client) call(ctx context.Context, method, path string, reply any) error {
	if !strings.HasPrefix(c.BaseURL, "http://") && !strings.HasPrefix(c.BaseURL, "https://") {
		return fmt.Errorf("the keeper's address %q must start with http://", c.BaseURL)
	}
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, DefaultTimeout)
		defer cancel()
	}
	var cause error
	for {
		request, err := c.newRequest(ctx, method, path)
		if err != nil {
			return err
		}
		status, body, err := send(request)
		if err == nil {
			return decode(path, status, body, reply)
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("no answer from the keeper at %s: %w", c.BaseURL, cause)
		case <-time.After(retryPause):
		}
	}
}

func (c Client) newRequest(ctx context.Context, method, path string) (*http.Request, error) {
	deadline, _ := ctx.Deadline()
	left := time.Until(deadline)
	timeout := max(left-min(replyMargin, left/4), time.Millisecond).Round(time.Millisecond)
	address := strings.TrimRight(c.BaseURL, "/") + path + "?" + TimeoutParameter + "=" + timeout.String()
	return http.NewRequestWithContext(ctx, method, address, http.NoBody)
}

func send(request *http.Request) (status int, body []byte, err error) {
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}

func decode(path string, status int, body []byte, reply any) error {
	if status == http.StatusOK && json.Unmarshal(body, reply) == nil {
		return nil
	}
	var failure Failure
	switch {
	case json.Unmarshal(body, &failure) != nil || failure.Error == "":
		return fmt.Errorf("the reply to %s is not a keeper's: status %d, %.200q", path, status, body)
	case failure.NoSnapshot:
		return ErrNoSnapshot
	default:
		return fmt.Errorf("keeper %s: %s", path[1:], failure.Error)
	}
}
