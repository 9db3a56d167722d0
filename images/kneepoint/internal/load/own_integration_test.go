//go:build integration

package load

import (
	"encoding/json"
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
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
	"kneepoint/images/load"
)

const token = "s3cr/et+token"

func init() {
	tryPatience = time.Second
	_ = os.Setenv(folder.SecretVariable(0), token+"\n")
}

// ownApp writes a folder from the load's part of its document, and from pairs of a name and a text.
func ownApp(t testing.TB, document string, others ...string) string {
	dir, tree := t.TempDir(), fstest.MapFS{folder.DocumentName: {Data: []byte("name: a\ntarget: {service: a, port: 80, namespace: a}\n" + document)}}
	for pair := range slices.Chunk(others, 2) {
		tree[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func ownConfig(generator, workload, target string) spec.Load {
	config := configFor(generator, target)
	config.Workload = workload
	return config
}

// underWrk runs trial.lua with its meter under plain wrk, which sends as fast as one connection allows.
func underWrk(t *testing.T, config spec.Load, app string) (printed wrk2Record, log string) {
	j := job{Load: config, request: Request{App: app, Trial: 1}, scripts: t.TempDir()}
	if err := os.CopyFS(j.scripts, load.Scripts); err != nil {
		t.Fatal(err)
	}
	if err := j.openOwn(); err != nil {
		t.Fatal(err)
	}
	settings := j.scriptSettings("trial")
	for name, value := range map[string]int{"RUN_S": 3, "LEAD_IN_S": 0, "SLA_S": 1, "WINDOW_S": 3} {
		settings["KNEEPOINT_"+name] = value
	}
	cmd := command(t.Context(), "wrk", []string{"-t1", "-c1", "-d2", "-s", filepath.Join(j.scripts, "wrk2", "trial.lua"), config.TargetURL}, settings)
	cmd.Dir = filepath.Dir(j.own.script)
	out, err := cmd.CombinedOutput()
	_, line, _ := strings.Cut(string(out), "\nkneepoint ")
	if err != nil || json.NewDecoder(strings.NewReader(line)).Decode(&printed) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return printed, string(out)
}

func TestBothGeneratorsSendAListAlikeWithEveryValueEscaped(t *testing.T) {
	t.Parallel()
	const awkward = `a "b"/c&d=é\`
	app := ownApp(t, `
values:
  id: {from: 4000000001, to: 4000000003}
  name: {file: users.csv, column: name}
  town: {file: users.csv, column: town}
  token: {secret: login, key: token}
requests:
  - {name: read, weight: 2, path: "/users/$(name)?q=$(name)&id=$(id)&again=$(id)", expect: {contains: found}}
  - {name: json, method: post, path: /json, body: {name: $(name), town: $(town)}, headers: {authorization: Bearer $(token)}, expect: {status: [201, 202]}}
  - {name: form, method: PUT, path: /form, body: name=$(name)&keep=$$(id), sla: 2s}
  - {name: unused, weight: 0, path: /unused}
`, "users.csv", "name,town\n\""+strings.ReplaceAll(awkward, `"`, `""`)+"\",one\nplain,two\n")

	var mutex sync.Mutex
	seen := map[bool][]string{}
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		var sent struct{ Name, Town string }
		right := r.Host != "" && slices.Contains([]string{awkward, "plain"}, r.FormValue("q")+r.FormValue("name"))
		switch r.URL.Path {
		case "/json":
			right = json.Unmarshal(body, &sent) == nil && map[string]string{awkward: "one", "plain": "two"}[sent.Name] == sent.Town &&
				r.Header.Get("Authorization") == "Bearer "+token && r.Header.Get("Content-Type") == "application/json"
			w.WriteHeader(http.StatusCreated)
		case "/form":
			right = right && r.FormValue("keep") == "$(id)"
		default:
			right = right && r.URL.Path == "/users/"+r.FormValue("q") && r.FormValue("id") == r.FormValue("again") && strings.HasPrefix(r.FormValue("id"), "400000000")
		}
		mutex.Lock()
		defer mutex.Unlock()
		if !right {
			t.Errorf("got %s %s %s", r.Method, r.RequestURI, body)
		}
		if r.UserAgent() != "kneepoint-settle" {
			isK6 := strings.Contains(r.UserAgent(), "k6")
			seen[isK6] = append(seen[isK6], fmt.Sprint(r.Method, r.RequestURI, string(body)))
		}
		_, _ = io.WriteString(w, "found")
	})

	printed, _ := underWrk(t, ownConfig(spec.WRK2, spec.RequestList, target), app)
	if line := printed.timeline(1, 3); len(printed.Errors) > 0 || line.Served[0] == 0 || *line.MeanMS[0] <= 0 {
		t.Errorf("wrk saw %v in %+v", printed.Errors, line)
	}
	o := runK6(t, ownConfig(spec.K6, spec.RequestList, target), Request{Trial: 1, App: app, Rate: 50, Duration: 3 * time.Second}, nil)
	expect(t, o, record.Pass, "")
	if len(o.Requests) != 3 || o.Requests[0].Due <= o.Requests[1].Due || o.Requests[2].LatencyMS != 2000 || o.Requests[2].P99MS == nil || o.Timeline.Steps() != 3 {
		t.Errorf("got %+v and %+v", o.Requests, o.Timeline)
	}
	mutex.Lock()
	defer mutex.Unlock()
	// Requests in flight together may arrive in either order, so the draws are compared as sets.
	first := func(requests []string) []string {
		return slices.Sorted(slices.Values(requests[:min(len(requests), 150)]))
	}
	if len(seen[true]) == 150 && len(seen[false]) >= 150 && !slices.Equal(first(seen[true]), first(seen[false])) {
		t.Errorf("k6 sent\n%q\nand wrk\n%q", first(seen[true]), first(seen[false]))
	}
}

