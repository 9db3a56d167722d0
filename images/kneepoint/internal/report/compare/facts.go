package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/embedded"
	"kneepoint/images/kneepoint/internal/record"

	_ "embed"
	"text/template"
)

//go:embed facts.yaml
var factsYAML []byte

var facts = embedded.YAML[struct {
	Nodes    []nodeFact
	Settings []string
}](factsYAML)

type nodeFact struct{ What, Value, Effect string }

func (f nodeFact) reader() func(node) string {
	value := template.Must(template.New(f.What).Parse(f.Value))
	return func(n node) string {
		var text strings.Builder
		lo.Must0(value.Execute(&text, n))
		return lo.Ternary(text.String() == "0", "", text.String())
	}
}

// node is all that a run knows of one.
type node struct {
	record.Node
	record.Hardware
}

func (n node) MemoryGiB() int64 { return (n.MemoryBytes + 1<<29) >> 30 }

func describeNodes(run record.Result, nodes []record.Node, describe func(node) string) []string {
	return lo.Map(nodes, func(n record.Node, _ int) string { return describe(node{n, run.Hardware[n.Name]}) })
}

func (n node) shape() string {
	return strings.Join(distinct([]string{n.InstanceType, cmp.Or(n.CPUModel, n.Architecture), fmt.Sprintf("%d CPUs", n.CPUs)}), ", ")
}

func (s System) nodeShape() string {
	if s.saved == nil {
		return ""
	}
	shapes := distinct(describeNodes(*s.saved, s.saved.Nodes.Measured, node.shape))
	slices.Sort(shapes)
	return strings.Join(shapes, " / ")
}
