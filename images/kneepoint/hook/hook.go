// Package hook is how the workflow's steps ask an application to look after its own data.
// An application that has data serves these hooks over HTTP, from a pod in the run's namespace.
package hook

import "encoding/json"

// Name is a hook, and the path to which its Request is posted.
type Name string

// The hooks, in the order in which a run first calls them. All but Prepare are safe to repeat.
const (
	// Form follows new pods, and joins them up.
	Form Name = "form"
	// Prepare writes the data into empty stores.
	Prepare Name = "prepare"
	// Verify reads the data back, and takes the snapshot if the run has resets.
	Verify Name = "verify"
	// Retire comes before the pods are replaced.
	Retire Name = "retire"
	// Restore brings the data back after Form, and shows that the application serves it.
	Restore Name = "restore"
	// Check follows a trial, and looks for data that has been lost.
	Check Name = "check"
	// Count says where the data lies, after the last trial.
	Count Name = "count"
)

// TimeoutParameter is the query parameter that limits how long the application works on a request.
const TimeoutParameter = "timeout"

// Request is what a hook is told of the run.
type Request struct {
	// Target is the address of the application's front end.
	Target string `json:"target"`
	// Parameters are the run's, with numbers in plain digits.
	Parameters map[string]string `json:"parameters"`
	// File is the text of the file that the application's document asks for. Only Prepare and Verify get it.
	File string `json:"file,omitempty"`
	// Data is what the replies have saved so far.
	Data json.RawMessage `json:"data,omitempty"`
	// Trial is for Check.
	Trial Trial `json:"trial,omitzero"`
}

// Trial is the load that the application has just had.
type Trial struct {
	Requests int64 `json:"requests"`
	// Lost requests failed or got no answer.
	Lost int64 `json:"lost"`
	// WritesSeen is that of the last Check since the data was written or restored.
	WritesSeen int `json:"writes_seen"`
}

// Reply is one line of an answer. The last line has Done or Error.
type Reply struct {
	// Log is for the step's log.
	Log   string `json:"log,omitempty"`
	Done  bool   `json:"done,omitempty"`
	Error string `json:"error,omitempty"`
	// NoSnapshot, from Restore, asks for Prepare and Verify in its place.
	NoSnapshot bool `json:"no_snapshot,omitempty"`
	// Data replaces the data of the run's result.
	Data json.RawMessage `json:"data,omitempty"`
	// Friends, from Prepare, has each user's number of friends, by which the load chooses pages that hold posts.
	Friends []int `json:"friends,omitempty"`
	// DataLoss and WritesSeen are from Check.
	DataLoss   []string `json:"data_loss,omitempty"`
	WritesSeen *int     `json:"writes_seen,omitempty"`
}
