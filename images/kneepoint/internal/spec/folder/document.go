package folder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"kneepoint/images/kneepoint/internal/spec"
)

// Document is an application.yaml as a user writes it. docs/your-service.md explains each field.
type Document struct {
	Name string
	// Deploy is absent if the target already runs.
	Deploy *Deploy
	Target spec.Service
	// Requests, K6 and WRK2 are the three kinds of load, of which a document has one.
	Requests []Request
	K6       string `yaml:"k6"`
	WRK2     string `yaml:"wrk2"`
	Values   map[string]Value
	// Files are those that a script opens by a name that it works out.
	Files   list[string]
	Prepare string
	// Reset is pods, none, or the file of a Job.
	Reset  string
	Traces *Traces
}

// Deploy has one of Manifests, Kustomize and Helm.
type Deploy struct {
	Manifests list[string]
	Kustomize string
	Helm      *Helm
	// Secrets are copied from the workflows' namespace.
	Secrets list[string]
}

// Helm is a chart in the folder, or one in a repository.
type Helm struct {
	Chart, Repo, Version, Release string
	// Values are files, or values written in place. Later ones win.
	Values list[Structure]
}

// Traces says that the application sends OTLP. Service defaults to the name of the target's workload.
type Traces struct{ Service string }

// list may be written as one item without brackets.
type list[T any] []T

func (l *list[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]T)(l))
}

// Structure is text, or else a YAML map or list as JSON.
type Structure struct {
	Text   string
	IsJSON bool
}

// UnmarshalYAML keeps text as it was typed.
func (s *Structure) UnmarshalYAML(node *yaml.Node) error {
	if s.IsJSON = node.Kind != yaml.ScalarNode; !s.IsJSON {
		return node.Decode(&s.Text)
	}
	keepAsText(node)
	var value any
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := cmp.Or(node.Decode(&value), encoder.Encode(value)); err != nil {
		return fmt.Errorf("line %d: this can't be written as JSON: %w", node.Line, err)
	}
	s.Text = strings.TrimSpace(encoded.String())
	return nil
}

// keepAsText stops YAML from reading a date as a time, or a key as a number, neither of which JSON has.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; child.Tag == "!!timestamp" || (isKey && child.Tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}

// goTypes are how the YAML library's messages name this program's types.
var goTypes = []struct {
	expression *regexp.Regexp
	words      string
}{
	{regexp.MustCompile(`field (.+) not found in type \S+`), "there is no field $1 here"},
	{regexp.MustCompile(`cannot unmarshal !!\w+ (.*)into \*?int\d*`), "${1}must be a whole number"},
	{regexp.MustCompile(`cannot unmarshal !!\w+ (.*)into string`), "${1}must be text"},
	{regexp.MustCompile(`cannot unmarshal !!\w+ (.*)into \[]\S+`), "${1}must be a list"},
	{regexp.MustCompile(`cannot unmarshal !!\w+ (.*)into \S+`), "${1}must be a map of fields"},
	{regexp.MustCompile(`yaml: (unmarshal errors:\n *)?`), ""},
}

func parseDocument(text []byte) (d Document, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err = decoder.Decode(&d); errors.Is(err, io.EOF) {
		return d, errors.New("the file is empty")
	} else if err != nil {
		message := err.Error()
		for _, goType := range goTypes {
			message = goType.expression.ReplaceAllString(message, goType.words)
		}
		return d, errors.New(message)
	}
	var next any
	if err := decoder.Decode(&next); next != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return d, errors.New("there is more after a ---: put the manifests in files of their own")
	}
	for i, request := range d.Requests {
		d.Requests[i].Method = strings.ToUpper(cmp.Or(request.Method, http.MethodGet))
	}
	return d, errors.Join(d.check()...)
}

// plainName keeps a name whole in a list of parameters, a table and a label.
var plainName = regexp.MustCompile(`^[^\p{Cc},=]{1,80}$`)

func (d Document) check() (p spec.Checks) {
	isLabel := func(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
	p.Require(plainName.MatchString(d.Name), "name", "give one line of at most 80 characters, with no comma or =")
	p.Require(isLabel(d.Target.Service), "target.service", "give the name of a Service, not %.80q", d.Target.Service)
	p.Require(d.Target.Port >= 1 && d.Target.Port <= 65535, "target.port", "give the number of one of the Service's ports")
	p.Require(slices.Contains([]string{"", "http", "https"}, d.Target.Scheme), "target.scheme", "must be http or https")
	p.Require(lo.Count([]bool{len(d.Requests) > 0, d.K6 != "", d.WRK2 != ""}, true) == 1, "requests", "give exactly one of requests, k6 and wrk2")
	if d.Deploy == nil {
		p.Require(isLabel(d.Target.Namespace), "deploy", "give manifests, kustomize or helm, or else the target.namespace in which the Service already runs")
		p.Require(d.Prepare == "" && cmp.Or(d.Reset, "none") == "none", "reset", "a Service that already runs is neither prepared nor reset")
		p.Require(d.Traces == nil || d.Traces.Service != "", "traces.service", "give the name under which the Service reports")
		return p
	}
	p.Require(d.Target.Namespace == "", "target.namespace", "is for a Service that already runs; with deploy, each run has a namespace of its own")
	p.Require(lo.Count([]bool{len(d.Deploy.Manifests) > 0, d.Deploy.Kustomize != "", d.Deploy.Helm != nil}, true) == 1,
		"deploy", "give exactly one of manifests, kustomize and helm")
	if chart := d.Deploy.Helm; chart != nil {
		p.Require(chart.Chart != "", "deploy.helm.chart", "give a folder, a .tgz file, an oci:// address, or a name in repo")
		p.Require(chart.IsRemote() == (chart.Version != ""), "deploy.helm.version", "a chart in a repository needs one, and no other chart has one")
		p.Require(chart.Release == "" || isLabel(chart.Release), "deploy.helm.release", "must be lower-case letters, digits and dashes")
	}
	return p
}

// IsRemote reports whether Helm must download the chart.
func (h Helm) IsRemote() bool { return h.Repo != "" || spec.IsURL(h.Chart) }

// ResetJob is the file of the Job that resets the application, if it has one.
func (d Document) ResetJob() string {
	return lo.Ternary(slices.Contains([]spec.Reset{spec.ResetPods, spec.ResetNone}, spec.Reset(d.Reset)), "", d.Reset)
}

// Workload is the kind of the document's load.
func (d Document) Workload() string {
	return lo.If(d.K6 != "", spec.K6Script).ElseIf(d.WRK2 != "", spec.LuaScript).Else(spec.RequestList)
}

// Own returns what a run keeps of the application. Its digest covers the files that have been read so far.
func (f *Folder) Own() spec.Own {
	d := f.Document
	own := spec.Own{
		Name: d.Name, Digest: f.digest(), Target: d.Target, Helm: d.Deploy != nil && d.Deploy.Helm != nil,
		Reset: spec.Reset(cmp.Or(d.Reset, string(spec.ResetPods))), TraceService: lo.FromPtr(d.Traces).Service, Workload: d.Workload(),
	}
	if d.Deploy == nil {
		own.Reset = spec.ResetNone
	} else if d.ResetJob() != "" {
		own.Reset = spec.ResetJob
	}
	own.Requests, _ = d.requestTypes() // Open has refused any that are wrong.
	for _, name := range d.secretNames() {
		own.Secrets = append(own.Secrets, spec.SecretKey{Secret: d.Values[name].Secret, Key: d.Values[name].Key})
	}
	return own
}
