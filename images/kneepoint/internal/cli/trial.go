package cli

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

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
	cmd := &cobra.Command{
		Use:   "read FILE --rate N --sla 2s",
		Short: "Give the verdict on a wrk2 report, a k6 summary or a saved trial",
		Args:  cobra.ExactArgs(1),
		RunE:  readTrial,
	}
	flags := cmd.Flags()
	flags.String("rate", "", "the requests a second that the run was asked for (required for a report)")
	flags.String("sla", "", fmt.Sprintf("the latency limit (default: a saved trial's, or %s)", spec.DefaultSLA.Latency()))
	flags.String("percentile", "", fmt.Sprintf("the percentile that must be within the limit (default: a saved trial's, or %d)", spec.DefaultPercentile))
	flags.String("error-budget", "", "the share that may fail or go unanswered (default: what the percentile allows)")
	flags.String("arrivals", "", "wrk2's -D, fixed or exp, where the file does not show it")
	flags.Int("run", 0, "which run to read, from 1, in a file that holds several, or which trial of a result")
	flags.StringP("output", "o", "text", "text or json")
	return cmd
}

func readTrial(cmd *cobra.Command, args []string) error {
	flags := flagReader{Command: cmd}
	rate, givenSLA := readFlag(&flags, "rate", units.ParseRate), readSLAFlags(&flags)
	options := summary.Options{
		Rate:     rate,
		SLA:      spec.DefaultSLA.With(givenSLA),
		Run:      readFlag(&flags, "run", strconv.Atoi),
		Arrivals: readFlag(&flags, "arrivals", oneOf(summary.Fixed, summary.Poisson)),
	}
	output := readFlag(&flags, "output", oneOf("text", "json"))
	if flags.Err != nil && !cmd.Flag("rate").Changed {
		return errors.Join(flags.Err, summary.ErrNoRate)
	} else if flags.Err != nil {
		return flags.Err
	}
	input, err := openTrial(args[0], cmd.InOrStdin())
	if err != nil {
		return err
	}
	outcome, err := input.judge(options, givenSLA)
	if err != nil {
		return err
	}
	if output == "json" {
		return printIndentedJSON(cmd, newTrialReading(outcome))
	}
	return printOutcome(cmd.OutOrStdout(), outcome)
}

// trialReading is the part of an outcome that a report can give.
type trialReading struct {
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
	Requests        *requestCounts   `json:"requests,omitempty"`
	Generator       record.Generator `json:"generator,omitzero"`
}

type requestCounts struct {
	Due        int64 `json:"due"`
	Late       int64 `json:"late"`
	Failed     int64 `json:"failed"`
	Unanswered int64 `json:"unanswered"`
	Allowed    int64 `json:"allowed"`
}

func newTrialReading(o record.Outcome) trialReading {
	r := trialReading{
		Verdict: o.Verdict, Reasons: append([]string{}, o.Reasons...), Warnings: append([]string{}, o.Warnings...),
		OfferedRPS: o.OfferedRPS, AchievedRPS: o.AchievedRPS, P50MS: o.P50MS, P99MS: o.P99MS, SLAPercentileMS: o.SLAPercentileMS,
		SLA: o.Spec.SLA, DurationS: o.Spec.DurationS, Generator: o.Generator,
	}
	if o.Due > 0 {
		r.Requests = &requestCounts{o.Due, o.Late, o.Failed, o.Unanswered, o.Allowed}
	}
	return r
}

func printOutcome(w io.Writer, o record.Outcome) error {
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
