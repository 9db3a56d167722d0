package sysfstree

// Sensor is the devices of one kind of machine.
type Sensor struct{ devices []device }

// device is a RAPL zone or a hwmon chip. Shares are of the tree's watts.
type device struct {
	folder, name string
	// parent is the device by whose path node_exporter names a chip.
	parent      string
	energyShare float64
	inputs      []input
}

type input struct {
	label string
	share float64
}

// RAPL has two sockets, whose package and dram zones add up to the tree's watts. The other zones overlap them.
var RAPL = Sensor{[]device{
	{folder: "class/powercap/intel-rapl:0", name: "package-0", energyShare: 0.5},
	{folder: "class/powercap/intel-rapl:0:0", name: "core", energyShare: 0.4},
	{folder: "class/powercap/intel-rapl:0:1", name: "dram", energyShare: 0.08},
	{folder: "class/powercap/intel-rapl:1", name: "package-1", energyShare: 0.35},
	{folder: "class/powercap/intel-rapl:1:0", name: "core", energyShare: 0.25},
	{folder: "class/powercap/intel-rapl:1:1", name: "dram", energyShare: 0.07},
	{folder: "class/powercap/intel-rapl:2", name: "psys", energyShare: 1.3},
	{folder: "class/powercap/intel-rapl-mmio:0", name: "package-0", energyShare: 0.5},
}}

// Ampere is an Altra, whose CPU and IO power add up to the tree's watts, with a GPU beside it.
var Ampere = Sensor{[]device{
	{folder: "class/hwmon/hwmon0", name: "apm_xgene", parent: "devices/platform/APMC0D29:00", inputs: []input{{"CPU power", 0.8}, {"IO power", 0.2}}},
	{folder: "class/hwmon/hwmon1", name: "amdgpu", inputs: []input{{"PPT", 0.6}}},
}}
