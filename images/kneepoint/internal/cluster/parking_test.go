package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestParkingStopsOnlyMeasuredWorkloadsAndGivesThemTheirPodsBack(t *testing.T) {
	label, value, _ := strings.Cut(MeasuredPods, "=")
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: "run"} }
	measured := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{label: value}}}
	stuck := &corev1.Pod{ObjectMeta: named("stuck"), Spec: corev1.PodSpec{NodeName: "dead"}}
	stuck.Labels, stuck.DeletionTimestamp = measured.Labels, new(metav1.Now())
	c := Cluster{Client: fake.NewClientset(stuck), Dynamic: dynamicfake.NewSimpleDynamicClient(scheme.Scheme,
		&appsv1.Deployment{ObjectMeta: named("keeper"), Spec: appsv1.DeploymentSpec{Replicas: new(int32(1))}},
		&appsv1.Deployment{ObjectMeta: named("web"), Spec: appsv1.DeploymentSpec{Replicas: new(int32(3)), Template: measured}},
		&appsv1.StatefulSet{ObjectMeta: named("store"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(2)), Template: measured}},
		&appsv1.DaemonSet{ObjectMeta: named("agent"), Spec: appsv1.DaemonSetSpec{Template: measured}},
	)}
	require := func(err error, want string) {
		t.Helper()
		got := map[string]string{}
		for _, resource := range workloadResources {
			list, _ := c.Dynamic.Resource(resource).Namespace("run").List(t.Context(), metav1.ListOptions{})
			for _, workload := range list.Items {
				replicas, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
				selector, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "spec", "nodeSelector")
				got[workload.GetName()] = fmt.Sprint(replicas, "/", len(selector))
			}
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("the replicas and node selectors are %v: %v", got, err)
		}
	}
	for range 2 { // Each lane of another variant parks it.
		require(c.Park(t.Context(), "run", []string{"alive"}), "map[agent:0/1 keeper:1/0 store:0/0 web:0/0]")
	}
	require(c.Unpark(t.Context(), "run"), "map[agent:0/0 keeper:1/0 store:2/0 web:3/0]")

	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := c.Park(impatient, "run", []string{"dead"}); err == nil || !strings.Contains(err.Error(), "stuck has not stopped") {
		t.Errorf("with a pod left on a node that is wanted, parking gave %v", err)
	}
}
