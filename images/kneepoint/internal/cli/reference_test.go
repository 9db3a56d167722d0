package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/plumbing/process"
)

const commandsPage = "../../../../docs/reference/commands.md"

var updateCommands = flag.Bool("update", false, "rewrite docs/reference/commands.md")

const commandsIntroduction = "# Commands\n\n<!-- Generated from the commands' help by `make docs`. -->\n" + `
The commands that need a cluster use the current context of ` + "`KUBECONFIG`" + `. Ctrl-C ends a command at once, unless it is
saving files or stopping a generator; a second signal ends it regardless.
`

var exitCodes = fmt.Sprintf(`
## Exit codes

| Code | Meaning |
|---|---|
| %d | Done |
| %d | The command failed |
| 2 | The program crashed |
| %[3]d | A regression: a knee is shown to be too low |
| %[4]d | A run has no knee, or the runs were not measured alike |
| %[5]d | Inconclusive: noise or a bound leaves a regression open |

With several systems, %[3]d comes before %[4]d, and %[4]d before %[5]d. The pod of the step that checks `+"`min-knee`"+` ends with the same codes.
`, process.OK, process.Failure, process.Regression, process.Invalid, process.Inconclusive)

// withSubcommands returns a command and all that are under it, without those that only group others.
func withSubcommands(command *cobra.Command) (all []*cobra.Command) {
	if !command.HasAvailableSubCommands() || command.Long != "" {
		all = append(all, command)
	}
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			all = append(all, withSubcommands(sub)...)
		}
	}
	return all
}

func commandsReference() string {
	index, sections := "\n| Command | Purpose |\n|---|---|\n", ""
	fenced := func(language, text string) {
		if text = strings.TrimRight(text, " \n"); text != "" {
			sections += "\n```" + language + "\n" + text + "\n```\n"
		}
	}
	for _, top := range NewCommand("").Commands() {
		for _, command := range withSubcommands(top) {
			path := command.CommandPath()
			// Of the pods' commands, people run only load by hand.
			if top.GroupID == "pods" && top.Name() != "load" {
				continue
			}
			index += fmt.Sprintf("| [`%s`](#%s) | %s |\n", path, strings.ReplaceAll(path, " ", "-"), command.Short)
			sections += "\n## " + path + "\n"
			help := command.Long
			if help == "" {
				help = command.Short + "."
			}
			flags := command.LocalFlags().FlagUsages() + command.InheritedFlags().FlagUsages()
			fenced("text", command.UseLine()+"\n\n"+help+"\n\n"+flags)
			fenced("sh", strings.ReplaceAll(strings.TrimPrefix(command.Example, "  "), "\n  ", "\n"))
		}
	}
	return commandsIntroduction + index + exitCodes + sections
}

func TestTheReferenceIsUpToDate(t *testing.T) {
	want := commandsReference()
	if *updateCommands {
		if err := os.WriteFile(commandsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(commandsPage); err != nil || string(got) != want {
		t.Errorf("docs/reference/commands.md is out of date: run `make docs` (%v)", err)
	}
}
