package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/server"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/record"
)

var nodes = record.Placement{
	Measured: []record.Node{{Name: "a", Hostname: "host-a", CPUs: 64}, {Name: "b", Hostname: "host-b", CPUs: 64}},
	Load:     []record.Node{{Name: "client", Hostname: "host-client", CPUs: 8}},
}

func jobOf(test nodebench.Test) nodebench.Job {
	test = test.WithImages(func(name string) string { return "example.com/" + name + ":1" })
	return nodebench.Job{Test: test, Run: "run", Namespace: "kp-run", Nodes: 2}
}

func TestEveryBuiltinServerPassesThePolicies(t *testing.T) {
	var all []*unstructured.Unstructured
	for _, test := range suite.Builtin() {
		for i := range test.Servers {
			objects, err := server.Objects(jobOf(test), i, server.Site{Nodes: nodes, KneepointImage: "example.com/kneepoint:1"})
			if err != nil {
				t.Fatal(test.Name, err)
			}
			all = append(all, objects...)
		}
	}
	if err := deploy.CheckPolicies(t.Context(), all); err != nil || len(all) == 0 {
		t.Error(len(all), err)
	}
}

func TestServersGoWhereTheirScopeSays(t *testing.T) {
	for _, c := range []struct {
		test, node string
		server     int
		want       []string
	}{
		{"ab", "b", 0, []string{`"values":["host-b"]`, `"replicas":1`, `"cpu":"1"`, "-0:8000 reuseport"}},
		{"ab", "b", 0, []string{`"launch","--","nginx"`, `"from":[{"podSelector":{}},{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"bench"}}}]`}},
		{"memtier-twemproxy", "", 0, []string{`"values":["host-a","host-b"]`, `"replicas":2`}},
		{"memtier-twemproxy", "", 1, []string{`"values":["host-client"]`, `"replicas":1`, ".kp-run.svc:6379:1 redis-1"}},
		{"cassandra-read", "", 0, []string{`"name":"CASSANDRA_SEEDS","value":"cassandra-`, `"replicas":2`}},
	} {
		tests, _ := suite.Select(suite.Builtin(), []string{c.test})
		objects, err := server.Objects(jobOf(tests[0]), c.server, server.Site{Node: c.node, Nodes: nodes, WorkflowNamespace: "bench"})
		text, _ := json.Marshal(objects)
		for _, want := range c.want {
			if err != nil || !strings.Contains(string(text), want) {
				t.Errorf("%s lacks %s: %v in %s", c.test, want, err, text)
			}
		}
	}
}

func TestKubernetesExpandsNothingInAServersCommand(t *testing.T) {
	wanted := nodebench.Server{Name: "own", Command: []string{"serve", "$(HOME)"}, Env: map[string]string{"PRICE": "$$5"}, Probe: []string{"$(PRICE)"}}
	objects, err := server.Objects(jobOf(nodebench.Test{Servers: []nodebench.Server{wanted}}), 0, server.Site{Nodes: nodes})
	text, _ := json.Marshal(objects)
	for _, want := range []string{`"serve","$$(HOME)"]`, `"value":"$$$$5"`, `["$$(PRICE)"]`} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s is not in %s: %v", want, text, err)
		}
	}
}
