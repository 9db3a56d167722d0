package keeper

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/internal/storeadmin"
)

func newHandler(t *testing.T, config storeadmin.Stores) http.Handler {
	return NewHandler(config, t.TempDir(), slog.New(slog.DiscardHandler))
}

func within(t *testing.T, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

var unresolvable = storeadmin.Stores{
	Memcached: []string{"cache:11211"},
	Resolver:  func(context.Context, string) ([]string, error) { return nil, errors.New("no such host") },
}

func TestTheKeepersReasonArrivesBeforeTheDeadline(t *testing.T) {
	t.Parallel()
	err := clientOf(t, newHandler(t, unresolvable))(within(t, 6*time.Second), hook.Form)
	if err == nil || !strings.Contains(err.Error(), "Memcached cache:11211: no such host") {
		t.Errorf("got %v", err)
	}
}

func clientOf(t *testing.T, handler http.Handler) func(context.Context, hook.Name) error {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return func(ctx context.Context, name hook.Name) error {
		_, err := hook.Call(ctx, server.URL, name, hook.Request{}, t.Output())
		return err
	}
}

func TestRoutes(t *testing.T) {
	handler := newHandler(t, storeadmin.Stores{})
	const synthetic = `"parameters": {"graph": "synthetic", "users": "9", "posts-per-user": "1", "seed-concurrency": "1", "seed": "1"}`
	for request, want := range map[string]string{
		"GET /readyz":             "ok",
		"GET /inspect":            "{}",
		"POST /form":              `"done":true`,
		"GET /restore":            "Method Not Allowed",
		"POST /form?timeout=soon": "invalid duration",
		"POST /restore":           `"no_snapshot":true`,
		"POST /prepare {" + synthetic + `, "data": {"graph": {"digest": "sha256:0"}}}`:                "graph: synthetic has changed since the run began",
		"POST /prepare {" + strings.Replace(synthetic, "synthetic", "x", 1) + `, "file": "1 2\n3 x"}`: "graph: edge list: line 2",
	} {
		words := append(strings.SplitN(request, " ", 3), "")
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(words[0], words[1], strings.NewReader(words[2])))
		if !strings.Contains(reply.Body.String(), want) {
			t.Errorf("%s answered %d %s, want %s", request, reply.Code, reply.Body, want)
		}
	}
}
