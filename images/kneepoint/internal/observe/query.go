package observe

import (
	"context"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Prometheus answers PromQL. The zero time is its own present.
type Prometheus interface {
	At(ctx context.Context, query string, at time.Time) (model.Vector, error)
	Samples(ctx context.Context, query string, at time.Time) (model.Matrix, error)
}

// Read returns the samples of a selector that are inside the window.
func (w Window) Read(ctx context.Context, prometheus Prometheus, selector string) (Series, error) {
	matrix, err := prometheus.Samples(ctx, selector+"["+w.Range()+"]", w.End)
	return Series(matrix), err
}

// Host is a node as exporters know it: kube-prometheus labels its series with its name, and others with an address and port.
type Host struct {
	Name      string
	Addresses []string
}

// Is reports whether the value of a label such as instance means this host.
func (h Host) Is(value model.LabelValue) bool {
	name := string(value)
	if host, _, err := net.SplitHostPort(name); err == nil {
		name = host
	}
	return name == h.Name || slices.Contains(h.Addresses, name)
}

// AnyOf returns a quoted PromQL pattern for the label values that mean one of the hosts.
func AnyOf(hosts []Host) string {
	var names []string
	for _, host := range hosts {
		for _, name := range append([]string{host.Name}, host.Addresses...) {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	return strconv.Quote(`\[?(` + strings.Join(names, "|") + `)\]?(:[0-9]+)?`)
}