func TestBothGeneratorsHoldEachReplyToWhatIsExpected(t *testing.T) {
	t.Parallel()
	app := ownApp(t, "requests: [{path: /, expect: {contains: 'a.b'}}]")
	received := new(atomic.Int64)
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var n int64
		if r.UserAgent() != "kneepoint-settle" {
			n = received.Add(1)
		}
		w.WriteHeader(map[bool]int{true: http.StatusNotModified, false: http.StatusAccepted}[n == 2])
		_, _ = io.WriteString(w, map[bool]string{true: "axb", false: "(a.b)"}[n == 3])
	})
	const want = "map[status 304:1 wrong body:1]"
	if printed, _ := underWrk(t, ownConfig(spec.WRK2, spec.RequestList, target), app); fmt.Sprint(printed.Errors) != want {
		t.Errorf("wrk found %v", printed.Errors)
	}
	if o := runK6(t, ownConfig(spec.K6, spec.RequestList, target), Request{Trial: 1, App: app, Rate: 50, Duration: 2 * time.Second}, received); fmt.Sprint(o.Errors) != want {
		t.Errorf("k6 found %v", o.Errors)
	}
}

func TestAnOrdinaryLuaScriptRunsAsUnderWrk(t *testing.T) {
	t.Parallel()
	app := ownApp(t, "wrk2: load/test.lua\nvalues: {TOKEN: {secret: login, key: token}}", "load/paths.lua", `return { "/login", "/data" }`, "load/test.lua", `
local paths, threads = require("paths"), {}
wrk.method, wrk.body = "POST", os.getenv("TOKEN")
function setup(thread) thread:set("id", 7); threads[1] = thread end
function init() sent, replies = 0, 0; assert(request():find("/login")) end
request = function() return wrk.format(nil, paths[1]) end
function response(status, headers)
  replies = replies + 1
  if replies == 2 then request = function() return wrk.format(nil, paths[2] .. id) end end
end
function done() io.write("the script counted " .. threads[1]:get("replies")) end
`)
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(map[bool]int{true: http.StatusFound, false: http.StatusForbidden}[r.URL.Path == "/data7" && string(body) == token])
	})
	printed, log := underWrk(t, ownConfig(spec.WRK2, spec.LuaScript, target), app)
	if fmt.Sprint(printed.Errors) != "map[status 403:2]" || !strings.Contains(log, fmt.Sprintf("the script counted %.0f", printed.Threads[0].Replies)) {
		t.Errorf("got %s", log)
	}
}

