// Package workflow holds the workflow's steps. Each runs in a pod of its own, reads the run from the cluster,
// does one thing, and saves what it learnt. Argo decides what runs when.
package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"kneepoint/images/kneepoint/internal/cluster"
)

// Steps is what the steps work with. Each part of the cluster is a small interface, which a test can replace by itself.
type Steps struct {
	Workflows  Workflows
	Causes     Causes
	Titles     Titles
	Inputs     Inputs
	Nodes      Nodes
	Namespaces Namespaces
	Workloads  Workloads
	Pods       Pods
	Services   Services
	Clients    Clients
	Profilers  Profilers
	// Hooks is nil outside the cluster, from where the application can't be reached.
	Hooks Hooks
	// Runs are saved in Home, the workflows' namespace.
	Runs cluster.Runs
	Home string
	// Log is the pod's log, and OutputFolder is where Argo looks for output parameters.
	Log          io.Writer
	OutputFolder string
	// Version is this program's.
	Version string

	// request is set for the steps of a saved run.
	request Request
}

// New returns the steps of a cluster.
func New(c *cluster.Cluster, log io.Writer) Steps {
	return Steps{
		Workflows: c, Causes: c, Titles: c, Inputs: c, Nodes: c, Namespaces: c, Workloads: c, Pods: c, Services: c,
		Clients: c, Profilers: c,
		Runs: cluster.NewRuns(c.Client, c.Home), Home: c.Home, Log: log,
	}
}

func (s Steps) say(format string, args ...any) { _, _ = fmt.Fprintf(s.Log, format+"\n", args...) }

// output writes output parameters: strings as they are, and anything else as JSON. A retried step replaces them.
func (s Steps) output(parameters map[string]any) error {
	failure := os.MkdirAll(s.OutputFolder, 0o755)
	for name, value := range parameters {
		content, err := json.Marshal(value)
		if text, isText := value.(string); isText {
			content = []byte(text)
		}
		failure = errors.Join(failure, err, renameio.WriteFile(filepath.Join(s.OutputFolder, name), content, 0o644))
	}
	return failure
}
