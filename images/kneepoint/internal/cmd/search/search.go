// Package search is the `kneepoint search` command.
package search

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/cmd/flagvalue"
	"kneepoint/images/kneepoint/internal/result"
	"kneepoint/images/kneepoint/internal/search"
	"kneepoint/images/kneepoint/internal/textfile"
)

// NewCommand returns `kneepoint search`.
func NewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search",
		Short: "Drive the knee search from a script of your own",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newNextCommand())
	return cmd
}

func newNextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [FILE]",
		Short: "Print the next trial to run, or the knee, given the trials so far",
		Long: `Print the next trial to run, or the knee, given the trials so far.

Reads JSON from FILE or standard input: start_rps, duration_s and trials, each with its rate, duration_s and
verdict (pass, fail or invalid). max_rps caps the rates, and rate_step makes them its multiples.
Run the trial that is printed, add it to trials and ask again, until done is true.
FILE may also be a result.json or its folder, for what that run would do next.`,
		Example: `  echo '{"start_rps":5000,"duration_s":300,"trials":[]}' | kneepoint search next`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags := flagvalue.Reader{Command: cmd}
			output := flagvalue.Read(&flags, "output", flagvalue.OneOf("json", "text"))
			if flags.Err != nil {
				return flags.Err
			}
			path := "-"
			if len(args) == 1 {
				path = args[0]
			}
			text, err := textfile.ReadFrom(result.FileIn(path), cmd.InOrStdin())
			if err != nil {
				return err
			}
			history, err := readHistory(text)
			if err != nil {
				return err
			}
			step, err := search.Next(history.Config, history.Trials)
			if err != nil {
				return err
			}
			step.Notes = history.Notes
			if output == "json" {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(step)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), step)
			return err
		},
	}
	cmd.Flags().StringP("output", "o", "json", "output format: json or text")
	return cmd
}

func readHistory(text string) (search.History, error) {
	if !strings.Contains(text, `"schema_version"`) {
		return search.ParseHistory(text)
	}
	saved, err := result.Parse([]byte(text))
	return search.History{Config: saved.Plan.Search, Trials: saved.History()}, err
}
