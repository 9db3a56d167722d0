package cli

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// ending is what a user sees of a command.
type ending struct {
	output, problem string
	code            process.ExitCode
}

// kneepoint runs a command line in this process.
func kneepoint(t *testing.T, stdin string, args ...string) ending {
	t.Helper()
	var output strings.Builder
	command := NewCommand("test")
	command.SilenceErrors = true
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&output)
	command.SetArgs(args)
	err := command.ExecuteContext(t.Context())
	ended := ending{output: output.String(), code: process.ExitCodeOf(err)}
	if err != nil {
		ended.problem = err.Error()
	}
	return ended
}
