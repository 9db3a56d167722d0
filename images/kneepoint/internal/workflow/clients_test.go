package workflow

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/load/outside"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// exposed is a deployed run with load-from=outside, on a cluster whose every node it measures.
func exposed(t *testing.T, assignments ...string) *argo {
	silence, watch := outside.Silence, clientWatch
	outside.Silence, clientWatch = 50*time.Millisecond, time.Millisecond
	t.Cleanup(func() { outside.Silence, clientWatch = silence, watch })
	a := newArgo(t, "a", "b")
	must(t, a.submit(params.Benchmark, "out", append(assignments, "load-from=outside", "nodes=2")...))
	a.takeTurn(saved(t, a.Steps, "out"), next{Deploy: true})
	for i, name := range []string{spec.OutsideTarget, spec.OutsideBarrier} {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}}
		service.Spec.Ports = []corev1.ServicePort{{Port: 8080, NodePort: 30001 + int32(i)}}
		_, err := clusterOf(a.Steps).Client.CoreV1().Services("kp-out").Create(t.Context(), service, metav1.CreateOptions{})
		must(t, err)
	}
	return a
}

// awaitClients runs the step, while clients take the offers and do with each what is given.
func (a *argo) awaitClients(clients int, carryOut func(cluster.Offer)) error {
	ctx, cancel := context.WithCancel(a.t.Context())
	ended := make(chan struct{})
	defer func() { cancel(); <-ended }()
	go func() {
		defer close(ended)
		for clients > 0 && poll.Sleep(ctx, time.Millisecond) == nil {
			offers, _ := a.Clients.Offers(ctx)
			if offer, isFree := lo.Find(offers, func(offer cluster.Offer) bool { return offer.Holder() == "" }); isFree {
				_ = clusterOf(a.Steps).Hold(ctx, offer, "bench-1")
				carryOut(offer)
				clients--
			}
		}
	}()
	return do(a.t, a.Steps, "await-clients", a.request)
}

func TestOutsideClientsLeaveEveryNodeToBeMeasuredAndTheirPartsAreJudged(t *testing.T) {
	a := exposed(t)
	run := saved(t, a.Steps, "out")
	outside.Silence = time.Minute
	stale := cluster.Order{Namespace: "kp-out", Trial: 7}
	must(t, a.Clients.MakeOffer(t.Context(), stale, "uid"))
	offers, _ := a.Clients.Offers(t.Context())
	must(t, clusterOf(a.Steps).Hold(t.Context(), offers[0], "bench-0"))
	must(t, a.awaitClients(1, func(offer cluster.Offer) {
		if open, _ := a.Clients.Offers(t.Context()); len(open) != 1 {
			t.Error("an earlier trial is still on offer")
		}
		if offer.Rate != 120 || offer.Ports != (cluster.NodePorts{Target: 30001, Barrier: 30002}) {
			t.Errorf("the order is %+v", offer.Order)
		}
		a.takeTurn(run, next{Trial: "1"})
	}))
	must(t, a.step("record"))
	offers, _ = a.Clients.Offers(t.Context())
	if run = saved(t, a.Steps, "out"); len(run.Nodes.Measured) != 2 || run.Trials[0].Verdict != record.Pass || len(offers) > 0 {
		t.Errorf("on %v the trial is %s, and %d offers are left", run.Nodes.Measured, run.Trials[0].Summary(), len(offers))
	}
}

func TestAClientThatGoesAwayCostsItsTrialAndThenEndsTheRunWithTheCause(t *testing.T) {
	a := exposed(t, "client-timeout=1s", "keep=true")
	must(t, a.awaitClients(1, func(cluster.Offer) {}))
	must(t, a.step("record"))
	if lost := saved(t, a.Steps, "out").Trials[0]; !lost.SetAside() || a.next.Rate != "120" {
		t.Fatalf("after %s comes %+v", lost.Summary(), a.next)
	}
	if a.awaitClients(0, nil) == nil {
		t.Error("the step succeeded with no client")
	}
	err := a.step("record")
	if err == nil {
		t.Fatal("the run goes on with no client")
	}
	requireContains(t, err.Error(), "only 0 of 1 outside client(s) took trial 2 within 1s", "kneepoint client out", "the client bench-1 went away in mid-trial")

	must(t, do(t, a.Steps, "finish", a.request))
	open, _ := clusterOf(a.Steps).Client.CoreV1().Services("kp-out").List(t.Context(), metav1.ListOptions{})
	if run := saved(t, a.Steps, "out"); run.Status != record.Incomplete || len(open.Items) > 0 {
		t.Errorf("the run is %s, and its kept namespace has the Services %v", run.Status, open.Items)
	}
}

func TestCleanupClosesAKeptRunThatEndedWithoutItsTearDown(t *testing.T) {
	a := exposed(t, "keep=true")
	must(t, a.Runs.Update(t.Context(), "out", func(run *record.Result) { run.Status = record.Incomplete }))
	deleteWorkflow(t, a.Steps, "out")
	must(t, a.Cleanup(t.Context(), CleanupOptions{}))
	if run := saved(t, a.Steps, "out"); a.isOpenToClients(t.Context(), run) || a.checkNamespace(t.Context(), run) != nil {
		t.Error("the namespace is still exposed, or has gone")
	}
}

func TestATrialInWhichAClientWasCutOffIsRepeatedOnce(t *testing.T) {
	a := exposed(t)
	for earlier, want := range map[record.Doubt]record.Verdict{"": record.Invalid, record.Outage: record.Fail} {
		trial := record.Trial{Outcome: record.Outcome{Verdict: record.Fail, Clients: []record.Client{{Name: "bench", CutOff: true}}}}
		run := saved(t, a.Steps, "out")
		if must(t, a.excuseDisruption(t.Context(), run, &trial, run.Pods, []record.Doubt{earlier})); trial.Verdict != want {
			t.Errorf("after the doubt %q, the trial is %s", earlier, trial.Summary())
		}
	}
}

func TestARunningServiceNeedsANodePortThatReachesAllItsPods(t *testing.T) {
	for want, fields := range map[string]corev1.ServiceSpec{
		"a node port of its own":      {Ports: []corev1.ServicePort{{Port: 80}}},
		"externalTrafficPolicy Local": {Ports: []corev1.ServicePort{{Port: 80, NodePort: 30080}}, ExternalTrafficPolicy: corev1.ServiceExternalTrafficPolicyLocal},
		"":                            {Ports: []corev1.ServicePort{{Port: 80, NodePort: 30080}}},
	} {
		s := newSteps(t, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "theirs"}, Spec: fields})
		own := &spec.Own{Target: spec.Service{Service: "shop", Port: 80, Namespace: "theirs"}}
		problems := s.checkExposed(t.Context(), spec.Plan{Outside: true, Deployment: spec.Deployment{Nodes: 2, Own: own}})
		if (len(problems) == 0) != (want == "") || (want != "" && !strings.Contains(problems[0].Error(), want)) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}
