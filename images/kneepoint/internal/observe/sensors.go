package observe

import (
	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	_ "embed"
	"path"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/record"
)

//go:embed sensors.yaml
var sensorsYAML []byte

var sensors = embedded.YAML[[]sensor](sensorsYAML)

// sensor is zones that don't overlap.
type sensor struct {
	Source string
	Scope  record.PowerScope
	Zones  []zone
}

// zone is the series of one kind of part, such as the CPU packages.
type zone struct {
	// Series is the name to give a user who lacks it.
	Series   string
	Selector string
	// Only, if given, is a query for the parts that count.
	Only string
	// Node is the label that says whose series it is, and Parts are the labels that tell a node's parts apart.
	Node  model.LabelName
	Parts []model.LabelName
	// Joules marks a counter of energy. Otherwise the series is a gauge of watts.
	Joules bool
	// Nested means that the largest series includes the others.
	Nested bool
}

// identity ignores where an exporter has mounted sysfs.
func (z zone) identity(labels model.Metric) string {
	labels = labels.Clone()
	labels["path"] = model.LabelValue(path.Base(string(labels["path"])))
	return By(z.Parts...)(labels)
}

// alive is a query for the zone's series that give a reading now. A virtual machine may have counters that never move,
// and a BMC that can't measure may say 0.
func (z zone) alive() string {
	query := z.Selector + " > 0"
	if z.Joules {
		query = z.Selector + " and changes(" + z.Selector + "[2m]) > 0"
	}
	if z.Only != "" {
		query += " and on (instance, chip, sensor) (" + z.Only + ")"
	}
	return query
}
