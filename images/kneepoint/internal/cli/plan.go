package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/spec/params"
)

// planCommand returns `kneepoint plan`.
func planCommand() *cobra.Command {
	var path string
	var assignments []string
	command := &cobra.Command{
		Use:   "plan",
		Short: "Check a run's parameters, and print its plan and length",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags := flagReader{Command: cmd}
			template := readFlag(&flags, "template", oneOf(params.Benchmark, params.Study, params.ScaleOut, nodeBenchmarks))
			if flags.Err != nil {
				return flags.Err
			}
			arguments, err := params.ParseArguments(assignments)
			if err != nil {
				return err
			}
			file, err := readParameterFile(path, cmd.InOrStdin())
			if err != nil {
				return err
			}
			arguments = append(arguments, file.Arguments...)
			if err := arguments.Check(); err != nil {
				return err
			}
			template = cmp.Or(template, templateFor(arguments.Values()))
			description, notes, problems := checkPlan(cmd.Context(), template, arguments)
			if len(problems) > 0 {
				return problems
			}
			lines := slices.Concat([]string{"Template     " + template + "\n" + description}, file.Notes, notes)
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\nNote: "))
			return err
		},
	}
	command.Flags().StringVarP(&path, "parameter-file", "f", "", "a profile, as for argo submit")
	command.Flags().StringArrayVarP(&assignments, "parameter", "p", nil, "NAME=VALUE, as for argo submit")
	command.Flags().String("template", "", "benchmark, study, scale-out or node-benchmarks (default: the one that the parameters fit)")
	return command
}

func readParameterFile(path string, source io.Reader) (params.File, error) {
	name := path
	switch path {
	case "":
		return params.File{}, nil
	case "-":
		name = "standard input"
	default:
		opened, err := os.Open(path)
		if err != nil {
			return params.File{}, err
		}
		defer func() { _ = opened.Close() }()
		source = opened
	}
	file, err := params.ReadFile(source)
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	if len(file.Arguments) == 0 {
		file.Notes = append(file.Notes, "The file gives no parameters.")
	}
	return file, nil
}
