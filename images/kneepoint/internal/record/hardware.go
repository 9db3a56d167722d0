package record

// Hardware is one node's. What the node doesn't show is left out.
type Hardware struct {
	// Machine is the firmware's name for the server or the instance type.
	Machine        string `json:"machine,omitempty"`
	CPUModel       string `json:"cpu_model,omitempty"`
	Sockets        int    `json:"sockets,omitempty"`
	Cores          int    `json:"cores,omitempty"`
	Threads        int    `json:"threads,omitempty"`
	ThreadsPerCore int    `json:"threads_per_core,omitempty"`
	L3Domains      int    `json:"l3_domains,omitempty"`
	NUMANodes      int    `json:"numa_nodes,omitempty"`
	Governor       string `json:"governor,omitempty"`
	// Boost is on or off.
	Boost string `json:"boost,omitempty"`
	// Hypervisor is none on bare metal, and unidentified in a virtual machine that doesn't name its own.
	Hypervisor string `json:"hypervisor,omitempty"`
	IdleDriver string `json:"idle_driver,omitempty"`
	// MTU is the pod network's.
	MTU int `json:"mtu,omitempty"`
	// Lacks is AVX or ARMv8.2 on a CPU without those instructions, for which many servers are built.
	Lacks string `json:"lacks,omitempty"`
}
