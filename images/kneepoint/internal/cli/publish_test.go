package cli

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/tests/harness/grafanacontract"
)

const (
	fixture = "../record/testdata/v1-bracket-k6.json"
	token   = "an-editors-token"
)

func runPublish(t *testing.T, stdin string, args ...string) (link string, err error) {
	var out bytes.Buffer
	command := publishCommand()
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetArgs(args)
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&out)
	command.SetErr(t.Output())
	err = command.ExecuteContext(t.Context())
	return strings.TrimSpace(out.String()), err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serveHTTP(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEveryFormOfAResultGivesTheSameAnnotationsOnce(t *testing.T) {
	t.Setenv("GRAFANA_TOKEN", token+"\n")
	handler := grafanacontract.NewHandler(token)
	grafana, folder := serveHTTP(t, handler), t.TempDir()
	text := must(os.ReadFile(fixture))
	saved := must(results.Parse(text))
	fromPowerShell := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text))
	if err := os.WriteFile(filepath.Join(folder, "result.json"), fromPowerShell, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{fixture, folder, "-"} {
		link, err := runPublish(t, string(text), path, "--grafana-url", grafana+"/")
		if err != nil || !strings.HasPrefix(link, grafana+"/d/kneepoint-run?") || !strings.HasSuffix(link, "var-run="+saved.Run) {
			t.Fatalf("%s: %q, %v", path, link, err)
		}
	}

	request, reply := httptest.NewRequest(http.MethodGet, "/api/annotations", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	handler.ServeHTTP(reply, request)
	var held []grafanacontract.Annotation
	if err := json.Unmarshal(reply.Body.Bytes(), &held); err != nil || len(held) != len(saved.Trials)+1 {
		t.Fatalf("%d annotations for %d trials and a knee: %v", len(held), len(saved.Trials), err)
	}
	if first := held[len(held)-1]; first.Time != saved.Trials[0].Start.UnixMilli() {
		t.Errorf("the first annotation isn't at its trial's time: %+v", first)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Setenv("GRAFANA_TOKEN", "expired")
	grafana := serveHTTP(t, grafanacontract.NewHandler(token))
	toGrafana := []string{"-", "--grafana-url", grafana}
	for _, c := range []struct {
		stdin string
		args  []string
		want  string
	}{
		{"", []string{fixture}, "give --pushgateway-url"},
		{"", []string{fixture, "--prometheus-url", grafana}, "needs --pushgateway-url"},
		{"", []string{fixture, "--grafana-url", strings.TrimPrefix(grafana, "http://")}, "--grafana-url: this is not a URL"},
		{"", []string{fixture, "--grafana-url", strings.Replace(grafana, "//", "//admin:hunter2@", 1)}, "must not hold credentials"},
		{"", []string{fixture, "--grafana-url", grafana}, "Invalid API key (set GRAFANA_TOKEN"},
		{"", []string{fixture, "--pushgateway-url", grafana}, "pushgateway-url: "},
		{"", []string{fixture, "--grafana-url", grafana, "--as", "a:b"}, "--as: "},
		{" \n", toGrafana, "empty"},
		{"rate,p99_ms\n100,3\n", toGrafana, "spreadsheet"},
		{`{"schema_version": 99}`, toGrafana, "newer kneepoint"},
		{`{"schema_version": 1, "run": "a:b", "plan": {"load": {"sla": {"latency_ms": 1}}}}`, toGrafana, "not a run's id"},
		{`{"schema_version": 1, "run": "a"}`, toGrafana, "lacks its plan"},
	} {
		if link, err := runPublish(t, c.stdin, c.args...); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") || link != "" {
			t.Errorf("%v: got %q and %v, want %q", c.args, link, err, c.want)
		}
	}
}

func TestASignInPageIsNoSuccess(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) })
	redirect := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/login" {
			http.Redirect(w, r, "/login?state=hunter2", http.StatusFound)
		}
	})
	for want, handler := range map[string]http.Handler{"answers with a web page": page, "/login: give the address": redirect} {
		server := serveHTTP(t, handler)
		_, seriesErr := runPublish(t, "", fixture, "--pushgateway-url", server)
		_, annotationsErr := runPublish(t, "", fixture, "--grafana-url", server)
		_, pushErr := publish.Push(t.Context(), server, record.Result{Run: "a"})
		for i, err := range []error{
			seriesErr, annotationsErr, pushErr, publish.PingGateway(t.Context(), server), publish.Forget(t.Context(), server, "a"),
			must(observe.NewClient(server, nil)).Ping(t.Context()),
		} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("call %d: got %v, want %q", i, err, want)
			}
		}
	}
}

func TestAnotherRunsAnnotationsAreNotReplaced(t *testing.T) {
	t.Setenv("GRAFANA_TOKEN", token)
	grafana := serveHTTP(t, grafanacontract.NewHandler(token))
	must(runPublish(t, "", fixture, "--grafana-url", grafana))
	namesake := must(results.Parse(must(os.ReadFile(fixture))))
	namesake.Trials[0].Start = namesake.Trials[0].Start.Add(-time.Hour)
	text := string(must(record.JSON(namesake)))
	if _, err := runPublish(t, text, "-", "--grafana-url", grafana); err == nil || !strings.Contains(err.Error(), "--as NAME") {
		t.Errorf("got %v", err)
	}
	if link, err := runPublish(t, text, "-", "--grafana-url", grafana, "--as", "theirs"); err != nil || !strings.HasSuffix(link, "var-run=theirs") {
		t.Errorf("got %q, %v", link, err)
	}
	must(runPublish(t, "", fixture, "--grafana-url", grafana))
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	t.Setenv("GRAFANA_TOKEN", "")
	t.Setenv("GRAFANA_USERNAME", "admin")
	t.Setenv("GRAFANA_PASSWORD", "hunter2")
	signIn := serveHTTP(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") }))
	grafana := serveHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "admin" || password != "hunter2" {
			t.Errorf("Grafana got %q and %q", user, password)
		}
		http.Redirect(w, r, signIn, http.StatusFound)
	}))
	if _, err := runPublish(t, "", fixture, "--grafana-url", grafana); err == nil || !strings.Contains(err.Error(), "redirects to "+signIn) {
		t.Errorf("got %v", err)
	}
}
