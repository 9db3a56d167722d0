package record

import "encoding/json"

// Data is what the application's hooks said of its data. The parts that only the application reads are kept as they came.
type Data struct {
	Graph    Graph           `json:"graph,omitzero"`
	Seeded   *Seeded         `json:"seeded,omitempty"`
	Verified json.RawMessage `json:"verified,omitempty"`
	Snapshot json.RawMessage `json:"snapshot,omitempty"`
	// Stores shows how data and reads were spread when the last trial ended.
	Stores json.RawMessage `json:"stores,omitempty"`
}

// Graph describes the social graph.
type Graph struct {
	Users        int     `json:"users"`
	Edges        int     `json:"edges"`
	MinDegree    int     `json:"min_degree"`
	MedianDegree int     `json:"median_degree"`
	MeanDegree   float64 `json:"mean_degree"`
	MaxDegree    int     `json:"max_degree"`
	Digest       string  `json:"digest"`
}

// Seeded counts what was written before the first trial.
type Seeded struct {
	Users   int     `json:"users"`
	Follows int     `json:"follows"`
	Posts   int     `json:"posts"`
	Retries int     `json:"retries"`
	Seconds float64 `json:"seconds"`
}
