//go:build integration

package load

import (
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/load/calibration"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// BenchmarkRealWrk2 runs whole trials on loopback, with whichever fork is on the PATH as wrk2.
func BenchmarkRealWrk2(b *testing.B) {
	if _, err := exec.LookPath("wrk2"); err != nil {
		b.Fatal(err)
	}
	const s = time.Second
	for _, c := range []struct {
		name     string
		server   func(*testing.B) string
		rate     int
		duration time.Duration
		slaMS    float64
		verdict  record.Verdict
		// abortedWithin is the most that Run may take, or zero if no abort is needed.
		abortedWithin time.Duration
	}{
		{"hopeless", queueOf(200, 0, 0), 400, 120 * s, 2000, record.Fail, 40 * s},
		// The queue reaches the SLA 20 s, and 5 s, into the window.
		{"overloaded-10%-2s", queueOf(200, 0, 0), 220, 120 * s, 2000, record.Fail, 46 * s},
		{"overloaded-2%-100ms", queueOf(200, 0, 0), 204, 120 * s, 100, record.Fail, 26 * s},
		{"slow-tail", everyNth(20, func(http.ResponseWriter) { time.Sleep(150 * time.Millisecond) }), 200, 120 * s, 100, record.Fail, 46 * s},
		{"errors", everyNth(2, func(w http.ResponseWriter) { w.WriteHeader(500) }), 200, 120 * s, 2000, record.Fail, 40 * s},
		{"frozen-in-window", queueOf(1000, 15*s, 60*s), 200, 120 * s, 2000, record.Fail, 40 * s},
		{"frozen-from-lead-in", queueOf(1000, 2*s, 60*s), 200, 120 * s, 2000, record.Fail, 40 * s},
		{"lead-in-stall", queueOf(2000, 2*s, 10*s), 200, 20 * s, 200, record.Pass, 0},
		{"lead-in-stall-little-headroom", queueOf(220, s/4, 8*s), 200, 20 * s, 200, record.Pass, 0},
		{"lead-in-stall-overloaded", queueOf(190, s/4, 8*s), 200, 20 * s, 200, record.Fail, 30 * s},
		// From an empty queue, as with k6, the knee of these two is 220.
		{"below-k6s-knee", queueOf(200, 0, 0), 218, 20 * s, 2000, record.Pass, 0},
		{"above-k6s-knee", queueOf(200, 0, 0), 225, 20 * s, 2000, record.Fail, 0},
		{"whole-rate", startNginx, 10_000, 20 * s, 2000, record.Pass, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			config := ownConfig(spec.WRK2, spec.RequestList, c.server(b))
			config.Abort, config.SLA.LatencyMS = true, c.slaMS
			config.Requests = []spec.RequestType{{Name: "show", Weight: 1}}
			request := Request{Trial: 2, App: ownApp(b, "requests: [{name: show, path: /}]"), Rate: c.rate, Duration: c.duration}
			began := time.Now()
			part := Run(b.Context(), config, request)
			took, o := time.Since(began), judge(config, request, part)
			achieved := lo.FromPtr(o.AchievedRPS)
			b.ReportMetric(took.Seconds(), "s")
			b.ReportMetric(o.End.Sub(o.Start).Seconds(), "window-s")
			b.ReportMetric(achieved, "achieved/s")
			b.Logf("%s: %s %+v %q", part.Generator.Fork, o.Summary(), o.Counts, o.Warnings)
			switch {
			case o.Verdict != c.verdict:
				b.Errorf("the verdict should be %s", c.verdict)
			case c.abortedWithin > 0 && (!o.Aborted || took > c.abortedWithin):
				b.Errorf("it should be aborted within %s, and took %s", c.abortedWithin, took)
			case c.name == "whole-rate" && math.Abs(achieved/float64(c.rate)-1) > 0.002:
				b.Errorf("%.0f/s is more than 0.2%% from the rate", achieved)
			}
		})
	}
}

// queueOf serves a known capacity, but reads nothing between two times after its start.
func queueOf(capacity float64, from, until time.Duration) func(*testing.B) string {
	return func(b *testing.B) string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		began := time.Now()
		stalling := stallingListener{listener, func() {
			if time.Since(began) > from {
				time.Sleep(until - time.Since(began))
			}
		}}
		go func() { _ = calibration.Serve(b.Context(), stalling, capacity) }()
		return "http://" + listener.Addr().String()
	}
}

type stallingListener struct {
	net.Listener
	stall func()
}

func (l stallingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return stallingConn{connection, l.stall}, err
}

type stallingConn struct {
	net.Conn
	stall func()
}

func (c stallingConn) Read(into []byte) (int, error) {
	defer c.stall()
	return c.Conn.Read(into)
}

func everyNth(n int64, misbehave func(http.ResponseWriter)) func(*testing.B) string {
	return func(b *testing.B) string {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1)%n == 0 {
				misbehave(w)
			}
			_, _ = io.WriteString(w, "OK")
		}))
		b.Cleanup(server.Close)
		return server.URL
	}
}
