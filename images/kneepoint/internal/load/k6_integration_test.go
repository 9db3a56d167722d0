//go:build integration

package load

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/load/barrier"
	"kneepoint/images/kneepoint/internal/load/calibration"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// serveTrial answers the wrapper's own requests at once, and hands k6's to handler with their number.
func serveTrial(t *testing.T, handler func(w http.ResponseWriter, r *http.Request, n int64)) (string, *atomic.Int64) {
	received := new(atomic.Int64)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "k6") {
			handler(w, r, received.Add(1))
		}
	}), received
}

func serveCalibration(t *testing.T, capacity float64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = calibration.Serve(t.Context(), listener, capacity) }()
	return "http://" + listener.Addr().String()
}

// runK6 runs every pod of a trial. Like a search, it repeats a trial that a busy machine made invalid.
func runK6(t *testing.T, config spec.Load, request Request, received *atomic.Int64) (o record.Outcome) {
	t.Helper()
	if _, err := exec.LookPath("k6"); err != nil {
		t.Fatal("this test needs k6 on PATH")
	}
	for range 4 {
		if received != nil {
			received.Store(0)
		}
		parts := make([]record.Part, config.Pods)
		var pods sync.WaitGroup
		for request.Part = range parts {
			own := request
			pods.Go(func() { parts[own.Part] = Run(t.Context(), config, own) })
		}
		pods.Wait()
		if o = judge(config, request, parts...); o.Verdict != record.Invalid {
			break
		}
		t.Log(o.Summary())
	}
	return o
}

var threeSeconds = Request{Rate: 100, Duration: 3 * time.Second}

func answer(w http.ResponseWriter, _ *http.Request, _ int64) { _, _ = io.WriteString(w, "OK\n") }

func TestK6Healthy(t *testing.T) {
	t.Parallel()
	target, received := serveTrial(t, answer)
	config, request := configFor(spec.K6, target), threeSeconds
	config.Threads, request.Warmup = 2, time.Second
	o := runK6(t, config, request, received)
	expect(t, o, record.Pass, "")
	// The warm-up reaches the server and stays out of the counts.
	if o.Due < 200 || o.Due > 300 || received.Load() < o.Due+20 || received.Load() > 400 || o.End.Sub(o.Start) != request.Duration {
		t.Errorf("%d due in %s, and the server saw %d", o.Due, o.End.Sub(o.Start), received.Load())
	}
	if o.P99MS == nil || o.Generator.Version == "" || o.Generator.CPUCores == nil {
		t.Errorf("got %+v", o)
	}
}

func TestK6SlowServerInsideTheSLA(t *testing.T) {
	t.Parallel()
	target, _ := serveTrial(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		time.Sleep(time.Second)
		answer(w, r, n)
	})
	config := configFor(spec.K6, target)
	config.SLA.LatencyMS = 2500
	o := runK6(t, config, threeSeconds, nil)
	expect(t, o, record.Pass, "")
	// Of 300, 200 are answered in time, and a few more if k6's last report is late.
	if o.Due > 260 || o.P50MS == nil || *o.P50MS < 1000 {
		t.Errorf("requests in flight were not left out: %d due; %s", o.Due, o.Summary())
	}
}

func TestK6CountsTheTimeToConnect(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { answer(w, r, 0) }))
	server.Config.SetKeepAlivesEnabled(false)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		time.Sleep(400 * time.Millisecond)
		return nil, nil
	}}
	server.StartTLS()
	defer server.Close()
	trusted := filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", trusted)
	config := configFor(spec.K6, server.URL)
	config.SLA.LatencyMS = 300
	o := runK6(t, config, Request{Rate: 30, Duration: 2 * time.Second}, nil)
	expect(t, o, record.Fail, "late")
	if o.Late == 0 || o.Failed > 0 || o.P50MS == nil || *o.P50MS < 400 {
		t.Errorf("got %s", o.Summary())
	}
}

func TestK6Overloaded(t *testing.T) {
	t.Parallel()
	o := runK6(t, configFor(spec.K6, serveCalibration(t, 25)), threeSeconds, nil)
	expect(t, o, record.Fail, "late")
	if o.Aborted || o.AchievedRPS == nil || *o.AchievedRPS > 35 || o.Unserved < 100 {
		t.Errorf("got %s, %+v", o.Summary(), o.Counts)
	}
}

