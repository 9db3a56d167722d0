package deploy

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"kneepoint/images/kneepoint/internal/spec/params"
)

const (
	shopRest    = "target: {service: web, port: 80}\nrequests: [{path: /}]\n"
	shopService = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}\n"
)

// workload has the label app with its own name. pod is further fields of its pods, and container of their one container.
func workload(kind, name, pod, container string) string {
	group := map[bool]string{true: "batch", false: "apps"}[kind == "Job"]
	return fmt.Sprintf("---\napiVersion: %s/v1\nkind: %s\nmetadata: {name: %s}\nspec:\n  selector: {matchLabels: {app: %[3]s}}\n"+
		"  template:\n    metadata: {labels: {app: %[3]s}}\n    spec: {containers: [{name: c, image: 'web:1', %[5]s}], %[4]s}\n", group, kind, name, pod, container)
}

func extra(apiVersion, kind, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: extra}, %s}\n", apiVersion, kind, rest)
}

var shop = shopService + workload("Deployment", "web", "", "")

// renderFolder goes the way of a run: the folder is read and packed, and the packed copy is rendered.
func renderFolder(t *testing.T, files map[string]string, assignments string) (Rendered, Own, error) {
	t.Helper()
	dir := writeFiles(t, t.TempDir(), files)
	own, err := ReadOwn(t.Context(), dir+"/app", nil)
	if err != nil {
		return Rendered{}, own, err
	}
	d, problems := params.ParseDeployment(&own.Own, parameters("app=./app "+assignments))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	d.Namespace, d.RunID, d.NodeNames = "kp-run", "run", []string{"a", "b"}[:d.Nodes]
	rendered, err := RenderOwn(t.Context(), d, own.Packed)
	return rendered, own, err
}

func renderManifests(t *testing.T, manifests, assignments string) (Rendered, error) {
	t.Helper()
	rendered, _, err := renderFolder(t, map[string]string{"app/application.yaml": "name: shop\ndeploy: {manifests: .}\n" + shopRest, "app/k8s/all.yaml": manifests}, assignments)
	return rendered, err
}

func podOf(t *testing.T, rendered Rendered, name string) (pod corev1.PodTemplateSpec) {
	t.Helper()
	for _, object := range rendered.Objects {
		if subject(object) == name {
			must(t, editPod(object, func(found *corev1.PodTemplateSpec) { pod = *found }))
			return pod
		}
	}
	t.Fatalf("there is no %s", name)
	return pod
}

func wantText(t *testing.T, rendered Rendered, present, absent []string) {
	t.Helper()
	objects, err := YAML(rendered.Objects)
	must(t, err)
	notes := strings.Join(rendered.Notes, "\n")
	for _, text := range present {
		if !strings.Contains(string(objects)+notes, text) {
			t.Errorf("no %q in:\n%s%s", text, objects, notes)
		}
	}
	for _, text := range absent {
		if strings.Contains(string(objects), text) {
			t.Errorf("%q is in:\n%s", text, objects)
		}
	}
}

