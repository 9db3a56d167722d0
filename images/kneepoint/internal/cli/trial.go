package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake/summary"
	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// trialCommand returns the commands that work on one trial.
func trialCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trial", Short: "Judge one run of wrk2 or k6, without a cluster"}
	cmd.AddCommand(trialReadCommand())
	return cmd
}

func trialReadCommand() *cobra.Command {
	var options summary.Options
	cmd := &cobra.Command{
		Use:   "read FILE --rate N --sla 2s",
		Short: "Give the verdict on a wrk2 report, a k6 summary or a saved trial",
		Long: "Gives the verdict (pass, fail or invalid) on a wrk2 report, a k6 summary, the parts that `kneepoint load` writes,\n" +
			"or one trial of a result.json. FILE may be the folder of those parts or that result, or - for standard input.\n" +
			"A saved trial needs no flags: it has its own rate and SLA.\n" +
			"The exit status is 0 whenever a verdict is printed.",
		Example: "  kneepoint trial read wrk.log --rate 5k --sla 2s\n  kubectl logs load | kneepoint trial read - --rate 200 --sla 200ms -o json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			output, err := readTrialFlags(cmd, &options)
			if err != nil {
				return err
			}
			in, err := openTrial(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			outcome, err := in.judge(options, func(saved spec.SLA) spec.SLA { return overriddenByFlags(saved, options.SLA, cmd) })
			if err != nil {
				return err
			}
			if output == "text" {
				return writeText(cmd.OutOrStdout(), outcome)
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(newReading(outcome))
		},
	}
	cmd.Flags().String("rate", "", "the requests a second that the run was asked for (required for a report)")
	cmd.Flags().String("sla", "2s", "the latency limit")
	cmd.Flags().String("percentile", "99", "the percentile that must be within the limit")
	cmd.Flags().String("error-budget", "", "the share that may fail or go unanswered (default: what the percentile allows)")
	cmd.Flags().String("arrivals", "", "wrk2's -D, fixed or exp, where the file does not show it")
	cmd.Flags().IntVar(&options.Run, "run", 0, "which run to read, from 1, in a file that holds several, or which trial of a result")
	cmd.Flags().StringP("output", "o", "text", "text or json")
	return cmd
}

func readTrialFlags(cmd *cobra.Command, options *summary.Options) (output string, err error) {
	flags := flagReader{Command: cmd}
	options.Rate = readFlag(&flags, "rate", units.ParseRate)
	options.SLA = spec.SLA{
		LatencyMS:   float64(readFlag(&flags, "sla", units.ParseDuration)) / float64(time.Millisecond),
		Percentile:  readFlag(&flags, "percentile", units.ParsePercentile),
		ErrorBudget: readFlag(&flags, "error-budget", spec.ParseErrorBudget),
	}
	options.Arrivals = readFlag(&flags, "arrivals", oneOf(summary.Fixed, summary.Poisson))
	output = readFlag(&flags, "output", oneOf("text", "json"))
	if flags.Err != nil && !cmd.Flag("rate").Changed {
		return output, errors.Join(flags.Err, summary.ErrNoRate)
	}
	return output, flags.Err
}

// overriddenByFlags is a saved trial's SLA, with the values of the flags that were given.
func overriddenByFlags(saved, flags spec.SLA, cmd *cobra.Command) spec.SLA {
	if cmd.Flag("sla").Changed {
		saved.LatencyMS = flags.LatencyMS
	}
	if cmd.Flag("percentile").Changed {
		saved.Percentile = flags.Percentile
	}
	if cmd.Flag("error-budget").Changed {
		saved.ErrorBudget = flags.ErrorBudget
	}
	return saved
}

// reading is the part of an outcome that a report can give.
type reading struct {
	Verdict         record.Verdict   `json:"verdict"`
	Reasons         []string         `json:"reasons"`
	Warnings        []string         `json:"warnings"`
	OfferedRPS      float64          `json:"offered_rps"`
	AchievedRPS     *float64         `json:"achieved_rps"`
	P50MS           *float64         `json:"p50_ms"`
	P99MS           *float64         `json:"p99_ms"`
	SLAPercentileMS *float64         `json:"sla_percentile_ms"`
	SLA             spec.SLA         `json:"sla"`
	DurationS       float64          `json:"duration_s,omitempty"`
	Requests        *requests        `json:"requests,omitempty"`
	Generator       record.Generator `json:"generator,omitzero"`
}

type requests struct {
	Due        int64 `json:"due"`
	Late       int64 `json:"late"`
	Failed     int64 `json:"failed"`
	Unanswered int64 `json:"unanswered"`
	Allowed    int64 `json:"allowed"`
}

func newReading(o record.Outcome) reading {
	r := reading{
		Verdict: o.Verdict, Reasons: append([]string{}, o.Reasons...), Warnings: append([]string{}, o.Warnings...),
		OfferedRPS: o.OfferedRPS, AchievedRPS: o.AchievedRPS, P50MS: o.P50MS, P99MS: o.P99MS, SLAPercentileMS: o.SLAPercentileMS,
		SLA: o.Spec.SLA, DurationS: o.Spec.DurationS, Generator: o.Generator,
	}
	if o.Due > 0 {
		r.Requests = &requests{o.Due, o.Late, o.Failed, o.Unanswered, o.Allowed}
	}
	return r
}

func writeText(w io.Writer, o record.Outcome) error {
	var text strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s%s\n", name, escape.Line(fmt.Sprintf(format, args...)))
	}
	figure := func(name, unit string, value *float64) {
		if value == nil {
			row(name, "unknown")
		} else {
			row(name, "%.2f%s", *value, unit)
		}
	}
	row("verdict", "%s (%s)", o.Verdict, o.Spec.SLA)
	for _, reason := range o.Reasons {
		row("reason", "%s", reason)
	}
	row("offered", "%g/s", o.OfferedRPS)
	figure("achieved", "/s", o.AchievedRPS)
	figure("p99", " ms", o.P99MS)
	if o.Spec.SLA.Percentile != 99 {
		figure(fmt.Sprintf("p%g", o.Spec.SLA.Percentile), " ms", o.SLAPercentileMS)
	}
	if o.Due > 0 {
		row("requests", "%d due: %d late, %d failed, %d unanswered", o.Due, o.Late, o.Failed, o.Unanswered)
	}
	for _, warning := range o.Warnings {
		row("warning", "%s", warning)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
