package nodebench

import (
	"encoding/json"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Stored is the JSON of a saved run of either kind.
type Stored struct {
	record.Result
	Plan struct {
		spec.Plan
		NodeBenchmarks *Plan `json:"node_benchmarks,omitempty"`
	} `json:"plan"`
	Scores []Score `json:"scores,omitempty"`
	Slow   []Slow  `json:"slow,omitempty"`
}

// Decode reads a saved run, which is a Result if its plan has node benchmarks, and otherwise a record.Result.
func Decode(data []byte) (record.Saved, error) {
	var stored Stored
	if err := record.Decode(data, &stored); err != nil {
		return nil, err
	}
	stored.Migrate()
	if stored.Result.Plan = stored.Plan.Plan; stored.Plan.NodeBenchmarks == nil {
		return stored.Result, nil
	}
	return Result{stored.Result, *stored.Plan.NodeBenchmarks, stored.Scores, stored.Slow}, nil
}

// MarshalJSON writes the run as Stored.
func (r Result) MarshalJSON() ([]byte, error) {
	stored := Stored{Result: r.Result, Scores: r.Scores, Slow: r.Slow}
	stored.Plan.Plan, stored.Plan.NodeBenchmarks = r.Plan, &r.Benchmarks
	return json.Marshal(stored)
}
