package seed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 16 << 20
	firstPause     = 50 * time.Millisecond
	longestPause   = 2 * time.Second
)

// client speaks to the front end over a bounded pool of kept-alive connections.
type client struct {
	baseURL string
	http    *http.Client
}

func newClient(c Config) client {
	return client{
		baseURL: strings.TrimRight(c.BaseURL, "/"),
		http: &http.Client{
			Timeout: requestTimeout,
			Transport: &http.Transport{
				DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
				MaxConnsPerHost:     c.Concurrency,
				MaxIdleConnsPerHost: c.Concurrency,
			},
			// A login answers with its cookie and a redirect to a browser page.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

type reply struct {
	status  int
	body    []byte
	cookies []*http.Cookie
}

// statusError is a reply with another status than was expected.
type statusError struct {
	request string
	reply
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %.200q", e.request, e.status, strings.TrimSpace(string(e.body)))
}

func (c client) get(ctx context.Context, path string, cookies ...*http.Cookie) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.baseURL+path, http.NoBody)
	if err != nil {
		return reply{}, err
	}
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	return c.do(request, http.StatusOK)
}

func (c client) post(ctx context.Context, path string, form url.Values, wantStatus int) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.baseURL+path, strings.NewReader(form.Encode()))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return c.do(request, wantStatus)
}

// write posts a form to a wrk2-api route, all of which answer with a text that starts with "Success".
func (c client) write(ctx context.Context, path string, form url.Values) error {
	r, err := c.post(ctx, path, form, http.StatusOK)
	if err == nil && !strings.HasPrefix(string(r.body), "Success") {
		return &statusError{"POST " + path, r}
	}
	return err
}

func (c client) do(request *http.Request, wantStatus int) (reply, error) {
	name := request.Method + " " + request.URL.RequestURI()
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return reply{}, fmt.Errorf("%s: reading the reply: %w", name, err)
	}
	r := reply{response.StatusCode, body, response.Cookies()}
	if r.status != wantStatus {
		return r, &statusError{name, r}
	}
	return r, nil
}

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

func hasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && failure.status == status
}

// persist calls try until it succeeds, fails in a way that may not be repeated, or has been
// failing for longer than patience. It returns the number of repeats and the last failure.
func persist(ctx context.Context, patience time.Duration, repeatable func(error) bool, try func() error) (int, error) {
	err := try()
	giveUp := time.Now().Add(patience)
	repeats := 0
	for pause := firstPause; err != nil && repeatable(err) && time.Now().Before(giveUp); pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return repeats, err
		case <-time.After(pause):
		}
		repeats++
		if next := try(); next == nil || ctx.Err() == nil {
			err = next
		}
	}
	return repeats, err
}
