// Package hardware reads, from inside a pod, the facts of a node that are known to skew a comparison.
package hardware

import (
	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	"cmp"
	_ "embed"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/plumbing/sysfiles"
	"kneepoint/images/kneepoint/internal/record"
)

const cpuFolder = "sys/devices/system/cpu/"

//go:embed names.yaml
var namesYAML []byte

var names = embedded.YAML[struct {
	ArmCores         map[string]string
	Firmware, Clocks []sign
}](namesYAML)

// Read takes the facts from the proc and sys folders of root. It needs no privilege, and so never looks in
// /sys/firmware, which container runtimes mask.
func Read(root fs.FS) record.Hardware {
	node := tree{sysfiles.Tree{FS: root}}
	cpus := node.cpuInfo()
	facts := record.Hardware{
		Machine:    node.machine(),
		CPUModel:   cpus.model(),
		Governor:   strings.Join(node.distinct(cpuFolder+"cpufreq/policy*/scaling_governor"), ", "),
		Boost:      node.boost(),
		Hypervisor: node.hypervisor(cpus),
		IdleDriver: node.Text(cpuFolder + "cpuidle/current_driver"),
		MTU:        node.mtu(),
		Lacks:      cpus.lacks(),
	}
	node.countTopology(&facts)
	return facts
}

// tree is a node's /proc and /sys.
type tree struct{ sysfiles.Tree }

func (t tree) glob(pattern string) []string {
	paths, _ := fs.Glob(t.FS, pattern)
	return paths
}

// distinct returns the different contents of the files that match.
func (t tree) distinct(pattern string) []string {
	return distinct(lo.Map(t.glob(pattern), func(path string, _ int) string { return t.Text(path) }))
}

// distinct sorts values, and drops repeats and empty ones.
func distinct(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" })
}

func (t tree) boost() string {
	if noTurbo := t.Text(cpuFolder + "intel_pstate/no_turbo"); noTurbo != "" {
		return map[string]string{"0": "on", "1": "off"}[noTurbo]
	}
	enabled := t.Text(cpuFolder + "cpufreq/boost")
	if policies := t.distinct(cpuFolder + "cpufreq/policy*/boost"); enabled == "" && len(policies) > 0 {
		enabled = slices.Max(policies)
	}
	return map[string]string{"0": "off", "1": "on"}[enabled]
}

// mtu is that of the default route's interface. A pod with only IPv6 has no such route in this table.
func (t tree) mtu() int {
	device := ""
	for line := range strings.Lines(t.Text("proc/net/route")) {
		const destination, mask = 1, 7
		if route := strings.Fields(line); len(route) > mask && route[destination] == "00000000" && route[mask] == "00000000" {
			device = cmp.Or(device, route[0])
		}
	}
	mtu, _ := strconv.Atoi(t.Text("sys/class/net/" + cmp.Or(device, "eth0") + "/mtu"))
	return mtu
}
