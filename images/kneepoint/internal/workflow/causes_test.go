package workflow

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
)

func inOpenRun(t *testing.T, s Steps, run record.Result, step func() error) error {
	return whileOpen(func(context.Context, Steps, record.Result) error { return step() })(t.Context(), s, run)
}

func TestADeletedNamespaceIsNamedInPlaceOfWhatItCauses(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	requireError(t, inOpenRun(t, s, run, func() error { return errors.New("its own") }), "its own")
	requireError(t, inOpenRun(t, s, run, func() error {
		must(t, clusterOf(s).Client.CoreV1().Namespaces().Delete(t.Context(), "kp-a", metav1.DeleteOptions{}))
		return errors.New("forbidden")
	}), "kp-a, was deleted")
}

func TestALoadNodeThatIsCordonedDuringARunIsNamed(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load")
	cordoned := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "load"}, Spec: corev1.NodeSpec{Unschedulable: true}}
	_, err := clusterOf(s).Client.CoreV1().Nodes().Create(t.Context(), cordoned, metav1.CreateOptions{})
	must(t, err)
	must(t, do(t, s, "finish", Request{WorkflowUID: run.WorkflowUID}))
	requireError(t, errors.New(saved(t, s, "a").Interruption), "the load node load is cordoned")
}

func TestACPUThatCantRunMongoDBIsRefusedBeforeAnythingIsDeployed(t *testing.T) {
	run := deployed(t, newSteps(t), "a", "node", "load")
	run.Hardware = map[string]record.Hardware{"node": {Lacks: "AVX"}}
	requireError(t, Steps{}.Deploy(t.Context(), run), "node node lacks AVX")
	for _, parameter := range []string{"app=calibration", "images=mongo=example.com/mongo:4.4.6"} {
		run.Plan = planOf(t, parameter)
		must(t, deploy.CheckCPUs(run))
	}
	run.Plan = planOf(t, "images=mongo=example.com/mongo:7.0.14")
	requireError(t, deploy.CheckCPUs(run), "lacks AVX")
}

func TestAMissingArtifactSecretStopsOnlyARunWhoseLogsAreArchived(t *testing.T) {
	var run record.Result
	workflow := cluster.Workflow{Artifacts: cluster.ArtifactRepository{Problem: errors.New("no Secret")}}
	if problems := checkArtifacts(workflow, &run); len(problems) > 0 || len(run.Notes) != 1 {
		t.Error(problems, run.Notes)
	}
	workflow.Artifacts.ArchivesLogs = true
	requireError(t, errors.Join(checkArtifacts(workflow, &run)...), "archives logs: no Secret")
}

func damage(t *testing.T, s Steps, id string) {
	records := clusterOf(s).Client.CoreV1().ConfigMaps("home")
	record, err := records.Get(t.Context(), cluster.RecordName(id), metav1.GetOptions{})
	must(t, err)
	record.Data["run.json"] = record.Data["run.json"][:100]
	_, err = records.Update(t.Context(), record, metav1.UpdateOptions{})
	must(t, err)
}

func TestAKeptNamespaceOutlivesItsDamagedRecord(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "kept", "node", "load", "keep=true")
	damage(t, s, "kept")
	log := logOf(&s)
	must(t, do(t, s, "finish", Request{WorkflowUID: run.WorkflowUID}))
	if said := log.String(); strings.Contains(said, "is saved") || strings.Contains(said, "condensed") {
		t.Errorf("the damaged record was taken for a result: %s", said)
	}
	deleteWorkflow(t, s, run.Workflow)
	for _, keptToo := range []bool{false, true} {
		must(t, s.Cleanup(t.Context(), CleanupOptions{Kept: keptToo}))
		if hasNamespace(t, s, run) == keptToo {
			t.Fatalf("with --kept=%t, the namespace is there: %t", keptToo, keptToo)
		}
	}
}

