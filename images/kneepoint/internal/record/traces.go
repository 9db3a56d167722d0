package record

// Traces is one trial's sample.
type Traces struct {
	// Traces counts those that were analysed, and Partial those left out for missing spans.
	Traces   int             `json:"traces"`
	Partial  int             `json:"partial"`
	Requests []TracedRequest `json:"requests,omitempty"`
	// Calls lists, for each service, the services and stores that it was seen to call.
	Calls map[string][]string `json:"calls,omitempty"`
	// NotMeasured says, in sentences, what is absent and why.
	NotMeasured []string `json:"not_measured,omitempty"`
}

// TracedRequest is the mean critical path of one request type, such as compose-post.
type TracedRequest struct {
	Name   string  `json:"name"`
	Traces int     `json:"traces"`
	MeanMS float64 `json:"mean_ms"`
	// Path sums to MeanMS, largest first.
	Path []OwnTime `json:"path"`
}

// OwnTime is the time on the critical path in which a service or store waited for no other.
type OwnTime struct {
	// Service is named as its Deployment or StatefulSet is. A store has its standalone name in every topology.
	Service string  `json:"service"`
	MeanMS  float64 `json:"mean_ms"`
	// QueueMS is the part of MeanMS in which calls waited for the service to start on them.
	QueueMS float64 `json:"queue_ms,omitempty"`
}
