//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// Each request is a dry run, which the API server authorises and admits as it would a real one.
func TestOurAccountsCantTouchWhatIsNotARuns(t *testing.T) {
	const step, load = "--as=system:serviceaccount:kneepoint:kneepoint-step", "--as=system:serviceaccount:kneepoint:kneepoint-load"
	const client = "--as=system:serviceaccount:kneepoint:kneepoint-client"
	theirs, ours := fmt.Sprint("kp-theirs-", time.Now().Unix()), fmt.Sprint("kp-ours-", time.Now().Unix())
	t.Cleanup(func() { _, _ = try("kubectl", "delete", "namespace", theirs, ours, "--wait=false") })
	run(t, "kubectl", "create", "namespace", theirs)
	run(t, "kubectl", "create", "namespace", ours)
	run(t, "kubectl", "label", "namespace", ours, "kneepoint.io/workflow-uid=uid", "kneepoint.io/workflow=mine")
	run(t, "kubectl", "create", "rolebinding", "load", "--namespace", ours, "--clusterrole=kneepoint-load", "--serviceaccount=kneepoint:kneepoint-load")
	run(t, "kubectl", "create", "rolebinding", "client", "--namespace", ours, "--clusterrole=kneepoint-client", "--serviceaccount=kneepoint:kneepoint-client")
	workflow := submit(t, "benchmark", "sla=none").name

	for request, refusal := range map[string]string{
		step + " delete namespace " + theirs: "only the namespace of a run",
		step + " create namespace plain":     "only the namespace of a run",
		step + " create rolebinding r --clusterrole=kneepoint-step --serviceaccount=kneepoint:kneepoint-step --namespace=" + theirs: "only the namespace of a run",
		step + " create rolebinding r --clusterrole=kneepoint-step --serviceaccount=kneepoint:kneepoint-step --namespace=" + ours:   "level baseline",
		step + " create --filename testdata/privileged-namespace.yaml":                                                              "level baseline",
		step + " delete namespace " + ours: "",
		step + " annotate workflow " + workflow + " --overwrite workflows.argoproj.io/title=x": "",
		step + " annotate workflow " + workflow + " other=x":                                   "only a workflow's title and description",
		step + " label workflow " + workflow + " other=x":                                      "only a workflow's title and description",
		load + " create configmap other --namespace=" + ours:                                   "only a part of a trial",
		load + " create configmap trial-1-part-0 --namespace=" + ours:                          "ValidatingAdmissionPolicy 'kneepoint-load'",
		load + " create configmap kneepoint-run.trial-1 --namespace=kneepoint":                 "forbidden",
		client + " create configmap trial-1-part-0 --namespace=" + ours:                        "",
		client + " create configmap other --namespace=" + ours:                                 "only a part of a trial",
		client + " create configmap trial-1-part-0 --namespace=" + theirs:                      "forbidden",
		client + " annotate configmap kneepoint.settings other=x":                              "forbidden",
	} {
		eventually(t, 20*time.Second, func() error {
			_, err := try("kubectl", append(strings.Fields(request), "--dry-run=server")...)
			if (err == nil) != (refusal == "") || (err != nil && !strings.Contains(err.Error(), refusal)) {
				return errors.Join(fmt.Errorf("kubectl %s: want the refusal %q", request, refusal), err)
			}
			return nil
		})
	}
}

func TestFaultANamespaceThatExistsIsNeitherAdoptedNorDeleted(t *testing.T) {
	node, name := ownNode(t), fmt.Sprint("taken-", time.Now().Unix())
	run(t, "kubectl", "create", "namespace", "kp-"+name)
	t.Cleanup(func() { run(t, "kubectl", "delete", "namespace", "kp-"+name, "--wait=false") })
	w := submitSweep(t, node, "--name="+name)
	w.await("Failed")
	requireText(t, readRun(t, name).Interruption, "exists and isn't this run's")
	if phase := run(t, "kubectl", "get", "namespace", w.namespace(), "--output", "jsonpath={.status.phase}"); phase != "Active" {
		t.Errorf("the namespace is %s", phase)
	}
}
