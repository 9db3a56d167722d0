package hook

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestCallRepeatsAllButPrepareAndPassesOnTheLog(t *testing.T) {
	for name, want := range map[Name]string{Form: "line\nline\nline\n", Prepare: "line\n"} {
		var calls atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if _, _ = fmt.Fprintln(w, `{"log": "line"}`); calls.Add(1) == 3 {
				_, _ = fmt.Fprintln(w, `{"done": true}`)
			}
		}))
		var log strings.Builder
		_, err := Call(t.Context(), server.URL, name, Request{}, &log)
		server.Close()
		if log.String() != want || (err != nil) != (name == Prepare) {
			t.Errorf("%s logged %q: %v", name, &log, err)
		}
	}
}

func TestCallNamesAServerThatIsNotThere(t *testing.T) {
	closed, other := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	defer other.Close()
	for address, want := range map[string]string{closed.URL: "connection refused", other.URL: "of status 404, is not a hook's"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := Call(ctx, address, Prepare, Request{}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
