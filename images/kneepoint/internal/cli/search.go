package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
)

// searchCommand returns `kneepoint search`.
func searchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "search", Short: "Drive the knee search from a script of your own"}
	cmd.AddCommand(searchNextCommand())
	return cmd
}

func searchNextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [FILE]",
		Short: "Print the next trial to run, or the knee, given the trials so far",
		Args:  cobra.MaximumNArgs(1),
		RunE:  searchNext,
	}
	cmd.Flags().StringP("output", "o", "json", "output format: json or text")
	return cmd
}

func searchNext(cmd *cobra.Command, args []string) error {
	flags := flagReader{Command: cmd}
	output := readFlag(&flags, "output", oneOf("json", "text"))
	if flags.Err != nil {
		return flags.Err
	}
	path := "-"
	if len(args) == 1 {
		path = args[0]
	}
	text, err := textfile.ReadFrom(results.FileIn(path), cmd.InOrStdin())
	if err != nil {
		return err
	}
	history, err := readHistory(text)
	if err != nil {
		return err
	}
	step, err := knee.Next(history.Config, history.Trials)
	if err != nil {
		return err
	}
	step.Notes = history.Notes
	if output == "json" {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(step)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), step)
	return err
}

func readHistory(text string) (intake.History, error) {
	if results.KindOf(text) != results.Result {
		return intake.ParseHistory(text)
	}
	run, err := results.Parse([]byte(text))
	return intake.History{Config: run.Plan.Search, Trials: knee.History(run)}, err
}
