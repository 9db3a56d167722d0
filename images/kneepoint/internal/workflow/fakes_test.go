package workflow

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/fake"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

// awayURL is a monitoring server that refuses every request at once.
var awayURL string

func TestMain(m *testing.M) {
	away := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer away.Close()
	awayURL, retryPause = away.URL, time.Millisecond
	// A default address names a Service of a real cluster, which no test may call.
	http.DefaultTransport = &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			panic("a test called " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	m.Run()
}

func monitoredBy(url string) []string {
	return []string{"prometheus-url=" + url, "pushgateway-url=" + url, "jaeger-url=" + url}
}

// newSteps has a fake cluster that holds the objects, and hooks that do nothing.
func newSteps(t *testing.T, objects ...runtime.Object) Steps {
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: params.SettingsName, Namespace: "home"}}
	s := New(&cluster.Cluster{
		Client: fake.NewClientset(append(objects, settings)...), Dynamic: dynamicfake.NewSimpleDynamicClient(runtime.NewScheme()), Home: "home",
	}, io.Discard)
	s.OutputFolder = t.TempDir()
	s.Hooks = func(context.Context, string, hook.Name, hook.Request, io.Writer) (hook.Reply, error) {
		return hook.Reply{}, nil
	}
	return s
}

func clusterOf(s Steps) *cluster.Cluster { return s.Workflows.(*cluster.Cluster) }

func logOf(s *Steps) *strings.Builder {
	log := &strings.Builder{}
	s.Log = log
	return log
}

func addNodes(t *testing.T, s Steps, names ...string) {
	for _, name := range names {
		setNode(t, s, name, corev1.ConditionTrue)
	}
}

// do runs a step through its entry in the catalogue.
func do(t *testing.T, s Steps, name string, request Request) error {
	t.Helper()
	i := slices.IndexFunc(All(), func(step Step) bool { return step.Name == name })
	if i < 0 {
		t.Fatalf("the catalogue has no step %s", name)
	}
	return All()[i].Do(t.Context(), s, request)
}

// doTo is do for the workflow that has a saved run.
func doTo(t *testing.T, s Steps, name, id string) error {
	t.Helper()
	return do(t, s, name, Request{Run: id, WorkflowUID: saved(t, s, id).WorkflowUID})
}

func requireContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}

// requireOutputs takes a part of each output's text, by the output's name.
func requireOutputs(t *testing.T, s Steps, parts map[string]string) {
	t.Helper()
	for name, part := range parts {
		content, err := os.ReadFile(filepath.Join(s.OutputFolder, name))
		must(t, err)
		requireContains(t, string(content), part)
	}
}

// application stands in for Workloads and Hooks, and lists the calls to both in order.
type application struct {
	calls    []string
	failures map[string]error
	applied  []*unstructured.Unstructured
	requests map[hook.Name]hook.Request
	replies  map[hook.Name]hook.Reply
}

func fakeApplication(s *Steps) *application {
	a := &application{failures: map[string]error{}, requests: map[hook.Name]hook.Request{}, replies: map[hook.Name]hook.Reply{}}
	s.Workloads = a
	s.Hooks = func(_ context.Context, _ string, name hook.Name, request hook.Request, _ io.Writer) (hook.Reply, error) {
		a.requests[name] = request
		return a.replies[name], a.called(string(name))
	}
	return a
}

func (a *application) called(name string) error {
	a.calls = append(a.calls, name)
	return a.failures[name]
}

// require checks the calls since the last check.
func (a *application) require(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(a.calls, " "); got != want {
		t.Errorf("the calls are %q, want %q", got, want)
	}
	a.calls = nil
}

func (a *application) Apply(_ context.Context, _ string, objects []*unstructured.Unstructured) error {
	a.applied = objects
	return a.called("apply")
}

func (a *application) AwaitReady(context.Context, string) error         { return a.called("await") }
func (a *application) Unready(context.Context, string) error            { return a.called("unready") }
func (a *application) DeleteMeasuredPods(context.Context, string) error { return a.called("delete") }
func (a *application) AwaitDeletedPods(context.Context, string) error   { return a.called("gone") }
func (a *application) RemoveStatefulSets(context.Context, string) error { return a.called("remove") }

func (a *application) Park(_ context.Context, namespace string, _ []string) error {
	return a.called("park:" + namespace)
}
func (a *application) Unpark(context.Context, string) error { return a.called("unpark") }

func (a *application) StartJobs(_ context.Context, _ string, stage spec.Stage) error {
	return a.called("jobs:" + string(stage))
}

// monitoring is one server for a Pushgateway, a Prometheus that has scraped every push, and a Grafana.
type monitoring struct {
	url string

	mutex    sync.Mutex
	series   func(query string) string
	requests []string
}

func newMonitoring(t *testing.T) *monitoring {
	m := &monitoring{series: func(string) string { return "" }}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// answer takes a function that gives the JSON of the series that answer a query.
func (m *monitoring) answer(series func(query string) string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.series = series
}

func (m *monitoring) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("query")
	body, _ := io.ReadAll(r.Body)
	m.mutex.Lock()
	m.requests = append(m.requests, fmt.Sprintf("%s %s %s %q", r.Method, r.URL.Path, r.Header.Get("Authorization"), body))
	answer := m.series
	m.mutex.Unlock()
	switch {
	case r.URL.Path == "/api/annotations" && r.Method == http.MethodGet:
		_, _ = io.WriteString(w, "[]")
	case r.URL.Path == "/api/annotations":
		_, _ = io.WriteString(w, "{}")
	case query != "":
		kind, series := "vector", answer(query)
		if strings.HasSuffix(query, "]") {
			kind = "matrix"
		} else if strings.HasPrefix(query, observe.PushedGauge) {
			series = `{"metric": {}, "value": [0, "1"]}`
		}
		_, _ = fmt.Fprintf(w, `{"status": "success", "data": {"resultType": %q, "result": [%s]}}`, kind, series)
	}
}

// got reports whether one request held all the parts.
func (m *monitoring) got(parts ...string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.ContainsFunc(m.requests, func(request string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(request, part) })
	})
}

var ipmi = record.Meter{Source: "ipmi", Scope: record.WholeMachine}

// steadyWatts answers for an IPMI sensor of the node "node", with 120 W four times a second over the last 20 s.
func steadyWatts(query string) string {
	if !strings.HasPrefix(query, "ipmi_dcmi") {
		return ""
	}
	var values []string
	for ago := 20 * time.Second; ago >= 0; ago -= time.Second / 4 {
		values = append(values, fmt.Sprintf(`[%.3f, "120"]`, observe.UnixSeconds(time.Now().Add(-ago))))
	}
	return `{"metric": {"instance": "node"}, "values": [` + strings.Join(values, ",") + `]}`
}
