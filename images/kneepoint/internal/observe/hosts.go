package observe

import (
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/samber/lo"
)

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

// withHosts puts the hosts' pattern in the place of $hosts in a query.
func withHosts(query string, hosts []Host) string {
	return strings.ReplaceAll(query, "$hosts", AnyOf(hosts))
}

// NamesOf lists the hosts' names.
func NamesOf(hosts []Host) []string {
	return lo.Map(hosts, func(host Host, _ int) string { return host.Name })
}
