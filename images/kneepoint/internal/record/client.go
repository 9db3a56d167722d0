package record

// Client is a machine outside the cluster that sent one part of a trial.
type Client struct {
	// Name is the machine's host name.
	Name         string `json:"name"`
	Architecture string `json:"architecture"`
	CPUs         int    `json:"cpus"`
	// Address is the host and port at which its load entered the cluster.
	Address string `json:"address"`
	// RoundTripMS is the median time to connect to the idle front end. Every latency of the trial includes a round trip.
	RoundTripMS float64 `json:"round_trip_ms"`
	// ClockSkewMS is how far its clock was ahead of a node's. The trial's times are given by the node's clock.
	ClockSkewMS float64 `json:"clock_skew_ms"`
	// CutOff means that the API server was slow or away for it during the trial, so its load may have been held up too.
	CutOff bool `json:"cut_off,omitempty"`
}
