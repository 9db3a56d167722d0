package app

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestAProbeIsAnsweredWhenTheServerStartsOrBeforeItTimesOut(t *testing.T) {
	server := thriftServer("idle", "", func(*wiring) endpoint { return nil })
	p, err := server.Open(func(string) string { return "" }, "test", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	synctest.Test(t, func(t *testing.T) {
		p.started = make(chan struct{}) // Time passes here only for channels that were made here.
		probe := func() (status int, took time.Duration) {
			began, reply := time.Now(), httptest.NewRecorder()
			p.statusRoutes().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/readyz", nil))
			return reply.Code, time.Since(began)
		}
		if status, took := probe(); status != http.StatusServiceUnavailable || took >= time.Second {
			t.Errorf("a starting server answered %d after %s", status, took)
		}
		time.AfterFunc(300*time.Millisecond, p.becomeReady)
		for _, wait := range []time.Duration{300 * time.Millisecond, 0} {
			if status, took := probe(); status != http.StatusOK || took != wait {
				t.Errorf("answered %d after %s, want 200 after %s", status, took, wait)
			}
		}
	})
}
