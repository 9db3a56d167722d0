package workflow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kneepoint/images/kneepoint/internal/record"
)

// failStep gives workflow "a" a failed step whose pod has gone. With no node, the pod was refused.
func failStep(t *testing.T, s Steps, step, node string) { failStepOf(t, s, "a", step, node) }

func failStepOf(t *testing.T, s Steps, workflow, step, node string) {
	patch := fmt.Sprintf(`{"status": {"nodes": {"n": {"name": "a.step", "type": "Pod", "phase": "Error", "templateName": %q, "hostNodeName": %q}}}}`, step, node)
	_, err := clusterOf(s).Dynamic.Resource(workflows).Namespace("home").Patch(t.Context(), workflow, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	must(t, err)
}

func TestALostPodCostsADeploymentAndNoTrialButIsNotRepeatedForEver(t *testing.T) {
	s := newSteps(t)
	offerLoad(t, s, deployed(t, s, "a", "node", "load"), 1)
	failStep(t, s, "record", "load")
	for range mostFruitlessResumptions {
		must(t, doTo(t, s, "reopen", "a"))
	}
	const why = "the pod of the step record was deleted or evicted"
	if run := saved(t, s, "a"); run.Status != record.Running || len(run.Trials) != 1 || len(run.Pods) > 0 || run.Resumptions[0].After != why {
		t.Errorf("the run goes on as %+v", run)
	}
	if err := doTo(t, s, "reopen", "a"); err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("after one more loss, reopen gave %v", err)
	}
}

func TestACompleteRunRepeatsItsLastStepsUnlessTheyFailByThemselves(t *testing.T) {
	s := newSteps(t)
	deployed(t, s, "a", "node", "load", "rates=100")
	_, err := recordNext(t, s, "a")
	must(t, err)
	must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Status = record.Complete }))

	failStep(t, s, "annotate", "load")
	must(t, doTo(t, s, "reopen", "a"))
	s.OutputFolder = t.TempDir()
	must(t, doTo(t, s, "claim", "a"))
	if next, _ := os.ReadFile(filepath.Join(s.OutputFolder, "next")); !strings.Contains(string(next), `"target":"annotate"`) {
		t.Errorf("claim hands on %s", next)
	}
	if run := saved(t, s, "a"); run.Status != record.Complete || len(run.Resumptions) > 0 {
		t.Errorf("the run is now %+v", run)
	}

	failStep(t, s, "annotate", "")
	if err := doTo(t, s, "reopen", "a"); err == nil || !strings.Contains(err.Error(), "the knee is saved") {
		t.Errorf("after a refused pod, reopen gave %v", err)
	}
}

func TestAStepIsTriedOnceMoreWhileItsRunIsOpen(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	tries := 0
	err := tryTwice(func(context.Context, Steps, record.Result) error {
		if tries++; tries == 1 {
			return errors.New("away for a moment")
		}
		return nil
	})(t.Context(), s, run)
	if err != nil || tries != 2 {
		t.Errorf("%d tries gave %v", tries, err)
	}
}