func TestManifestsAsPeopleWriteThemAreFittedToTheRun(t *testing.T) {
	rendered, err := renderManifests(t, "# A comment alone\n---\n"+
		strings.Replace(shopService, "spec: {", "spec: {type: LoadBalancer, clusterIP: 10.0.0.9, sessionAffinity: ClientIP, trafficDistribution: PreferClose, ", 1)+
		workload("Deployment", "web", "nodeSelector: {pool: prod}, priorityClassName: system-node-critical, securityContext: {runAsUser: 0}",
			"resources: {limits: {cpu: 500m}}, resource: {}")+
		workload("StatefulSet", "db", "volumes: [{name: d, persistentVolumeClaim: {claimName: extra}}]", "")+
		workload("Job", "migrate", "restartPolicy: Never", "")+
		extra("v1", "PersistentVolumeClaim", "spec: {}")+extra("networking.k8s.io/v1", "Ingress", "spec: {}")+
		extra("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {name: web}, minReplicas: 2, maxReplicas: 4}"), "nodes=2 registry=mirror.example.com")
	must(t, err)
	wantText(t, rendered,
		[]string{"replicas: 4", "highest count, 4", "a CPU limit of 500m", "Ingress/extra: left out", "StatefulSet/db: with no readiness probe", `unknown field "template.spec.containers[0].resource"`, "kneepoint-workflows"},
		[]string{"LoadBalancer", "10.0.0.9", "ClientIP", "PreferClose", "pool", "system-node-critical", "Ingress\nmetadata", "Autoscaler", "mirror.example.com"})
	web, job := podOf(t, rendered, "Deployment/web"), podOf(t, rendered, "Job/migrate")
	equal(t, "measured", []string{web.Labels[measuredLabel], podOf(t, rendered, "StatefulSet/db").Labels[measuredLabel], job.Labels[measuredLabel]}, []string{"true", "true", ""})
	for _, pod := range []corev1.PodTemplateSpec{web, job} {
		equal(t, "nodes", pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions, onHosts("a", "b"))
	}
	equal(t, "the target's probe", web.Spec.Containers[0].StartupProbe.TCPSocket.Port.IntValue(), 8080)
	equal(t, "keeps data", rendered.KeepsData, true)
}

func TestWhatCouldHarmTheClusterOrMissTheTargetIsRefused(t *testing.T) {
	for manifests, want := range map[string]string{
		shop + workload("DaemonSet", "cpu-exporter", "volumes: [{name: h, hostPath: {path: /}}]", ""): "reaches the host through a hostPath volume",
		shop + workload("Job", "j", "volumes: [{name: nas, nfs: {server: nas, path: /}}]", ""):        "mounts nas, an existing volume",
		shop + workload("Job", "j", "", "args: [web.prod.svc]"):                                       "may be the real web",
		shop + workload("Job", "j", "", "env: [{name: PORT, value: 80}]"):                             "template.spec.containers.env.value is a number, where Kubernetes takes string",
		strings.Replace(shop, "spec:\n", "spec:\n  replicas: '8'\n", 1):                               "replicas is a string",
		shop + extra("keda.sh/v1alpha1", "ScaledObject", "spec: {scaleTargetRef: {name: web}}"):       "give replicas=web=COUNT",
		shop + workload("Job", "j", "", "securityContext: {privileged: true}"):                        "a privileged container",

		shop + extra("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", ""):                 "ClusterRoleBinding/extra is cluster-wide",
		shop + extra("v1", "Namespace", ""):                                                    "Namespace/extra is cluster-wide",
		shop + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}}": "is in the namespace other",
		shop + extra("v1", "Service", "spec: {type: ExternalName}"):                            "is an ExternalName",
		shop + extra("v1", "PersistentVolumeClaim", "spec: {volumeName: prod}"):                "claims an existing volume",
		shop + extra("serving.knative.dev/v1", "Service", ""):                                  "a kind that a run can't deploy",
		shop + extra("v1", "Pod", ""):                                                          "make it a Deployment",
		shop + workload("Deployment", "web", "", ""):                                           "is defined twice",
		shop + "---\npassword: hunter2":                                                        "k8s/all.yaml: this holds something other than Kubernetes objects",

		strings.Replace(shop, "{name: web}", "{name: www}", 1):               "no Service web; they have www",
		strings.Replace(shop, "port: 80,", "port: 81,", 1):                   "no TCP port 80; it has 81",
		strings.Replace(shop, "selector: {app: web}", "selector: {a: b}", 1): "leads to no pod",
		strings.Replace(shop, "8080", "http", 1):                             "has no port named http",
	} {
		_, err := renderManifests(t, manifests, "")
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
	for assignments, want := range map[string]string{
		"replicas=wbe=2": `"wbe" is not one of web`, "nodes=2": "would be paid for and stand idle", "resources=db.limits.cpu=1": `"db" is not one of web`,
	} {
		_, err := renderManifests(t, shop, assignments)
		wantError(t, err, want)
	}
	_, err := renderManifests(t, strings.Replace(shop, "spec: {selector", "spec: {clusterIP: None, selector", 1), "replicas=web=2")
	wantError(t, err, "one of its 2 pods would get all the load")
}

