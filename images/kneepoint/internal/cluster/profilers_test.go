package cluster_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/record"
)

// profiledCluster has the install. What becomes of a profiler's pod depends on its node's name.
func profiledCluster(t *testing.T) *cluster.Cluster {
	client := fake.NewSimpleClientset(&corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{Name: "profiler", Namespace: cluster.ProfilerNamespace}})
	c := &cluster.Cluster{Client: client}
	client.PrependReactor("create", "pods", func(action clienttesting.Action) (bool, runtime.Object, error) {
		made := action.(clienttesting.CreateAction).GetObject().(*corev1.Pod)
		switch made.Spec.NodeName {
		case "refused":
			return true, nil, apierrors.NewForbidden(corev1.Resource("pods"), made.Name, errors.New("no privileged pods"))
		case "unpulled":
			made.Status = pod(t, "", `{containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]}`).Status
		case "crashed":
			made.Status = pod(t, "", `{phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 1, message: perf failed}}}]}`).Status
		default:
			go func() {
				box := c.ProfilerMailbox(made.Name)
				order, _ := box.Order(t.Context())
				if window, err := box.AwaitWindow(t.Context()); err == nil && order.Nodes[0] != "silent" {
					_ = box.Answer(t.Context(), record.NodeProfile{Name: order.Nodes[0], Seconds: window.End.Sub(window.Start).Seconds()})
				}
			}()
		}
		return false, nil, nil
	})
	return c
}

func requireSentences(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}

func TestEachNodeGivesAProfileOrItsCauseHoweverOftenItIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := profiledCluster(t), time.Now()
		order := cluster.ProfileOrder{Run: "run", WorkflowUID: "uid", Nodes: []string{"refused", "good", "unpulled", "crashed", "silent"}}
		causes := []string{"no privileged pods", "ImagePullBackOff: no such tag", "perf failed"}
		for range 2 {
			requireSentences(t, c.StartProfilers(t.Context(), order), causes...)
		}
		if pods, _ := c.Pods(t.Context(), cluster.ProfilerNamespace, ""); len(pods) != 2 {
			t.Errorf("%d pods are left, and two are recording", len(pods))
		}
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			profiles, missing := c.CollectProfiles(ctx, "run", append(order.Nodes, "other"), start, start.Add(7*time.Second), nil)
			cancel()
			requireSentences(t, missing, append(causes, "did not answer in time", "no profiler was started")...)
			if len(profiles) != 1 || profiles[0].Name != "good" || profiles[0].Seconds != 7 {
				t.Errorf("got %+v", profiles)
			}
		}
		_, missing := c.CollectProfiles(t.Context(), "run", []string{"good"}, start, start.Add(time.Minute), nil)
		requireSentences(t, missing, "an earlier trial")
	})
}

func TestWithoutTheInstallEachCallSaysHowToAddIt(t *testing.T) {
	client := fake.NewSimpleClientset()
	client.PrependReactor("*", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewForbidden(corev1.Resource("any"), "", errors.New("no role"))
	})
	c, nodes := &cluster.Cluster{Client: client}, []string{"node"}
	const command = "make install PROFILER=true"
	if err := c.CheckProfiler(t.Context()); err == nil || !strings.Contains(err.Error(), command) {
		t.Errorf("got %v", err)
	}
	requireSentences(t, c.StartProfilers(t.Context(), cluster.ProfileOrder{Nodes: nodes}), command)
	_, missing := c.CollectProfiles(t.Context(), "run", nodes, time.Now(), time.Now(), nil)
	requireSentences(t, missing, command)
	if err := c.StopProfilers(t.Context(), "uid"); err != nil {
		t.Error(err)
	}
}
