package cluster_test

import (
	"errors"
	"os"
	"regexp"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/nodebench"
)

// CEL's matches takes Go's regular expressions.
func namesThatLoadPodsMaySave(t *testing.T) *regexp.Regexp {
	t.Helper()
	guards, err := os.ReadFile("../../../../kustomize/install/guards.yaml")
	if err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile(`object\.metadata\.name\.matches\('(.+)'\)`).FindSubmatch(guards)
	if found == nil {
		t.Fatal("guards.yaml has no pattern of names")
	}
	return regexp.MustCompile(string(found[1]))
}

func TestTheAdmissionPolicyAllowsWhatLoadPodsSaveAndNoOtherRecord(t *testing.T) {
	const run = "node-benchmarks-x7k2p"
	client, allowed := fake.NewClientset(), namesThatLoadPodsMaySave(t)
	store := cluster.NewRuns(client, "kp-"+run)
	if err := errors.Join(
		store.SavePart(t.Context(), 12, 3, []byte("{}")),
		store.SaveScores(t.Context(), run, []nodebench.Score{{Test: "sysbench-cpu", Node: "ip-10-0-0-1.internal"}}),
	); err != nil {
		t.Fatal(err)
	}
	saved, err := client.CoreV1().ConfigMaps("kp-"+run).List(t.Context(), metav1.ListOptions{})
	if err != nil || len(saved.Items) != 2 {
		t.Fatalf("%v: saved %v", err, saved)
	}
	for _, record := range saved.Items {
		if !allowed.MatchString(record.Name) {
			t.Errorf("the policy refuses %s", record.Name)
		}
	}
	for _, name := range []string{cluster.RecordName(run), cluster.RecordName(run) + ".trial-1", "stores"} {
		if allowed.MatchString(name) {
			t.Errorf("the policy allows %s", name)
		}
	}
}