func TestAKustomizationLeavesItsNamespaceAndTakesItsHostNamesAlong(t *testing.T) {
	rendered, own, err := renderFolder(t, map[string]string{
		"app/application.yaml":    "name: shop\ndeploy: {kustomize: ../prod}\nprepare: seed.yaml\nreset: seed.yaml\n" + shopRest,
		"app/seed.yaml":           workload("Job", "seed", "", "args: [web.shop:80, 'web.shop,web.shop,<h>web.shop</h>', --config=/etc/web.shop, 'redis://cache.shared:6379']"),
		"prod/kustomization.yaml": "namespace: shop\nresources: [../base]\nsecretGenerator: [{name: s, literals: ['url=http://web.shop.svc.cluster.local/']}]",
		"base/kustomization.yaml": "resources: [all.yaml]",
		"base/all.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: x}}\n---\n" + shopService +
			workload("Deployment", "web", "", "env: [{name: PAY, value: pay.billing.svc}, {name: SITE, value: web.shop.example.com}]"),
		"base/unused.yaml": "",
	}, "")
	must(t, err)
	equal(t, "files", own.Files, []string{"../base/all.yaml", "../base/kustomization.yaml", "../prod/kustomization.yaml", "application.yaml", "seed.yaml"})
	wantText(t, rendered, []string{
		base64.StdEncoding.EncodeToString([]byte("http://web.kp-run.svc.cluster.local/")), "web.kp-run:80", "web.shop.example.com",
		"web.kp-run,web.kp-run,<h>web.kp-run</h>", "/etc/web.shop", "names the host cache.shared", "names the host pay.billing", "name: seed-prepare", "name: seed-reset", "suspend: true",
	}, []string{"namespace: shop", "kind: Namespace"})

	_, _, err = renderFolder(t, map[string]string{
		"app/application.yaml":   "name: shop\ndeploy: {kustomize: .}\n" + shopRest,
		"app/kustomization.yaml": "resources: ['https://127.0.0.1:1/base.yaml']",
	}, "")
	wantError(t, err, "has a remote resource")
}

func TestTracersAreAimedAtTheRunsJaeger(t *testing.T) {
	rendered, err := renderManifests(t, shopService+
		workload("Deployment", "web", "", "env: [{name: OTEL_EXPORTER_OTLP_ENDPOINT, value: 'http://collector:4317'}, {name: OTEL_SERVICE_NAME, value: site}]")+
		workload("Deployment", "db", "", ""), "")
	must(t, err)
	wantText(t, rendered, []string{"value: http://jaeger.monitoring.svc:4317", "value: kneepoint.run=run"}, []string{"site"})
	equal(t, "the traced service", rendered.TraceService, "web")
	equal(t, "an untraced pod's variables", len(podOf(t, rendered, "Deployment/db").Spec.Containers[0].Env), 0)
}

func TestAConfigMapMadeByKubectlIsAFolderToo(t *testing.T) {
	document := "name: shop\ndeploy: {manifests: all.yaml}\n" + shopRest
	_, local, err := renderFolder(t, map[string]string{"app/application.yaml": document, "app/all.yaml": shop}, "")
	must(t, err)
	own, err := ReadOwn(t.Context(), "configmap:shop", func(context.Context, string) (map[string][]byte, error) {
		return map[string][]byte{"application.yaml": []byte(document), "all.yaml": []byte(shop)}, nil
	})
	must(t, err)
	equal(t, "digest", own.Digest, local.Digest)
}
