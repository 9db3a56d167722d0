package cluster_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/cluster"
)

// clusterOf has the workflow w with a status, and objects, all in YAML.
func clusterOf(t *testing.T, status string, manifests ...string) *cluster.Cluster {
	t.Helper()
	var workflow unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(`{apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: w, namespace: home, uid: u}, status: `+status+`}`), &workflow); err != nil {
		t.Fatal(err)
	}
	var objects []runtime.Object
	for _, manifest := range manifests {
		object, _, err := scheme.Codecs.UniversalDeserializer().Decode([]byte(strings.ReplaceAll("---\n"+manifest, "\t", " ")), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, object)
	}
	return &cluster.Cluster{Home: "home", Client: fake.NewClientset(objects...), Dynamic: dynamicfake.NewSimpleDynamicClient(scheme.Scheme, append(objects, &workflow)...)}
}

func TestAnArtifactRepositoryIsUsableOnlyWithItsSecretsInOurNamespace(t *testing.T) {
	const s3 = `{archiveLogs: true, s3: {bucket: b, accessKeySecret: {name: s3, key: access}}}`
	secret := func(namespace, key string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: s3, namespace: %s}, data: {%s: eA==}}`, namespace, key)
	}
	for _, c := range []struct{ repository, secret, want string }{
		{`{}`, secret("home", "access"), "false false <nil>"},
		{`{s3: {bucket: b, useSDKCreds: true}}`, secret("argo", "access"), "true false <nil>"},
		{s3, secret("home", "access"), "true true <nil>"},
		{s3, secret("argo", "access"), "false true Argo's artifact repository needs the Secret s3"},
		{s3, secret("home", "other"), "has no key access"},
	} {
		workflow, err := clusterOf(t, `{artifactRepositoryRef: {artifactRepository: `+c.repository+`}}`, c.secret).Workflow(t.Context(), "w")
		if got := fmt.Sprint(workflow.Artifacts.Usable, workflow.Artifacts.ArchivesLogs, workflow.Artifacts.Problem); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s: %v", c, got, err)
		}
	}
}

func TestOnlyPoliciesThatShutUsOutAreNamed(t *testing.T) {
	policy := func(namespace, name, spec string) string {
		return fmt.Sprintf(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: %s, name: %s}, spec: {%s}}`, namespace, name, spec)
	}
	const onServer = `policyTypes: [Ingress], podSelector: {matchLabels: {app: prometheus}}, `
	theirs := policy("monitoring", "theirs", onServer+`ingress: [{from: [{podSelector: {matchLabels: {app: grafana}}}]}]`)
	for _, c := range []struct {
		policies []string
		want     string
	}{
		{nil, ""},
		{[]string{theirs}, "monitoring/theirs"},
		{[]string{theirs, policy("monitoring", "ours", onServer+`ingress: [{from: [{namespaceSelector: {matchLabels: {name: home}}}]}]`)}, ""},
		{[]string{policy("monitoring", "other", `policyTypes: [Ingress], podSelector: {matchLabels: {app: grafana}}`)}, ""},
		{[]string{policy("home", "dns-only", `policyTypes: [Egress], egress: [{ports: [{port: 53}]}]`)}, "home/dns-only"},
	} {
		cluster := clusterOf(t, `{}`, append(c.policies,
			`{apiVersion: v1, kind: Namespace, metadata: {name: home, labels: {name: home}}}`,
			`{apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}`,
			`{apiVersion: v1, kind: Service, metadata: {name: p, namespace: monitoring}, spec: {selector: {app: prometheus}}}`)...)
		if got := strings.Join(cluster.PoliciesAgainst(t.Context(), "home", "http://p.monitoring.svc:9090"), " "); got != c.want {
			t.Errorf("%v: got %q, want %q", c.policies, got, c.want)
		}
	}
}

const smallQuota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: home}, spec: {hard: {requests.cpu: "1"}}}`

func TestLimitsThatWouldRefuseTheLoadPodsAreNamed(t *testing.T) {
	cluster := clusterOf(t, `{}`, smallQuota,
		`{apiVersion: v1, kind: LimitRange, metadata: {name: r, namespace: home}, spec: {limits: [{type: Container, default: {memory: 300Mi}}]}}`)
	for pods, want := range map[int]string{
		1: "",
		3: "the LimitRange r of namespace home holds memory to 300Mi, and 768Mi is needed; " +
			"the ResourceQuota q of namespace home holds requests.cpu to 1, and 1200m is needed",
	} {
		requests := corev1.ResourceList{"cpu": resource.MustParse("400m"), "memory": resource.MustParse(fmt.Sprint(256*pods, "Mi"))}
		if got, err := cluster.LimitsAgainst(t.Context(), pods, requests); err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%d pods: %v, %v", pods, got, err)
		}
	}
}

func TestAStepWhosePodWasRefusedIsNamed(t *testing.T) {
	const nodes = `{"a": {"type": "Pod", "phase": "Error", "templateName": "load", "message": "forbidden: over the maximum"},
		"b": {"type": "Pod", "phase": "Failed", "hostNodeName": "n", "message": "exit code 1", "startedAt": "2026-01-01T00:00:00Z"}}`
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte(nodes))
	_ = zipper.Close()
	for _, status := range []string{`{nodes: ` + strings.ReplaceAll(nodes, "\t", " ") + `}`, `{compressedNodes: "` + base64.StdEncoding.EncodeToString(packed.Bytes()) + `"}`} {
		got := clusterOf(t, status, smallQuota).WhyEnded(t.Context(), "w", "u")
		if !strings.HasPrefix(got, "the pod of the step load never started: forbidden: over the maximum; the ResourceQuota q allows") {
			t.Error(got)
		}
	}
}

func TestARolloutNamesARefusedPodAndAServerThatEndedWithStatusZero(t *testing.T) {
	err := clusterOf(t, `{}`,
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s, namespace: run}, spec: {replicas: 3}}`,
		`{apiVersion: v1, kind: Event, metadata: {name: e, namespace: run}, reason: FailedCreate, message: exceeded quota}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: run}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: b, namespace: run}, spec: {restartPolicy: Always}, status: {
			initContainerStatuses: [{name: init, state: {terminated: {reason: Completed}}}],
			containerStatuses: [{name: main, state: {terminated: {reason: Completed}}}]}}`,
	).Unready(t.Context(), "run")
	if want := "pod b: container main crashed (Completed, exit status 0); only 2 of 3 pods exist: exceeded quota; pod a: not ready"; fmt.Sprint(err) != want {
		t.Error(err)
	}
}
