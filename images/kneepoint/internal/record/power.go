package record

// PowerScope is the part of a machine that a figure covers. Figures of different scopes can't be compared.
type PowerScope string

// The scopes.
const (
	// WholeMachine is the whole server, as its BMC sees it.
	WholeMachine PowerScope = "machine"
	// Platform is RAPL's psys zone.
	Platform PowerScope = "platform"
	// PackageAndDRAM is the CPU packages and their memory.
	PackageAndDRAM PowerScope = "cpu-package+dram"
	// CPUPackage is the CPU packages, or the SoC, alone.
	CPUPackage PowerScope = "cpu-package"
)

// Meter is where a run's watts come from.
type Meter struct {
	// Source is ipmi, redfish, rapl, ampere-hwmon, kepler or estimate.
	Source string     `json:"source"`
	Scope  PowerScope `json:"scope"`
	// Estimated means that the watts follow from CPU use and the user's idle and peak figures.
	Estimated bool `json:"estimated,omitempty"`
	// Idle was read with the application deployed and no load.
	Idle *PowerReading `json:"idle,omitempty"`
}

// PowerReading is the mean power over a window. It exists only if every measured node gave a figure.
type PowerReading struct {
	Watts  float64            `json:"watts"`
	ByNode map[string]float64 `json:"by_node"`
}
