package record

// Usage is one trial's.
type Usage struct {
	// Nodes are the measured nodes.
	Nodes    []NodeUsage    `json:"nodes,omitempty"`
	Services []ServiceUsage `json:"services,omitempty"`
	// CPUMSPerRequest is the CPU time of all measured pods for each reply.
	CPUMSPerRequest *float64 `json:"cpu_ms_per_request,omitempty"`
	// GeneratorCores is the CPU of all load pods together.
	GeneratorCores *float64 `json:"generator_cores,omitempty"`
	// HostCPUShare is, in the lab, the busy share of the one computer that runs every node, and anything else.
	HostCPUShare *float64 `json:"host_cpu_share,omitempty"`
	// NotMeasured says, in sentences, what is absent and why.
	NotMeasured []string `json:"not_measured,omitempty"`
}

// UsageFigures are means over the window, but memory is its peak.
type UsageFigures struct {
	CPUCores           *float64 `json:"cpu_cores,omitempty"`
	MemoryBytes        *float64 `json:"memory_bytes,omitempty"`
	ReceiveBytesPerS   *float64 `json:"receive_bytes_per_s,omitempty"`
	TransmitBytesPerS  *float64 `json:"transmit_bytes_per_s,omitempty"`
	DropsPerS          *float64 `json:"drops_per_s,omitempty"`
	DiskReadBytesPerS  *float64 `json:"disk_read_bytes_per_s,omitempty"`
	DiskWriteBytesPerS *float64 `json:"disk_write_bytes_per_s,omitempty"`
}

// NodeUsage is a whole node, whatever ran on it.
type NodeUsage struct {
	Name string `json:"name"`
	UsageFigures
	// CPUShare is the share of the node's CPU time that wasn't idle, from 0 to 1.
	CPUShare *float64 `json:"cpu_share,omitempty"`
	// AppCores is the part of CPUCores that the measured pods used.
	AppCores *float64 `json:"app_cores,omitempty"`
}

// ServiceUsage is the sum over the pods of one Deployment or StatefulSet.
type ServiceUsage struct {
	Name string `json:"name"`
	Pods int    `json:"pods"`
	UsageFigures
	CPUMSPerRequest *float64 `json:"cpu_ms_per_request,omitempty"`
	BusiestPodCores *float64 `json:"busiest_pod_cores,omitempty"`
	// PodLimitCores is each pod's CPU limit, and ThrottledShare the worst pod's share of periods that reached it.
	// Both are nil without a limit.
	PodLimitCores  *float64 `json:"pod_limit_cores,omitempty"`
	ThrottledShare *float64 `json:"throttled_share,omitempty"`
}
