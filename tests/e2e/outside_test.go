//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// client is `kneepoint client` on a machine that is no node, with its own account's rights alone.
type client struct {
	*exec.Cmd
	logFile string
}

func startClient(t *testing.T, machine int, id string, environment ...string) client {
	t.Helper()
	folder := t.TempDir()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	run(t, kneepoint, "client", "kubeconfig", kubeconfig, "--server=https://10.250.0.1:6443", "--lifetime=1h")
	c := client{logFile: filepath.Join(folder, "log")}
	c.Cmd = exec.CommandContext(t.Context(), labScript, slices.Concat(
		[]string{"outside", fmt.Sprint(machine), "env", "KUBECONFIG=" + kubeconfig, "TMPDIR=" + folder}, environment, []string{kneepoint, "client", id})...)
	log, err := os.Create(c.logFile)
	if c.Stdout, c.Stderr = log, log; err == nil {
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, _ = c.Wait(), log.Close(); t.Failed() {
			t.Logf("client %d:\n%s", machine, c.log())
		}
	})
	return c
}

func (c client) log() string {
	content, _ := os.ReadFile(c.logFile)
	return string(content)
}

// killInTrial waits until the client measures its nth trial.
func (c client) killInTrial(w workflow, nth int) {
	w.meanwhile(func() error {
		if log := c.log(); strings.Count(log, "measuring") < nth || !strings.Contains(log[strings.LastIndex(log[:len(log)-1], "\n"):], "measuring") {
			return errors.New("the client isn't measuring: " + log)
		}
		return c.Process.Kill()
	})
}

func TestLongAnOutsideClientFindsTheTrueKneeOfEveryNodeThoughItIsKilled(t *testing.T) {
	w := submit(t, "benchmark", "calibration", "load-from=outside", "nodes=4", "invalid-repeats=5")
	startClient(t, 1, w.name).killInTrial(w, 5)
	before := readRun(t, w.name)
	startClient(t, 1, w.name)

	after := w.result()
	if found := after.Knee; found.Bound != "exact" || math.Abs(found.RPS/trueKnee-1) > 0.05 || len(after.Nodes.Measured) != 4 {
		t.Errorf("the knee is %+v on %v, want within 5%% of %d on every node", found, after.Nodes.Measured, trueKnee)
	}
	if len(before.Trials) < 4 || !reflect.DeepEqual(before.Trials, after.Trials[:len(before.Trials)]) {
		t.Errorf("the saved trials were %+v, and are now %+v", before.Trials, after.Trials)
	}
	requireText(t, strings.Join(after.Trials[len(before.Trials)].Reasons, " "), "went away in mid-trial")
	for _, trial := range after.validTrials() {
		// The lab's machines share one clock.
		if len(trial.Clients) != 1 || trial.Clients[0].RoundTripMS <= 0 || math.Abs(trial.Clients[0].ClockSkewMS) > 50 {
			t.Errorf("the clients of a trial are %+v", trial.Clients)
		}
	}
	t.Logf("The last trial's client: %+v", after.Trials[len(after.Trials)-1].Clients)
}

func TestFaultOneOfTwoOutsideClientsGoesAwayAndTheRunIsResumed(t *testing.T) {
	run(t, "kubectl", "create", "secret", "generic", "outside-word", "--from-literal=word=OK")
	t.Cleanup(func() { run(t, "kubectl", "delete", "secret", "outside-word") })
	app := push(t, "outside", deployedServer+"requests: [{name: a, path: '/?word=$(WORD)'}]\nvalues: {WORD: {secret: outside-word, key: word}}")
	const secret = "KNEEPOINT_SECRET_0=OK"
	w := submitSweep(t, ownNode(t), app, "load-from=outside", "load-pods=2", "client-timeout=30s", "keep=true")
	t.Cleanup(func() { run(t, "kubectl", "delete", "namespace", w.namespace(), "--ignore-not-found", "--wait=false") })
	startClient(t, 2, w.name, secret)
	startClient(t, 3, w.name, secret).killInTrial(w, 2)
	w.await("Failed")

	before := readRun(t, w.name)
	requireText(t, before.Interruption, "only 1 of 2 outside client(s)", "went away in mid-trial")
	if open := run(t, "kubectl", "get", "services,networkpolicies", "--namespace", w.namespace(), "--output", "name"); strings.Contains(open, "kneepoint-outside") {
		t.Errorf("the namespace that is kept is still exposed:\n%s", open)
	}
	startClient(t, 3, w.name, secret)
	submit(t, "benchmark", "resume="+w.name, "keep=false").await("Succeeded")
	requireContinuation(t, before, readRun(t, w.name))
}
