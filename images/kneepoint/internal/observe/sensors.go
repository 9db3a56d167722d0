package observe

import (
	"path"
	"strings"

	"github.com/prometheus/common/model"

	"kneepoint/images/kneepoint/internal/record"
)

// zone is the series of one kind of part, such as the CPU packages. In its queries $hosts matches the measured nodes.
type zone struct {
	// series is the name to give a user who lacks it.
	series   string
	selector string
	// only, if given, is a query for the identities that count.
	only string
	// node is the label that says whose series it is.
	node     model.LabelName
	identity Identity
	// joules marks a counter of energy. Otherwise the series is a gauge of watts.
	joules bool
	// nested means that the largest series includes the others.
	nested bool
}

// sensor is zones that don't overlap.
type sensor struct {
	source string
	scope  record.PowerScope
	zones  []zone
}

// sensors are in order of preference. The live rule in alerts/power.yaml follows it.
var sensors = []sensor{
	{"ipmi", record.WholeMachine, []zone{{
		series:   "ipmi_dcmi_power_consumption_watts",
		selector: `ipmi_dcmi_power_consumption_watts{instance=~$hosts}`,
		node:     "instance", identity: By(),
	}}},
	{"redfish", record.WholeMachine, []zone{{
		series:   "idrac_power_control_consumed_watts",
		selector: `idrac_power_control_consumed_watts{instance=~$hosts}`,
		node:     "instance", identity: By("id"), nested: true,
	}}},
	{"rapl", record.PackageAndDRAM, []zone{rapl("package"), rapl("dram")}},
	{"rapl", record.CPUPackage, []zone{rapl("package")}},
	{"rapl", record.Platform, []zone{rapl("psys")}},
	{"ampere-hwmon", record.CPUPackage, []zone{{
		series:   "node_hwmon_power_watt of the chip apm_xgene",
		selector: `node_hwmon_power_watt{instance=~$hosts}`,
		only: `node_hwmon_sensor_label{instance=~$hosts, label=~"(?i)(cpu|io).power"}` +
			` and on (instance, chip) node_hwmon_chip_names{chip_name="apm_xgene"}`,
		node: "instance", identity: By("chip", "sensor"),
	}}},
	{"kepler", record.PackageAndDRAM, []zone{kepler("package"), kepler("dram")}},
	{"kepler", record.CPUPackage, []zone{kepler("package")}},
	{"kepler", record.Platform, []zone{kepler("psys")}},
}

// rapl matches both ways in which node_exporter names a zone, and leaves out the copy under intel-rapl-mmio.
func rapl(name string) zone {
	return zone{
		series: "node_rapl_" + name + "_joules_total",
		selector: strings.ReplaceAll(`{__name__=~"node_rapl_(ZONE(_[0-9]+_die_[0-9]+)?_)?joules_total", rapl_zone=~"ZONE.*|",`+
			` path=~".*/intel-rapl:[0-9:]+", instance=~$hosts}`, "ZONE", name),
		node: "instance", identity: zoneFolder, joules: true,
	}
}

func kepler(name string) zone {
	return zone{
		series:   "kepler_node_cpu_joules_total",
		selector: `kepler_node_cpu_joules_total{zone=~"` + name + `.*", path!~".*intel-rapl-mmio.*", node_name=~$hosts}`,
		node:     "node_name", identity: zoneFolder, joules: true,
	}
}

// zoneFolder ignores where an exporter has mounted sysfs.
func zoneFolder(labels model.Metric) string {
	return path.Base(string(labels["path"])) + " " + string(labels["zone"])
}

// alive is a query for the zone's series that give a reading now. A virtual machine may have counters that never move,
// and a BMC that can't measure may say 0.
func (z zone) alive() string {
	query := z.selector + " > 0"
	if z.joules {
		query = z.selector + " and changes(" + z.selector + "[2m]) > 0"
	}
	if z.only != "" {
		query += " and on (instance, chip, sensor) (" + z.only + ")"
	}
	return query
}
