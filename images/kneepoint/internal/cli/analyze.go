package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake"
	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// analyzeCommand returns `kneepoint analyze`.
func analyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze FILE",
		Short: "Find the knee in a saved result or a spreadsheet of trials",
		Args:  cobra.ExactArgs(1),
		RunE:  analyze,
	}
	flags := cmd.Flags()
	flags.String("sla", "", "latency limit, such as 2s or 100ms (default: the result's, or the file's verdicts)")
	flags.String("percentile", "", "percentile that the limit applies to (default: the result's, or 99)")
	flags.String("error-budget", "", "share of requests that may fail or go unanswered (default: what the percentile allows)")
	flags.String("aggregate", "", "how a rate's repeats are combined: geomean or worst (default: the result's, or geomean)")
	flags.String("rule", "", "which passing rate is the knee: first-break or highest-pass (default: the result's, or first-break)")
	flags.String("strategy", "", "method: adaptive, bracket or sweep (default: the one that chose the rates)")
	flags.String("duration", "", "length of each trial, to weigh a CSV file's error counts")
	flags.String("decimal", "", "a CSV file's decimal mark, where it doesn't show: point or comma")
	flags.String("latency-unit", "", "unit of a table's latencies, where it doesn't show: ns, us, ms or s")
	flags.StringArray("column", nil, "ROLE=HEADING: the column that holds rate, p99, achieved, errors, successes or requests (repeatable)")
	flags.StringArray("by", nil, `give a knee for each value of this column, or for each "table" in the file (repeatable)`)
	flags.StringArray("ignore", nil, `pass over this column, or with "table" take the file's tables as one (repeatable)`)
	flags.StringP("output", "o", "text", "output format: text or json")
	return cmd
}

func analyze(cmd *cobra.Command, args []string) error {
	flags := flagReader{Command: cmd}
	options := intake.Options{
		SLA:       readSLAFlags(&flags),
		Strategy:  readFlag(&flags, "strategy", oneOf(spec.Adaptive, spec.Bracket, spec.Sweep)),
		Aggregate: readFlag(&flags, "aggregate", oneOf(spec.Geomean, spec.Worst)),
		Rule:      readFlag(&flags, "rule", oneOf(spec.FirstBreak, spec.HighestPass)),
		DurationS: int(readFlag(&flags, "duration", positiveDuration).Round(time.Second).Seconds()),
		Notation:  readFlag(&flags, "decimal", notationFlag),
	}
	options.LatencyUnit, _ = units.DurationUnit(readFlag(&flags, "latency-unit", oneOf("ns", "us", "ms", "s")))
	options.By, options.Ignore = flags.repeated("by"), flags.repeated("ignore")
	for _, text := range flags.repeated("column") {
		named, err := intake.ParseNamed(text)
		if options.Columns = append(options.Columns, named); err != nil {
			flags.Err = errors.Join(flags.Err, fmt.Errorf("--column: %w", err))
		}
	}
	output := readFlag(&flags, "output", oneOf("text", "json"))
	if flags.Err != nil {
		return flags.Err
	}

	text, err := textfile.ReadFrom(results.FileIn(args[0]), cmd.InOrStdin())
	if err != nil {
		return err
	}
	reports, err := intake.Analyze(text, options)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	if output == "json" && len(options.By) > 0 {
		return printIndentedJSON(cmd, map[string][]intake.Report{"groups": reports})
	} else if output == "json" {
		return printIndentedJSON(cmd, reports[0])
	}
	texts := lo.Map(reports, func(report intake.Report, _ int) string { return report.String() })
	_, err = fmt.Fprint(cmd.OutOrStdout(), strings.Join(texts, "\n"))
	return err
}
