//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	deployedServer = "deploy: {manifests: server.yaml}\ntarget: {service: server, port: 80}\n"
	ordinaryScript = `
import http from 'k6/http';
import { check, sleep } from 'k6';
export const options = { vus: 5, duration: '1h' };
export function setup() { return { word: __ENV.WORD }; }
export default function ({ word }) {
  check(http.get(__ENV.BASE_URL + '/'), { 'says the word': (r) => r.body.includes(word) });
  sleep(0.5);
}`
)

// push puts a folder into the cluster, and returns the parameter that names it. The folder has the files of
// testdata/own, the document, and further files as pairs of a name and a text.
func push(t *testing.T, name, document string, others ...string) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS("testdata/own"))
	for pair := range slices.Chunk(append(others, "application.yaml", "name: "+name+"\n"+document), 2) {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	run(t, kneepoint, "app", "push", dir)
	return "app=configmap:" + name
}

func TestTheExampleReachesAKneeAndItsCPULimitIsNamed(t *testing.T) {
	node := ownNode(t)
	requireText(t, run(t, kneepoint, "app", "push", "../../workflows/examples/shop"), "-p app=configmap:shop", "a CPU limit of 100m")
	w := submit(t, "benchmark", "app=configmap:shop", on(node), "search=sweep", "rates=30, 600", "duration=15s", "warmup=0s", "idle-duration=0s")
	saved := w.result()
	if d := saved.Diagnosis; saved.verdicts() != "30:pass 600:fail" || d.Cause != "cpu-limit" || d.Subject != "shop" || len(saved.Resets) == 0 {
		t.Errorf("got %s after %d resets, and %+v", saved.verdicts(), len(saved.Resets), d)
	}
	requireText(t, w.artifact("report"), "Each request type", "Second by second", "order 10% within 1s")
	w.requireNoNamespace()
}

// It runs alone, as its rates are close to the knee.
func TestAScriptFindsTheTrueKneeOfARunningServiceAndLeavesItAsItWas(t *testing.T) {
	namespace := fmt.Sprint("shop-", time.Now().Unix())
	kubectl := func(args ...string) string {
		return run(t, "kubectl", append([]string{"--namespace", namespace}, args...)...)
	}
	run(t, "kubectl", "create", "namespace", namespace)
	t.Cleanup(func() { run(t, "kubectl", "delete", "namespace", namespace, "--wait=false") })
	kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=baseline")
	image := run(t, "kubectl", "get", "workflowtemplate", "benchmark", "--output", `jsonpath={.spec.arguments.parameters[?(@.name=="kneepoint-image")].value}`)
	kubectl("create", "deployment", "server", "--image", image, "--", "kneepoint", "calibration", "--capacity=200")
	kubectl("patch", "deployment", "server", "--patch", `{"spec": {"template": {"spec": {"nodeSelector": {"kubernetes.io/hostname": "node3"}}}}}`)
	kubectl("expose", "deployment", "server", "--port=80", "--target-port=8080")
	kubectl("rollout", "status", "deployment/server", "--timeout=3m")
	run(t, "kubectl", "create", "secret", "generic", namespace, "--from-literal=word=OK")
	t.Cleanup(func() { run(t, "kubectl", "delete", "secret", namespace) })
	app := push(t, "running", fmt.Sprintf("target: {service: server, port: 80, namespace: %s}\nk6: test.js\nvalues: {WORD: {secret: %[1]s, key: word}}", namespace),
		"test.js", ordinaryScript)

	refused := submit(t, "benchmark", app, "generator=k6")
	refused.await("Failed")
	requireText(t, refused.field(".status.nodes.*.message"), "kneepoint.io/loadable=true", "max-rate: is required")

	kubectl("label", "service", "server", "kneepoint.io/loadable=true")
	state := func() string {
		return kubectl("get", "deployments,services,configmaps,networkpolicies", "--output", "jsonpath={.items[*].metadata.resourceVersion}")
	}
	before := state()
	w := submit(t, "benchmark", app, "generator=k6", "search=sweep", "rates=194,212", "max-rate=212", "duration=20s", "sla=200ms", "warmup=0s",
		"load-pods=2", "invalid-repeats=5", "idle-duration=0s")
	saved := w.result()
	if saved.verdicts() != "194:pass 212:fail" || math.Abs(saved.Knee.RPS/trueKnee-1) > 0.05 || saved.validTrials()[0].Usage.CPUMSPerRequest == 0 {
		t.Errorf("got %s, with %+v", saved.verdicts(), saved.validTrials()[0].Usage)
	}
	if requireText(t, w.output("summary"), "194 iterations/s"); state() != before || len(saved.Resets)+len(saved.validTrials()[1].Restarts) > 0 {
		t.Errorf("the Service was changed, with %d resets", len(saved.Resets))
	}
}

func TestFaultAWrongApplicationEndsWithItsCauseBeforeAnyLoad(t *testing.T) {
	server, err := os.ReadFile("testdata/own/server.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const requests = "requests: [{path: /}]\n"
	// `kneepoint app push` would refuse this one.
	misspelt := fmt.Sprint("misspelt-", time.Now().Unix())
	run(t, "kubectl", "create", "configmap", misspelt, "--from-file=testdata/own/server.yaml",
		"--from-literal=application.yaml=name: a\n"+strings.Replace(deployedServer, "service: server", "service: sevrer", 1)+requests)
	node := ownNode(t)
	for _, c := range []struct{ app, patience, cause string }{
		{"app=configmap:" + misspelt, "5m", "the manifests have no Service sevrer; they have server"},
		{push(t, "bad-script", deployedServer+"k6: test.js\nprepare: job.yaml", "test.js", ordinaryScript+"}"), "5m", "k6 did not load the script: test.js:9"},
		{
			push(t, "bad-image", deployedServer+requests, "server.yaml", strings.Replace(string(server), "kneepoint.local/kneepoint", "127.0.0.1:9/absent", 1)),
			"15s", `"127.0.0.1:9/absent:`,
		},
	} {
		w := submit(t, "benchmark", c.app, on(node), "generator=k6", "rollout-timeout="+c.patience, "idle-duration=0s")
		w.await("Failed")
		if requireText(t, w.field(".status.nodes.*.message"), c.cause); strings.Contains(w.graph(), "trial-1") {
			t.Errorf("%s got as far as %s", c.app, w.graph())
		}
		w.requireNoNamespace()
	}
}
