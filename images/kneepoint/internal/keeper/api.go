// Package keeper is the client of a run's keeper: the pod that forms the stores, holds their
// snapshot and serves the start gate. The server, with the stores' drivers, is in keeper/server.
package keeper

import "errors"

// ErrNoSnapshot means that the keeper has nothing to restore.
var ErrNoSnapshot = errors.New("the keeper has no snapshot: none was saved, or its pod was replaced since")

// The keeper's routes. Inspect and Clusters are GETs, and the others are POSTs.
const (
	FormPath     = "/form"
	SavePath     = "/save"
	RestorePath  = "/restore"
	InspectPath  = "/inspect"
	RetirePath   = "/retire"
	ClustersPath = "/clusters"
)

// TimeoutParameter is the query parameter that limits how long the keeper works on a request.
const TimeoutParameter = "timeout"

// Transfer reports what a save or a restore copied.
type Transfer struct {
	Documents int64   `json:"documents"`
	Keys      int64   `json:"keys"`
	Bytes     int64   `json:"bytes"`
	Seconds   float64 `json:"seconds"`
}

// Failure is the body of every reply but a 200.
type Failure struct {
	Error      string `json:"error"`
	NoSnapshot bool   `json:"no_snapshot,omitempty"`
}
