package folder

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"kneepoint/images/kneepoint/internal/spec"
)

const head = "name: shop\ndeploy: {manifests: k8s}\ntarget: {service: shop, port: 80}\n"

// open takes the text of app/application.yaml, and then pairs of a name and a text.
func open(t *testing.T, document string, others ...string) (*Folder, error) {
	t.Helper()
	root, tree := t.TempDir(), fstest.MapFS{"app/" + DocumentName: {Data: []byte(document)}}
	for pair := range slices.Chunk(others, 2) {
		tree[filepath.Join("app", pair[0])] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	return Open(root, filepath.Join(root, "app"))
}

func mustOpen(t *testing.T, document string, others ...string) *Folder {
	t.Helper()
	f, err := open(t, document, others...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTheDocumentOfTheManual(t *testing.T) {
	own := mustOpen(t, `
name: shop
deploy: {kustomize: k8s}
target: {service: frontend, port: 80}
requests:
  - {name: list, weight: 9, path: /items, expect: {status: 200, contains: '"items"'}}
  - {name: order, weight: 1, method: POST, path: /orders, body: '{"item":7}', sla: 1s}
prepare: seed-job.yaml
reset: pods
`).Own()
	want := spec.Own{
		Name: "shop", Digest: own.Digest, Target: spec.Service{Service: "frontend", Port: 80}, Reset: spec.ResetPods, Workload: spec.RequestList,
		Requests: []spec.RequestType{{Name: "list", Weight: 9}, {Name: "order", Weight: 1, LatencyMS: 1000}},
	}
	if !reflect.DeepEqual(own, want) {
		t.Errorf("got %+v", own)
	}
}

func TestEachMistakeIsNamed(t *testing.T) {
	const get = "requests: [{path: /}]\n"
	for document, want := range map[string]string{
		"":                                 "the file is empty",
		head + "request: [{path: /}]":      "line 4: there is no field request here",
		head + "requests: {path: /}":       "line 4: must be a list",
		head + get + "---\nkind: Service":  "more after a ---",
		head + get + "k6: test.js":         "exactly one of requests, k6 and wrk2",
		head + get + "name: again":         `"name" already defined`,
		head + "k6: absent.js":             "absent.js: file does not exist",
		head + "k6: fixed.js":              "never reads __ENV.BASE_URL",
		head + "k6: ../../../etc/hostname": "outside the application's files",

		"name: a\ntarget: {service: a, port: http}\n" + get:                                     "`http` must be a whole number",
		"name: a\ntarget: {service: a, port: 80}\n" + get:                                       "or else the target.namespace",
		"name: a\ntarget: {service: a.example.com, port: 80, namespace: b}\n" + get:             "target.service",
		"name: a\ntarget: {service: a, port: 80, namespace: b}\nreset: pods\n" + get:            "neither prepared nor reset",
		"name: a\ndeploy: {helm: {chart: a, repo: x}}\ntarget: {service: a, port: 80}\n" + get:  "deploy.helm.version",
		"name: a\ndeploy: {kustomize: .}\ntarget: {service: a, port: 80, namespace: b}\n" + get: "is for a Service that already runs",

		head + "requests: [{path: 'http://example.com/'}]":                     "must start with /",
		head + "requests: [{path: /, weight: 0}]":                              "at least one weight",
		head + "requests: [{path: /, weight: -1}]":                             "negative",
		head + "requests: [{path: /, sla: 200}]":                               "requests[0].sla",
		head + "requests: [{path: /}, {path: /}]":                              `another request is called "GET /"`,
		head + "requests: [{path: /$(id)}]":                                    "values has no id",
		head + "requests: [{path: /, headers: {A: \"b\\r\\nC: d\"}}]":          "no header can hold",
		head + "values: {id: {from: 1, to: 2}}\nrequests: [{path: '/${id}'}]":  "write $(id)",
		head + "values: {id: {from: 2, to: 1}}\n" + get:                        "the lower first",
		head + "values: {id: {file: users.csv}}\n" + get:                       `["id" "name"]`,
		head + "values: {id: {file: users.csv, column: name}}\n" + get:         "row 3 has no name",
		head + "values: {id: {secret: token}}\n" + get:                         "one of its keys",
		head + "values: {K6_VUS: {text: '9'}}\nwrk2: fixed.js":                 "sets this variable",
		head + "values: {url: {file: fixed.js}}\nrequests: [{path: '$(url)'}]": "must start with /",
	} {
		_, err := open(t, document, "fixed.js", "http.get('https://example.com')", "users.csv", "id,name\n1,Ann\n2,\n")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", document, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameDigest(t *testing.T) {
	const document, users = head + "values: {user: {file: users.csv, column: name}}\nrequests: [{path: /$(user)}]\n", "id,name\n1,Zoë\n"
	clean := mustOpen(t, document, "users.csv", users).Own().Digest
	for name, save := range map[string]func(string) string{
		"CRLF and a byte-order mark": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		if got := mustOpen(t, save("# A comment\n---\n"+document), "users.csv", save(users), "README.md", name).Own().Digest; got != clean {
			t.Errorf("%s changes the digest", name)
		}
	}
	if mustOpen(t, document, "users.csv", users+"2,Al\n").Own().Digest == clean || mustOpen(t, document+"reset: none", "users.csv", users).Own().Digest == clean {
		t.Error("a change leaves the digest as it was")
	}
}

func TestATableIsReadAsASpreadsheetSavesIt(t *testing.T) {
	for _, text := range []string{"id,Name\n1,\"a, b\"\n2,c\n", "\nid;name;\n1;a, b;\n2; c ;\n;;\n", "id\tname\n1\ta, b\n\n2\tc"} {
		if got, err := column(text, "name"); err != nil || !slices.Equal(got, []string{"a, b", "c"}) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestOnlyWhatAScriptNamesIsPacked(t *testing.T) {
	f := mustOpen(t, head+"k6: load/test.js\nfiles: extra",
		"load/test.js", "import { a } from './lib/a.js'; import http from 'k6/http'; open(`users.json`) // See '../.env'\nimport { b } from 'https://example.com/b/1.0/index.js'",
		"load/lib/a.js", `import "../../../common/b.js"; __ENV.BASE_URL`, "../common/b.js", "", "load/users.json", "[]",
		"extra/1.bin", "\x00", "extra/.hidden", "", ".env", "TOKEN=1", "../common/unused.js", "")
	packed, err := f.Pack()
	if err != nil {
		t.Fatal(err)
	}
	again, err := Unpack(map[string][]byte{PackedKey: packed}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"../common/b.js", DocumentName, "extra/1.bin", "load/lib/a.js", "load/test.js", "load/users.json"}
	if !slices.Equal(again.Names(), want) || again.Own().Digest != f.Own().Digest {
		t.Errorf("got %q", again.Names())
	}
	if len(f.Notes) != 1 || !strings.Contains(f.Notes[0], "https://example.com/b/1.0/index.js") {
		t.Errorf("got the notes %q", f.Notes)
	}
	if lua := mustOpen(t, head+"wrk2: a.lua", "a.lua", `require "lib.json"`, "lib/json.lua", ""); !slices.Contains(lua.Names(), "lib/json.lua") {
		t.Errorf("got %q", lua.Names())
	}
}

func TestUnpackingWritesNothingOutsideItsFolder(t *testing.T) {
	parent := t.TempDir()
	root := filepath.Join(parent, "root")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	_, err := Unpack(map[string][]byte{"../escaped": nil}, root)
	if _, statErr := os.Stat(filepath.Join(parent, "escaped")); err == nil || statErr == nil {
		t.Errorf("got %v and %v", err, statErr)
	}
}

func TestABodyInYAMLKeepsItsDatesAndKeys(t *testing.T) {
	f := mustOpen(t, head+"requests: [{path: /, body: {1: [2024-01-01, 2.5, <b>]}}]")
	if got := f.Document.Requests[0].Body.Text; got != `{"1":["2024-01-01",2.5,"<b>"]}` {
		t.Errorf("got %s", got)
	}
}
