package workflow

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	ownManifests = `
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: web}]}}}}
`
	ownJob      = `{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: c, image: "j:1"}]}}}}`
	ownClaim    = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}}`
	ownRequests = "name: shop\nrequests: [{path: /}]\n"
	ownTarget   = "target: {service: web, port: 80}\n"
)

// withFolder returns steps whose cluster has the nodes a, b and c, and the ConfigMap shop.
func withFolder(t *testing.T, document string) Steps {
	s := newSteps(t, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "home"},
		Data:       map[string]string{"application.yaml": document, "web.yaml": ownManifests, "job.yaml": ownJob, "claim.yaml": ownClaim},
	})
	addNodes(t, s, "a", "b", "c")
	return s
}

func TestARunDeploysItsOwnCopyOfTheFolder(t *testing.T) {
	s := withFolder(t, ownRequests+ownTarget+"deploy: {manifests: web.yaml}\nvalues: {token: {secret: login, key: token}}")
	servers, app := newMonitoring(t), fakeApplication(&s)
	requireError(t, check(t, s, servers, Request{Workflow: "local"}, "app=./shop"), "kneepoint app push ./shop")
	requireError(t, check(t, s, servers, Request{Workflow: "early"}, "app=configmap:shop"), `secrets "login" not found`)

	client := clusterOf(s).Client.CoreV1()
	_, err := client.Secrets("home").Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, Data: map[string][]byte{"token": []byte("t")}}, metav1.CreateOptions{})
	must(t, err)
	must(t, check(t, s, servers, Request{Workflow: "w"}, "app=configmap:shop"))
	requireOutputs(t, s, map[string]string{"setup": `\"secretKeyRef\":{\"name\":\"login\",\"key\":\"token\"}`})
	requireContains(t, saved(t, s, "w").NoteOf(record.NoteApplication), "the image web has no numbered tag")

	must(t, client.ConfigMaps("home").Delete(t.Context(), "shop", metav1.DeleteOptions{}))
	must(t, doTo(t, s, "deploy", "w"))
	if len(app.applied) != 3 {
		t.Errorf("applied %v", app.applied)
	}
}

func TestVerifyEndsARunWhoseRequestsFailed(t *testing.T) {
	for want, part := range map[string]*record.Part{
		"left no result": nil, "no load was sent, as it got status 404": {Problems: []string{"it got status 404"}}, "": {Iteration: spec.Iteration{LengthS: 2, Requests: 3}},
	} {
		s := withFolder(t, ownRequests+ownTarget+"deploy: {manifests: web.yaml}")
		must(t, check(t, s, newMonitoring(t), Request{Workflow: "w"}, "app=configmap:shop"))
		if part != nil {
			content, _ := json.Marshal(part)
			must(t, s.Runs.In("kp-w").SavePart(t.Context(), 0, 0, content))
		}
		if err := doTo(t, s, "verify", "w"); want != "" {
			requireError(t, err, want)
		} else if got := saved(t, s, "w").Plan.Load.Iteration; err != nil || got != part.Iteration {
			t.Errorf("saved %v: %v", got, err)
		}
	}
}

func TestAResetWritesAgainWhatNewPodsHaveLost(t *testing.T) {
	for document, want := range map[string]string{
		"deploy: {manifests: web.yaml}\nprepare: job.yaml":               "delete gone jobs:deploy await jobs:prepare await jobs:reset await",
		"deploy: {manifests: [web.yaml, claim.yaml]}\nprepare: job.yaml": "delete gone await jobs:reset await",
		"deploy: {manifests: web.yaml}\nreset: job.yaml":                 "jobs:reset await",
	} {
		s := withFolder(t, ownRequests+ownTarget+document)
		app := fakeApplication(&s)
		must(t, check(t, s, newMonitoring(t), Request{Workflow: "w"}, "app=configmap:shop"))
		must(t, doTo(t, s, "deploy", "w"))
		app.require(t, "apply await")
		must(t, doTo(t, s, "reset", "w"))
		app.require(t, want)
	}
}

func TestARunningServiceIsLoadedOnlyWithConsentAndNeverChanged(t *testing.T) {
	s := withFolder(t, ownRequests+"target: {service: web, port: 80, namespace: prod}")
	servers, app, client := newMonitoring(t), fakeApplication(&s), clusterOf(s).Client
	submit := func(name string) error {
		return check(t, s, servers, Request{Workflow: name}, "app=configmap:shop", "max-rate=2k", "duration=20s")
	}
	requireError(t, submit("absent"), `services "web" not found`)

	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.ServiceSpec{Selector: map[string]string{"a": "b"}, Ports: []corev1.ServicePort{{Port: 80}}}}
	_, err := client.CoreV1().Services("prod").Create(t.Context(), service, metav1.CreateOptions{})
	must(t, err)
	label := func(value string) {
		service.Labels = map[string]string{spec.LoadableLabel: value}
		_, err := client.CoreV1().Services("prod").Update(t.Context(), service, metav1.UpdateOptions{})
		must(t, err)
	}
	runPods := func(names ...string) {
		slice := &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Name: "web", Labels: map[string]string{discoveryv1.LabelServiceName: "web"}}}
		for _, name := range names {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{Conditions: discoveryv1.EndpointConditions{Ready: new(name != "sick")}, NodeName: new("c"), TargetRef: &corev1.ObjectReference{Kind: "Pod", Name: name, UID: types.UID(name)}})
		}
		_ = client.DiscoveryV1().EndpointSlices("prod").Delete(t.Context(), "web", metav1.DeleteOptions{})
		_, err := client.DiscoveryV1().EndpointSlices("prod").Create(t.Context(), slice, metav1.CreateOptions{})
		must(t, err)
	}
	runPods("p")
	requireError(t, submit("unlabelled"), "kubectl label service web -n prod kneepoint.io/loadable=true")

	label("true")
	runPods("p", "sick")
	requireError(t, submit("unready"), "pod sick is not ready")
	runPods("p")
	must(t, submit("w"))
	must(t, doTo(t, s, "deploy", "w"))
	must(t, doTo(t, s, "prepare", "w"))
	app.require(t, "apply await")
	run := saved(t, s, "w")
	if run.Plan.Load.TargetURL != "http://web.prod.svc:80" || run.Nodes.Measured[0].Name != "c" || run.Nodes.LoadIsShared() || len(app.applied) != 1 {
		t.Errorf("saved %+v, and applied %v", run, app.applied)
	}

	// A pod that is replaced would bring a reset in any other run.
	runPods("q")
	trial, err := recordNext(t, s, "w")
	if must(t, err); trial.Verdict != record.Invalid {
		t.Errorf("got %s", trial.Summary())
	}
	requireOutputs(t, s, map[string]string{"next": `"reset":false`})

	label("false")
	_, err = recordNext(t, s, "w")
	requireError(t, err, "may not be loaded")
	label("true")
	runPods("q", "r")
	_, err = recordNext(t, s, "w")
	requireError(t, err, "had 1 pod(s) when the run began, and now has 2")
}
