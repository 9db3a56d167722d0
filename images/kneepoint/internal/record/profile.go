package record

// Profile is one more trial after the search, and where the measured nodes' CPU time went in it. The knee never rests on it.
type Profile struct {
	Trial Trial         `json:"trial"`
	Nodes []NodeProfile `json:"nodes,omitempty"`
	// NotMeasured says, in sentences, which nodes have no profile and why.
	NotMeasured []string `json:"not_measured,omitempty"`
}

// HasCurrentProfile is false of a profile from before the run was resumed for more trials.
func (r Result) HasCurrentProfile() bool {
	return r.Profile != nil && r.Profile.Trial.Number > len(r.Trials)
}

// NodeProfile is what perf sampled on every CPU of one node, during the trial's measured window.
type NodeProfile struct {
	Name string `json:"name"`
	CPUs int    `json:"cpus"`
	// Seconds is how much of the window was sampled, and Hertz how often each CPU was.
	Seconds float64 `json:"seconds"`
	Hertz   int     `json:"hertz"`
	// CPUSeconds adds up to CPUs times Seconds.
	CPUSeconds map[CPUMode]float64 `json:"cpu_seconds"`
	// Warnings say what blurs the profile, such as lost samples.
	Warnings []string `json:"warnings,omitempty"`
	// Pprof is a gzipped pprof file. Its values are samples and CPU nanoseconds, and its labels are those below.
	Pprof []byte `json:"pprof,omitempty"`
}

// CPUMode is what a CPU was doing when it was sampled.
type CPUMode string

// The modes.
const (
	UserMode   CPUMode = "user"
	KernelMode CPUMode = "kernel"
	// SoftIRQMode is the kernel's deferred work, mostly for the network, whichever process it interrupted.
	SoftIRQMode CPUMode = "softirq"
	IdleMode    CPUMode = "idle"
	// ElsewhereMode is the work of the machine beneath a node that is itself a container, as in the lab or kind.
	// It has no samples in the pprof file.
	ElsewhereMode CPUMode = "elsewhere"
)

// The labels of a sample in NodeProfile.Pprof.
const (
	// WorkloadLabel names a measured Deployment or StatefulSet. The rest of the node's work has none.
	WorkloadLabel = "workload"
	// ProcessLabel is the program's name, which is swapper for a CPU that had no process to run.
	ProcessLabel = "process"
	// ModeLabel is a CPUMode.
	ModeLabel = "mode"
)

// KernelMapping is the file of the pprof mapping that holds the kernel's frames.
const KernelMapping = "[kernel.kallsyms]"
