package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
	"kneepoint/images/kneepoint/internal/report/cpuprofile"
)

var reportFormats = map[string]func(record.Saved) ([]byte, error){
	"markdown": report.Markdown, "md": report.Markdown, "html": report.HTML, "csv": report.CSV,
}

// reportCommand returns `kneepoint report`.
func reportCommand() *cobra.Command {
	var folder, output string
	cmd := &cobra.Command{
		Use:   "report RESULT",
		Short: "Make the report of a saved result",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return writeReport(cmd, args[0], folder, output) },
	}
	cmd.Flags().StringVar(&folder, "out", "", "write report.html, report.md, trials.csv, result.json and any profiles to this folder")
	cmd.Flags().StringVarP(&output, "output", "o", "markdown", "format to print: markdown, html or csv")
	cmd.MarkFlagsMutuallyExclusive("out", "output")
	return cmd
}

func writeReport(cmd *cobra.Command, path, folder, output string) error {
	render, known := reportFormats[strings.ToLower(strings.TrimSpace(output))]
	if !known {
		return fmt.Errorf("--output: want markdown, html or csv, not %q; a folder is given with --out", output)
	}
	run, err := results.Open(path, cmd.InOrStdin())
	if err != nil {
		return err
	}
	_, unread := cpuprofile.Readable(run.Common().Profile)
	for _, sentence := range unread {
		cmd.PrintErrln("Warning:", sentence)
	}

	if folder == "" {
		return printer(cmd)(render(run))
	}
	input := outfile.Input{Path: results.FileIn(path)}
	files, err := report.Files(folder, run)
	if err != nil {
		return err
	}
	// A result that is reported in its own folder is left as it is, with any fields of a newer release.
	files = slices.DeleteFunc(files, func(file outfile.File) bool { return filepath.Base(file.Path) == "result.json" && input.Is(file.Path) })
	if err := outfile.Write(files...); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), filepath.Join(folder, "report.html"))
	return err
}
