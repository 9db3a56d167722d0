package spec

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"dario.cat/mergo"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/embedded"
	"kneepoint/kustomize"
)

// document is an Application as it is written, before the run's parameters have chosen among its choices.
type document struct {
	Application
	Choices []struct {
		// When lists, by parameter, the values for which the choice applies.
		When map[string][]string `json:"when"`
		Application
	} `json:"choices"`
}

// builtIn returns the documents that come with Kneepoint. Each call has its own copies, as merging changes them.
func builtIn() (documents []document) {
	lo.Must0(json.Unmarshal(builtInJSON(), &documents))
	return documents
}

var builtInJSON = sync.OnceValue(func() []byte {
	var documents []document
	for _, file := range lo.Must(fs.Glob(kustomize.Files, "*/application.yaml")) {
		written := embedded.YAML[document](lo.Must(kustomize.Files.ReadFile(file)))
		written.Deploy.Folder = path.Dir(file)
		documents = append(documents, written)
	}
	return lo.Must(json.Marshal(documents))
})

// Applications returns the built-in applications, without their choices.
func Applications() (all []Application) {
	for _, written := range builtIn() {
		all = append(all, written.Application)
	}
	return all
}

// Application returns the application with the choices that d makes. It is empty if there is none of that name.
func (d Deployment) Application() Application {
	if d.Own != nil {
		return d.Own.application()
	}
	documents, chosen := builtIn(), d.choices()
	i := slices.IndexFunc(documents, func(written document) bool { return slices.Contains(written.Apps, d.App) })
	if i < 0 {
		return Application{}
	}
	application := documents[i].Application
	for _, choice := range documents[i].Choices {
		applies := true
		for parameter, values := range choice.When {
			applies = applies && slices.Contains(values, chosen[parameter])
		}
		if applies {
			_ = mergo.Merge(&application, choice.Application, mergo.WithOverride, mergo.WithAppendSlice) // It fails only for unlike types.
		}
	}
	return application
}

// Pattern is a regular expression that must match a whole name. An empty one matches none.
type Pattern string

// A diagnosis matches a few patterns many thousands of times.
var compiled sync.Map

func (p Pattern) compile() *regexp.Regexp {
	expression, known := compiled.Load(p)
	if !known {
		expression, _ = compiled.LoadOrStore(p, regexp.MustCompile("^(?:"+string(p)+")$"))
	}
	return expression.(*regexp.Regexp)
}

// Matches reports whether name is one of the pattern's.
func (p Pattern) Matches(name string) bool { return p != "" && p.compile().MatchString(name) }

// Template is a Go template over a Deployment. Its result is always used as one value, and never read as YAML.
type Template string

// Fill returns a template's text. replicas has the workloads' counts, for the templates that list their pods.
func (d Deployment) Fill(text Template, replicas map[string]int) string {
	var filled strings.Builder
	parsed := template.Must(template.New("").Funcs(template.FuncMap{
		"random":   rand.Text,
		"decimal":  func(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) },
		"replicas": func(workload string) int { return replicas[workload] },
		// each repeats an item, with 0, 1 and so on in place of #, and commas between.
		"each": func(count int, item string) string {
			return strings.Join(lo.Times(count, func(i int) string { return strings.ReplaceAll(item, "#", strconv.Itoa(i)) }), ",")
		},
	}).Parse(string(text)))
	if err := parsed.Execute(&filled, d); err != nil {
		panic(fmt.Sprintf("an embedded application.yaml has a bad template: %v", err))
	}
	return filled.String()
}

// KnownCapacity is the requests a second that the application is built to serve, or 0.
func (d Deployment) KnownCapacity() int {
	capacity, _ := strconv.Atoi(d.Fill(d.Application().Capacity, nil))
	return capacity
}
