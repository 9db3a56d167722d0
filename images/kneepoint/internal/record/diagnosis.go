package record

// The values of Diagnosis.Cause.
const (
	CauseCPULimit = "cpu-limit"
	CauseNodeCPU  = "node-cpu"
	CauseService  = "service"
	CauseNetwork  = "network"
	CauseErrors   = "errors"
	CauseUnclear  = "unclear"
)

// Diagnosis is one sentence on the bottleneck, and what it rests on.
type Diagnosis struct {
	// Cause is cpu-limit, node-cpu, service, network, errors or unclear.
	Cause string `json:"cause"`
	// Subject is the service, store or node, unless the cause is unclear.
	Subject  string   `json:"subject,omitempty"`
	Sentence string   `json:"sentence"`
	Evidence []string `json:"evidence,omitempty"`
	// Doubt is what else may have made the trials fail.
	Doubt string `json:"doubt,omitempty"`
	// LightTrial and HeavyTrial are the numbers of the trials that were compared.
	LightTrial int `json:"light_trial,omitempty"`
	HeavyTrial int `json:"heavy_trial,omitempty"`
}
