//go:build e2e

package e2e

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// The other tests find what a cluster would refuse only while the lab refuses it too.
func TestTheLabIsNoKinderThanACluster(t *testing.T) {
	t.Parallel()
	if os.Getenv("LAB_REGISTRY") == "" {
		t.Fatal("this test needs `make lab-up FULL=true`")
	}
	const namespace, pods = "--namespace=lab-harshness", "testdata/harshness.yaml"
	t.Cleanup(func() { run(t, "kubectl", "delete", "--filename", pods, "--wait=false") })
	eventually(t, time.Minute, func() error {
		// Pods are refused until the namespace has its service account.
		_, err := try("kubectl", "apply", "--filename", pods)
		return err
	})
	run(t, "kubectl", "wait", namespace, "pods", "--all", "--for=condition=Ready", "--timeout=3m")
	inClient := func(args ...string) (string, error) {
		return try("kubectl", append([]string{"exec", namespace, "client", "--", "busybox"}, args...)...)
	}

	_, err := try("kubectl", "run", namespace, "plain", "--image=kneepoint.local/lab/pause:pinned", "--dry-run=server")
	if err == nil || !strings.Contains(err.Error(), "restricted:latest") {
		t.Errorf("a pod with no security context must be refused by Pod Security, and gave: %v", err)
	}
	if limit := run(t, "kubectl", "logs", namespace, "client"); limit != "1024" {
		t.Errorf("a pod starts with a limit of %s open files", limit)
	}

	server := run(t, "kubectl", "get", namespace, "pod/server", "--output", "jsonpath={.status.podIP}")
	eventually(t, time.Minute, func() error {
		_, err := inClient("nc", "-w", "2", server, "8080", "-e", "busybox", "true")
		return err
	})
	run(t, "kubectl", "label", namespace, "pod/server", "closed=true")
	eventually(t, time.Minute, func() error {
		// The exit status is printed, so that a failure of kubectl itself is not taken for a refusal.
		status, err := inClient("sh", "-c", "nc -w 2 "+server+" 8080 -e busybox true; echo $?")
		if err == nil && status == "0" {
			err = errors.New("a NetworkPolicy that admits nobody lets the client in")
		}
		return err
	})
}
