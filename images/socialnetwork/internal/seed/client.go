package seed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/wait"

	"kneepoint/images/socialnetwork/internal/retry"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 16 << 20
)

var pauses = wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Cap: 2 * time.Second, Steps: math.MaxInt}

// client speaks to the front end over a bounded pool of kept-alive connections.
type client struct {
	Config
	http    *resty.Client
	retries atomic.Int64
}

func newClient(config Config) *client {
	return &client{Config: config, http: resty.NewWithClient(&http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			MaxConnsPerHost:     config.Concurrency,
			MaxIdleConnsPerHost: config.Concurrency,
		},
		// A login answers with its cookie and a redirect to a browser page.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}).SetBaseURL(config.BaseURL).SetResponseBodyLimit(maxReplyBytes)}
}

// statusError is a reply other than was expected.
type statusError struct{ *resty.Response }

func (e *statusError) Error() string {
	return fmt.Sprintf("%s %s answered %d %.200q", e.Request.Method, e.Request.RawRequest.URL.RequestURI(), e.StatusCode(), e.String())
}

// send posts a form to a path, or gets the path if the form is nil.
func (c *client) send(ctx context.Context, path string, form url.Values, wantStatus int, cookies ...*http.Cookie) (*resty.Response, error) {
	r, err := c.http.R().SetContext(ctx).SetCookies(cookies).SetFormDataFromValues(form).Execute(lo.Ternary(form == nil, http.MethodGet, http.MethodPost), path)
	if err == nil && r.StatusCode() != wantStatus {
		err = &statusError{r}
	}
	return r, err
}

// write posts a form to a wrk2-api route, all of which answer with a text that starts with "Success".
func (c *client) write(ctx context.Context, path string, form url.Values, repeatable func(error) bool) error {
	return c.persist(ctx, repeatable, func() error {
		r, err := c.send(ctx, path, form, http.StatusOK)
		if err == nil && !strings.HasPrefix(r.String(), "Success") {
			return &statusError{r}
		}
		return err
	})
}

func getList[T any](ctx context.Context, c *client, path string, cookies ...*http.Cookie) ([]T, error) {
	r, err := c.send(ctx, path, nil, http.StatusOK, cookies...)
	if err != nil {
		return nil, err
	}
	var items list[T]
	if err := json.Unmarshal(r.Body(), &items); err != nil {
		return nil, fmt.Errorf("GET %s answered %.200q, which is not the list expected: %w", path, r.Body(), err)
	}
	return items, nil
}

// persist calls try until it succeeds, fails in a way that may not be repeated, or has been failing for longer than
// Patience. That time counts from the first failure, so that a request which timed out is repeated too.
func (c *client) persist(ctx context.Context, repeatable func(error) bool, try func() error) error {
	giveUp := sync.OnceValue(func() time.Time { return time.Now().Add(cmp.Or(c.Patience, defaultPatience)) })
	return retry.While(ctx, pauses, func(err error) bool {
		again := repeatable(err) && time.Until(giveUp()) > 0
		if again {
			c.retries.Add(1)
		}
		return again
	}, try)
}

func always(error) bool { return true }

// neverSent reports whether a request failed before any of it left, so that repeating it can't double it.
func neverSent(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// transient reports whether a failure lies with the server or the network, not with the request.
func transient(err error) bool {
	failure, ok := errors.AsType[*statusError](err)
	return !ok || failure.StatusCode() >= http.StatusInternalServerError
}