func TestAnOrdinaryK6ScriptRunsAtOurRate(t *testing.T) {
	t.Parallel()
	app := ownApp(t, "k6: load/test.js\nvalues: {TOKEN: {secret: login, key: token}}",
		"load/paths.json", `["/items/1"]`,
		"load/lib/api.js", `import { get } from 'k6/http'; export const fetch = (path, tags) => get(__ENV.BASE_URL + path, { tags });`,
		"load/test.js", `
import { check, sleep } from 'k6';
import { SharedArray } from 'k6/data';
import { fetch } from './lib/api.js';
const paths = new SharedArray('paths', () => JSON.parse(open('./paths.json')));
export const options = { vus: 1, stages: [{ duration: '1h', target: 9 }], thresholds: { checks: [{ threshold: 'rate>2', abortOnFail: true }] } };
export function setup() { return { session: fetch('/login?token=' + encodeURIComponent(__ENV.TOKEN)).body }; }
export function teardown() { fetch('/logout'); }
export default function ({ session }) {
  console.log(__ENV.TOKEN);
  const reply = fetch(paths[0] + '?session=' + session);
  check(reply, { 'is found': (r) => r.body !== 'missing' });
  if (reply.body === 'odd') throw new Error('odd reply');
  sleep(1.2);
  fetch('/basket', { name: 'basket' });
}`)
	var items, logouts atomic.Int64
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("token") == token:
			_, _ = io.WriteString(w, "s1")
		case r.FormValue("session") == "s1":
			// The try and the lead-in come first.
			_, _ = io.WriteString(w, map[int64]string{120: "missing", 121: "odd"}[items.Add(1)])
		case r.URL.Path == "/logout":
			logouts.Add(1)
		}
	})
	config, request := ownConfig(spec.K6, spec.K6Script, target), Request{Trial: 1, App: app, Rate: 50, Duration: 3 * time.Second}
	part := Run(t.Context(), config, request)
	if fmt.Sprint(part.Errors) != "map[check: is found:1 exception: Error: odd reply:1]" || part.Due != 150 || part.Problems != nil || logouts.Load() != 2 {
		t.Fatalf("got %v of %d, with %q and %d teardowns:\n%s", part.Errors, part.Due, part.Problems, logouts.Load(), part.Log)
	}
	if o := judge(config, request, part); *o.P50MS > 1000 || o.Requests[0].Name != "GET /items/ID" || o.Requests[1].Name != "basket" || o.Timeline.Steps() != 3 {
		t.Errorf("got %s, of %+v", o.Summary(), o.Requests)
	}
	if part.Iteration.LengthS < 1.2 || part.Iteration.Requests != 2 || !strings.Contains(part.Log, "REDACTED") || strings.Contains(part.Log, token) {
		t.Errorf("got %+v, and the log %.200s", part.Iteration, part.Log)
	}
}

func TestAK6ScriptsHandshakesAreSpreadOutAndEndBeforeTheLoad(t *testing.T) {
	t.Parallel()
	var lock sync.Mutex
	var opened []time.Time
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		lock.Lock()
		defer lock.Unlock()
		if state == http.StateNew {
			opened = append(opened, time.Now())
		}
	}
	server.StartTLS()
	app := ownApp(t, "k6: a.js", "a.js", `import { get } from 'k6/http'; export default () => get(__ENV.BASE_URL);`)
	part := Run(t.Context(), ownConfig(spec.K6, spec.K6Script, server.URL), Request{Trial: 1, App: app, Rate: 50, Duration: time.Second})
	server.Close()
	if part.Due != 50 || part.Problems != nil || len(opened) < part.Generator.Threads {
		t.Fatalf("%d were due, on %d connections, with %q:\n%s", part.Due, len(opened), part.Problems, part.Log)
	}
	// A busy machine may make k6 use a few VUs out of turn.
	last := opened[len(opened)-5]
	if took := last.Sub(opened[len(opened)-part.Generator.Threads]); took < 10*time.Second || part.Start.Sub(last) < 3*time.Second {
		t.Errorf("the handshakes took %s, and ended %s before the window", took, part.Start.Sub(last))
	}
}

func TestTryingNamesWhatIsWrongBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no such "+r.FormValue("t"), http.StatusNotFound)
	})
	const imports = "import http from 'k6/http';\nconst url = __ENV.BASE_URL;\n"
	for want, script := range map[string]string{
		"k6 did not load the script: test.js:3": "import './absent.js'; export default function () {}",
		"test.js:3:27":                          "export default function ( {",
		"Error: no login at setup (test.js":     "export function setup() { throw new Error('no login'); } export default function () {}",
		"the first with status 404":             "export default function () { http.get(url); }",
		"sent no HTTP request":                  "export default function () {}",
		"which is not the target":               "export default function () { http.get('" + elsewhere(t) + "'); }",
		"scenarios that do different":           "export const options = { scenarios: { a: { exec: 'a' }, b: {} } }; export function a() {}; export default a;",
	} {
		part := Run(t.Context(), ownConfig(spec.K6, spec.K6Script, target), Request{App: ownApp(t, "k6: test.js", "test.js", imports+script), Rate: 1, Duration: time.Second})
		if len(part.Problems) != 1 || !strings.Contains(part.Problems[0], want) {
			t.Errorf("got %q, want %s", part.Problems, want)
		}
	}
	app := ownApp(t, "values: {t: {secret: a, key: b}}\nrequests: [{name: list, path: '/?t=$(t)'}]")
	part := Run(t.Context(), ownConfig(spec.K6, spec.RequestList, target), Request{App: app, Rate: 1, Duration: time.Second})
	if want := `the request list failed: it got status 404, with the body "no such REDACTED"`; !strings.Contains(fmt.Sprint(part.Problems), want) {
		t.Errorf("got %q", part.Problems)
	}
}

// elsewhere is a server on another loopback address.
func elsewhere(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
	return "http://" + listener.Addr().String()
}
