package seed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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
	http    *http.Client
	retries atomic.Int64
}

func newClient(config Config) *client {
	return &client{Config: config, http: &http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
			MaxConnsPerHost:     config.Concurrency,
			MaxIdleConnsPerHost: config.Concurrency,
		},
		// A login answers with its cookie and a redirect to a browser page.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type reply struct {
	request string
	status  int
	body    []byte
	cookies []*http.Cookie
}

// statusError is a reply other than was expected.
type statusError struct{ reply }

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %.200q", e.request, e.status, strings.TrimSpace(string(e.body)))
}

// send posts a form to a path, or gets the path if the form is nil.
func (c *client) send(ctx context.Context, path string, form url.Values, wantStatus int, cookies ...*http.Cookie) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.BaseURL, "/")+path, strings.NewReader(form.Encode()))
	if err != nil {
		return reply{}, err
	}
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	r := reply{request: request.Method + " " + path, status: response.StatusCode, cookies: response.Cookies()}
	r.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return r, fmt.Errorf("%s: reading the reply: %w", r.request, err)
	}
	if r.status != wantStatus {
		return r, &statusError{r}
	}
	return r, nil
}

// write posts a form to a wrk2-api route, all of which answer with a text that starts with "Success".
func (c *client) write(ctx context.Context, path string, form url.Values, repeatable func(error) bool) error {
	return c.persist(ctx, repeatable, func() error {
		r, err := c.send(ctx, path, form, http.StatusOK)
		if err == nil && !strings.HasPrefix(string(r.body), "Success") {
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
	if err := json.Unmarshal(r.body, &items); err != nil {
		return nil, fmt.Errorf("GET %s answered %.200q, which is not the list expected: %w", path, r.body, err)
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
	return !ok || failure.status >= http.StatusInternalServerError
}