func TestANamespaceThatCannotBeReadIsNotTakenForOneToDelete(t *testing.T) {
	s := newSteps(t)
	run := deployed(t, s, "kept", "node", "load", "keep=true")
	damage(t, s, "kept")
	reads := 0
	clusterOf(s).Client.(*fake.Clientset).PrependReactor("get", "namespaces", func(clienttesting.Action) (bool, runtime.Object, error) {
		reads++
		return reads == 1, nil, errors.New("the API server is away")
	})
	requireError(t, do(t, s, "finish", Request{WorkflowUID: run.WorkflowUID}), "is away")
	if !hasNamespace(t, s, run) {
		t.Error("the kept namespace was deleted")
	}
}

func TestADamagedRecordIsCleanedUpAndDeletedWithItsPods(t *testing.T) {
	ctx, s := t.Context(), newSteps(t)
	var forgotten []string
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			forgotten = append(forgotten, r.URL.Path)
		}
		w.WriteHeader(http.StatusAccepted)
	}))
	defer gateway.Close()
	// The damaged record can't say where its series are, and the default address must not be called here.
	transport := http.DefaultTransport
	defer func() { http.DefaultTransport = transport }()
	http.DefaultTransport = allTo{strings.TrimPrefix(gateway.URL, "http://"), transport}

	damaged, whole := deployed(t, s, "damaged", "1", "load"), deployed(t, s, "whole", "2", "load")
	pods := clusterOf(s).Client.CoreV1().Pods("home")
	damage(t, s, "damaged")
	for _, run := range []record.Result{damaged, whole} {
		deleteWorkflow(t, s, run.Workflow)
		pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodSucceeded}}
		pod.Name, pod.Labels = run.Run, map[string]string{cluster.ArgoWorkflowLabel: run.Workflow}
		pod.OwnerReferences = []metav1.OwnerReference{{UID: types.UID(run.WorkflowUID), Controller: new(true)}}
		_, err := pods.Create(ctx, pod, metav1.CreateOptions{})
		must(t, err)
	}

	requireError(t, s.Delete(ctx, "damaged"), "still has a deployment")
	must(t, s.Cleanup(ctx, CleanupOptions{}))
	if hasNamespace(t, s, damaged) || hasNamespace(t, s, whole) || saved(t, s, "whole").Status != record.Incomplete {
		t.Error("cleanup left a namespace, or a run that is running")
	}

	// The fake client doesn't delete collections.
	var deleted string
	clusterOf(s).Client.(*fake.Clientset).PrependReactor("delete-collection", "configmaps", func(a clienttesting.Action) (bool, runtime.Object, error) {
		deleted = a.(clienttesting.DeleteCollectionAction).GetListRestrictions().Labels.String()
		return true, nil, nil
	})
	must(t, s.Delete(ctx, "damaged"))
	left, err := pods.List(ctx, metav1.ListOptions{})
	if err != nil || len(left.Items) != 1 || left.Items[0].Name != "whole" || !strings.Contains(deleted, "run=damaged") {
		t.Errorf("deleted the records %q, and left the pods %v: %v", deleted, left, err)
	}
	if len(forgotten) != 1 || !strings.HasSuffix(forgotten[0], "/run/damaged") {
		t.Errorf("the Pushgateway was told to forget %v", forgotten)
	}
}

// allTo sends every request to one host.
type allTo struct {
	host string
	next http.RoundTripper
}

func (a allTo) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Host = a.host
	return a.next.RoundTrip(request)
}

func TestWhatNeedsIPv4IsRefusedOnAnIPv6Cluster(t *testing.T) {
	upstream := planOf(t, "app=upstream")
	requireError(t, errors.Join(deploy.CheckAddressFamily(upstream.Deployment, "fd00::1")...), "app=upstream needs IPv4")
	must(t, errors.Join(append(deploy.CheckAddressFamily(upstream.Deployment, "10.96.0.1"), deploy.CheckAddressFamily(planOf(t).Deployment, "fd00::1")...)...))
}
