package outside

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes/fake"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load/barrier"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func TestMain(m *testing.M) {
	lookEvery, reachPatience, Silence = time.Millisecond, 300*time.Millisecond, 3*time.Second
	m.Run()
}

// run is a cluster with one trial on offer, whose clock is an hour behind this machine's.
type run struct {
	*cluster.Cluster
	order  cluster.Order
	parts  chan record.Part
	isAway atomic.Bool
}

func (r *run) Offers(ctx context.Context) ([]cluster.Offer, error) {
	if r.isAway.Load() {
		return nil, errors.New("connection refused")
	}
	return r.Cluster.Offers(ctx)
}

func portOf(t *testing.T, handler http.Handler) int {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

func newRun(t *testing.T) *run {
	clock := barrier.NewClock("kp-a", func() time.Time { return time.Now().Add(-time.Hour) })
	front := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "OK") })
	return &run{Cluster: &cluster.Cluster{Client: fake.NewClientset(), Home: "home"}, parts: make(chan record.Part, 1), order: cluster.Order{
		Run: "a", Workflow: "nightly-1", Namespace: "kp-a", Trial: 1, Rate: 100, DurationS: 2, Hosts: []string{"127.0.0.1"},
		Ports: cluster.NodePorts{Target: portOf(t, front), Barrier: portOf(t, clock)},
		Load:  spec.Load{Generator: spec.K6, Workload: "calibration", Pods: 1, SLA: spec.SLA{LatencyMS: 1000, Percentile: 99}},
	}}
}

// serve offers the order, and starts a client. Its error comes once it has ended.
func (r *run) serve(ctx context.Context, t *testing.T, pattern string) <-chan error {
	if err := r.MakeOffer(ctx, r.order, "uid"); err != nil {
		t.Fatal(err)
	}
	client := Client{Cluster: r, Pattern: pattern, Machine: "bench", Holder: "bench-1", Log: io.Discard}
	client.Save = func(_ context.Context, _ string, _, _ int, content []byte) error {
		var part record.Part
		err := json.Unmarshal(content, &part)
		r.parts <- part
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- client.Serve(ctx) }()
	return ended
}

// withIdleGenerator puts a k6 on the PATH that does nothing until it is ended, and returns a wait for its start.
func withIdleGenerator(t *testing.T) (awaitStart func()) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "k6"), []byte("#!/bin/sh\n: >\"$0.started\"\nexec /bin/sleep 60\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder)
	return func() {
		for _, err := os.Stat(filepath.Join(folder, "k6.started")); err != nil; _, err = os.Stat(filepath.Join(folder, "k6.started")) {
			time.Sleep(time.Millisecond)
		}
	}
}

func TestAClientThatCannotSendSaysWhyToTheRunAndToItsUser(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, spoil := range map[string]func(*cluster.Order){
		"it has no wrk2 on its PATH":                       func(o *cluster.Order) { o.Load.Generator = spec.WRK2 },
		"token of shop in the variable KNEEPOINT_SECRET_0": func(o *cluster.Order) { o.Secrets = []spec.SecretKey{{Secret: "shop", Key: "token"}} },
		"needs the cluster's 9.9":                          func(o *cluster.Order) { o.Version = "9.9" },
		"is not this run's start barrier":                  func(o *cluster.Order) { o.Namespace = "kp-another" },
		"the front end can't be reached":                   func(o *cluster.Order) { o.Ports.Target = closed.Listener.Addr().(*net.TCPAddr).Port },
	} {
		withIdleGenerator(t)
		r := newRun(t)
		spoil(&r.order)
		err := <-r.serve(t.Context(), t, "nightly-*")
		if part := <-r.parts; err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(part.Problems[0], want) {
			t.Errorf("got %v and %q, want %q", err, part.Problems, want)
		}
	}
}

func TestAClientStopsItsLoadWhenItIsInterruptedOrLosesTheCluster(t *testing.T) {
	for _, want := range []string{"interrupt", "lost touch with the cluster"} {
		awaitStart, r := withIdleGenerator(t), newRun(t)
		ctx, interrupt := context.WithCancelCause(t.Context())
		ended := r.serve(ctx, t, "a")
		if awaitStart(); want == "interrupt" {
			interrupt(errors.New(want))
		}
		r.isAway.Store(want != "interrupt")
		part := <-r.parts
		if interrupt(nil); <-ended != nil || !strings.Contains(part.Problems[0], "the client bench stopped in mid-trial") || !strings.Contains(part.Problems[0], want) {
			t.Errorf("got %q, want %q", part.Problems, want)
		}
	}
}

func TestAClientTakesOnlyItsOwnRunsAndJoinsATrialThatOthersHaveBegun(t *testing.T) {
	r := newRun(t)
	for _, order := range []cluster.Order{
		{Run: "theirs", Namespace: "kp-0"}, {Run: "a", Namespace: "kp-a"}, {Run: "a", Namespace: "kp-a-lane-2"}, {Run: "a", Namespace: "kp-a-lane-2", Part: 1},
	} {
		_ = r.MakeOffer(t.Context(), order, "uid")
	}
	offers, _ := r.Offers(t.Context())
	for _, offer := range offers {
		if offer.Part == 1 {
			_ = r.Hold(t.Context(), offer, "another")
		}
	}
	client, got := Client{Cluster: r, Pattern: "a", Holder: "bench-1", Log: io.Discard}, ""
	for offer, taken, _ := client.take(t.Context()); taken; offer, taken, _ = client.take(t.Context()) {
		got += offer.Namespace + " "
	}
	if got != "kp-a-lane-2 kp-a " {
		t.Errorf("it took %s", got)
	}
}

func TestAClientThatIsNotReadyLeavesTheTryToTheNext(t *testing.T) {
	r := newRun(t)
	r.order.Trial, r.order.Version = 0, "9.9"
	err := <-r.serve(t.Context(), t, "a")
	if offers, _ := r.Offers(t.Context()); err == nil || len(r.parts) > 0 || offers[0].Holder() != "" {
		t.Errorf("got %v, with %d parts saved, and the holder %q", err, len(r.parts), offers[0].Holder())
	}
}

func TestOneAddressIsRefusedWhereItWouldTakeSeveralLanesLoad(t *testing.T) {
	order := newRun(t).order
	order.Node, order.Hosts, order.HasNeighbours = "n1", nil, true
	for node, works := range map[string]bool{"": false, "n1": true} {
		client := Client{Addresses: map[string]string{node: "127.0.0.1"}}
		if _, err := client.findWay(t.Context(), order); (err == nil) != works {
			t.Errorf("an address for the node %q gives %v", node, err)
		}
	}
}

func TestAShortLossOfTheClusterIsRemembered(t *testing.T) {
	r, began := newRun(t), time.Now()
	r.isAway.Store(true)
	h := &holding{Client: &Client{Cluster: r}, order: r.order}
	ctx, stop := context.WithTimeout(t.Context(), time.Millisecond)
	defer stop()
	if err := h.keep(ctx); err != nil || !h.wasCutOffSince(began) || h.wasCutOffSince(time.Now().Add(time.Second)) {
		t.Errorf("got %v, and the last trouble at %d", err, h.lastTrouble.Load())
	}
}
