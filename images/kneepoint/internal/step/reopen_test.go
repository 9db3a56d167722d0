package step

import (
	"context"
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kneepoint/images/kneepoint/internal/result"
)

func TestALostPodCostsADeploymentAndNoTrialButIsNotRepeatedForEver(t *testing.T) {
	s := newSteps(t)
	offerLoad(t, s, deployed(t, s, "a", "node", "load"), 1)
	const lost = `{"status": {"nodes": {"n": {"name": "a.record", "type": "Pod", "phase": "Error", "templateName": "record", "hostNodeName": "load"}}}}`
	_, err := s.Cluster.Dynamic.Resource(workflows).Namespace("home").Patch(t.Context(), "a", types.MergePatchType, []byte(lost), metav1.PatchOptions{})
	must(t, err)
	for range mostFruitlessResumptions {
		must(t, s.Reopen(t.Context(), saved(t, s, "a")))
	}
	const why = "the pod of the step record was deleted or evicted"
	if run := saved(t, s, "a"); run.Status != result.Running || len(run.Trials) != 1 || len(run.Pods) > 0 || run.Resumptions[0].After != why {
		t.Errorf("the run goes on as %+v", run)
	}
	if err := s.Reopen(t.Context(), saved(t, s, "a")); err == nil || !strings.Contains(err.Error(), why) {
		t.Errorf("after one more loss, reopen gave %v", err)
	}
}

func TestACompleteRunIsNeverReopened(t *testing.T) {
	s := newSteps(t)
	deployed(t, s, "a", "node", "load")
	must(t, s.store().Update(t.Context(), "a", func(run *result.Result) { run.Status = result.Complete }))
	must(t, s.Reopen(t.Context(), saved(t, s, "a")))
	if run := saved(t, s, "a"); run.Status != result.Complete || len(run.Resumptions) > 0 {
		t.Errorf("the run is now %+v", run)
	}
}

func TestAStepIsTriedOnceMoreWhileItsRunIsOpen(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	tries := 0
	err := TryTwice(func(Steps, context.Context, result.Result) error {
		if tries++; tries == 1 {
			return errors.New("away for a moment")
		}
		return nil
	})(s, t.Context(), run)
	if err != nil || tries != 2 {
		t.Errorf("%d tries gave %v", tries, err)
	}
}
