package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
)

// Steps is what every step works with.
type Steps struct {
	Cluster *cluster.Cluster
	// Hooks calls one of the application's hooks, as hook.Call does. It is nil outside the cluster, from where they can't be reached.
	Hooks func(ctx context.Context, address string, name hook.Name, request hook.Request, log io.Writer) (hook.Reply, error)
	// Log is the pod's log.
	Log io.Writer
	// OutputFolder is where Argo looks for output parameters.
	OutputFolder string
	// Version is this program's.
	Version string
}

func (s Steps) store() cluster.Runs { return cluster.NewRuns(s.Cluster.Client, s.Cluster.Home) }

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
