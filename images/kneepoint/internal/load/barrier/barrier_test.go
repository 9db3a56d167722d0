package barrier

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T) string {
	mux := http.NewServeMux()
	mux.Handle("/gate/", NewHandler())
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/gate"
}

func TestOpensOnlyWhenEveryPodIsThere(t *testing.T) {
	address := serve(t)
	for range 2 { // a repeated trial meets afresh
		released := make(chan error, 3)
		wait := func(part int) {
			released <- Wait(t.Context(), address, Ticket{Trial: 1, Part: part, Pods: 3}, time.Minute)
		}
		go wait(0)
		go wait(2)
		select {
		case err := <-released:
			t.Fatalf("a pod was released early: %v", err)
		case <-time.After(200 * time.Millisecond):
		}
		go wait(1)
		for range 3 {
			if err := <-released; err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestNamesThePodThatNeverCame(t *testing.T) {
	address := serve(t)
	// Pod 0 has left by the time pod 1 comes, so the barrier must not open for it.
	for part, missing := range []string{"[1]", "[0]"} {
		err := Wait(t.Context(), address, Ticket{Trial: 1, Part: part, Pods: 2}, 50*time.Millisecond)
		if err == nil || !strings.Contains(err.Error(), missing) {
			t.Errorf("pod %d got %v", part, err)
		}
	}
}

func TestErrors(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for says, err := range map[string]error{
		"400":                   Wait(t.Context(), serve(t), Ticket{Part: 2, Pods: 2}, time.Minute),
		"cannot reach the star": Wait(t.Context(), closed.URL, Ticket{Pods: 2}, 50*time.Millisecond),
		"context cancel":        Wait(cancelled, serve(t), Ticket{Pods: 2}, time.Minute),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
