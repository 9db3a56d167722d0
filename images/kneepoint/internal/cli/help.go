package cli

import (
	"embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/spec"
)

//go:embed help
var helpFiles embed.FS

// addHelp gives a command, and those below it, the text of its file in help, if it has one.
func addHelp(command *cobra.Command) {
	name := strings.Join(strings.Fields(command.CommandPath())[1:], "-")
	text, _ := helpFiles.ReadFile("help/" + name + ".txt")
	defaults := fmt.Sprintf("probe_duration_s %d, deciding_trials %d, max_trials %d, max_invalid %d",
		spec.DefaultProbeDurationS, spec.DefaultDecidingTrials, spec.DefaultMaxTrials, spec.DefaultMaxInvalid)
	filled := strings.ReplaceAll(strings.TrimSpace(string(text)), "{defaults}", defaults)
	command.Long, command.Example, _ = strings.Cut(filled, "\n\nExamples:\n")
	for _, below := range command.Commands() {
		addHelp(below)
	}
}