// The server answers 150 requests in flight in half the SLA, so none is late from when it was sent.
func TestK6OverloadedWithNoRoomInFlight(t *testing.T) {
	t.Parallel()
	config, request := configFor(spec.K6, serveCalibration(t, 300)), Request{Rate: 600, Duration: 3 * time.Second}
	scripts := t.TempDir()
	if err := os.CopyFS(scripts, load.Scripts); err != nil {
		t.Fatal(err)
	}
	generator := k6{job: job{Load: config, request: request, rate: request.Rate, scripts: scripts}, program: "k6", vus: 1, version: "1.2.3"}
	var o record.Outcome
	for range 4 {
		part := record.Part{Rate: request.Rate}
		book := newLedger(k6Schedule{rate: 600, durationMS: 3000, vus: 1, mostInFlight: 150}, config.SLA)
		if err := generator.offer(t.Context(), "trial", book, time.Now(), false, &part); err != nil {
			t.Fatal(err)
		}
		if o = judge(config, request, part); o.Verdict != record.Invalid {
			break
		}
	}
	expect(t, o, record.Fail, "waited in the load pod")
}

func TestK6Frozen(t *testing.T) {
	t.Parallel()
	target, received := serveTrial(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		if n > 100 {
			<-r.Context().Done()
		}
		answer(w, r, n)
	})
	o := runK6(t, configFor(spec.K6, target), threeSeconds, received)
	expect(t, o, record.Fail, "unanswered")
	if !o.Lost || o.Unanswered < 95 {
		t.Errorf("got %+v", o.Counts)
	}
}

func TestK6Errors(t *testing.T) {
	t.Parallel()
	target, _ := serveTrial(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		switch n % 20 {
		case 0:
			w.WriteHeader(http.StatusInternalServerError)
		case 10: // an empty 200
		default:
			answer(w, r, n)
		}
	})
	o := runK6(t, configFor(spec.K6, target), threeSeconds, nil)
	expect(t, o, record.Fail, "status 500")
	if o.Failed < o.Due/10-5 || o.Failed > 30 || o.Errors[record.WrongBody] == 0 || o.Errors[record.WrongBody]+o.Errors["status 500"] != o.Failed {
		t.Errorf("got %+v", o.Counts)
	}
}

func TestK6Refused(t *testing.T) {
	t.Parallel()
	// The port stays taken, by a connection and not a listener, so no other test can be given it.
	held, err := net.Dial("tcp", strings.TrimPrefix(serve(t, http.NotFound), "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = held.Close() }()
	o := runK6(t, configFor(spec.K6, "http://"+held.LocalAddr().String()), Request{Rate: 100, Duration: time.Second}, nil)
	expect(t, o, record.Fail, "connection refused")
	if o.Failed != o.Due || o.P99MS != nil {
		t.Errorf("got %s", o.Summary())
	}
}

func TestK6Aborts(t *testing.T) {
	t.Parallel()
	config := configFor(spec.K6, serveCalibration(t, 25))
	config.Abort = true
	o := runK6(t, config, Request{Rate: 100, Duration: 2 * time.Minute}, nil)
	expect(t, o, record.Fail, "")
	if !o.Aborted || o.Missed() <= 120 {
		t.Errorf("aborted %v with %+v, where 120 of the planned requests may be missed", o.Aborted, o.Counts)
	}
}

func TestK6TwoPodsThroughTheBarrier(t *testing.T) {
	t.Parallel()
	target, received := serveTrial(t, answer)
	config := configFor(spec.K6, target)
	config.Pods, config.GateURL = 2, serve(t, barrier.NewHandler().ServeHTTP)
	o := runK6(t, config, Request{Rate: 101, Duration: 3 * time.Second}, received)
	expect(t, o, record.Pass, "")
	if o.Due < 200 || o.Due > received.Load() || received.Load() > 303 {
		t.Errorf("%d due, and the server saw %d", o.Due, received.Load())
	}

	config.GateTimeoutS = 0.1
	expect(t, judge(config, threeSeconds, Run(t.Context(), config, threeSeconds)), record.Invalid, "load pods [1] did not reach the start barrier")
}

func TestK6Evicted(t *testing.T) {
	t.Parallel()
	ctx, evict := context.WithCancel(t.Context())
	defer evict()
	target, _ := serveTrial(t, func(http.ResponseWriter, *http.Request, int64) { evict() })
	config, request := configFor(spec.K6, target), Request{Rate: 100, Duration: time.Minute}
	expect(t, judge(config, request, Run(ctx, config, request)), record.Invalid, "evicted")
}

func TestK6ThatIsItselfTheLimit(t *testing.T) {
	target, _ := serveTrial(t, answer)
	config, request := configFor(spec.K6, target), Request{Rate: spec.MaxLoadRate, Duration: time.Second}
	config.Threads, config.SLA.LatencyMS = 1, 5000
	expect(t, judge(config, request, Run(t.Context(), config, request)), record.Invalid, "the generator")
}
