package cluster

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
)

func TestOnlyDeletedMeasuredPodsAreAwaited(t *testing.T) {
	label, value, _ := strings.Cut(MeasuredPods, "=")
	measured, now := map[string]string{label: value}, metav1.Now()
	for _, c := range []struct {
		pod     metav1.ObjectMeta
		awaited bool
	}{
		{metav1.ObjectMeta{Name: "old", Labels: measured, DeletionTimestamp: &now}, true},
		{metav1.ObjectMeta{Name: "new", Labels: measured}, false},
		{metav1.ObjectMeta{Name: "keeper", DeletionTimestamp: &now}, false},
	} {
		c.pod.Namespace = "run"
		cluster := Cluster{Client: fake.NewClientset(&corev1.Pod{ObjectMeta: c.pod})}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		err := cluster.AwaitDeletedPods(ctx, "run")
		cancel()
		if (err != nil) != c.awaited {
			t.Errorf("pod %s: got %v", c.pod.Name, err)
		}
	}
}
