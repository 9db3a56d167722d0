package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/intake/systemsheet"
	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// compareRequest is what the flags ask for.
type compareRequest struct {
	options  compare.Options
	notation units.Notation
	format   compare.Format
	folder   string
}

// compareCommand returns `kneepoint compare`.
func compareCommand() *cobra.Command {
	var r compareRequest
	cmd := &cobra.Command{
		Use:   "compare FILE...",
		Short: "Compare systems by throughput, latency, watts, dollars and racks",
		Long: `Compare systems by throughput, latency, watts, dollars and racks.

Each FILE is a result.json, a folder that holds one, or a CSV file with a row for each system: name, rps and any of
p99_ms, watts, price_per_hour, servers and units_per_server. A row's figures are totals over its servers.
"-" is standard input. SYSTEM is a name, a run's id or a file.
Results of node benchmarks are compared test by test, and only with one another.

A CSV file may also have rps_low and rps_high (a 95% interval), safe_rps, bound (at-least or below), failed_rps
(a bracket's lowest failure), power_scope, power_estimated and watts_at_rps. Watts may be in W or kW. Prices must be in
one currency, which is dollars unless marked. This command writes measured_by, data_set, forced and checksum,
and checks them when it reads them back.

Systems of one name on different numbers of like nodes get a table of speed-up and efficiency, which is how a resumed
scale-out gets its scaling. Watts of different scopes are never divided, even with --force.

--force covers a different application, request mix, SLA, trial length, generator, fork of wrk2 or pages;
node tests with a different command, length, client threads or cluster size; and a gate on different nodes or data.

--out replaces any earlier comparison, but never an input or an edited comparison.csv.
A comparison that is refused or fails removes an earlier gate's verdict.

The JSON has systems, findings, scaling, differences, forced and gate. Each system has knee, at_knee, at_common_rate,
power, bottleneck, requests_per_dollar, rack, target, notes and vs_baseline. In vs_baseline are the ratios throughput,
per_server, latency, price and per_watt; throughput_value and latency_value (a ratio times price); their ranges;
and difference (higher, lower, same, within-noise or unknown).

Exit codes: 0 done, 1 the command failed, 3 a regression, 4 a run has no knee or the runs were not measured alike,
5 noise or a bound leaves a regression open. With several systems, 3 comes before 4, and 4 before 5.`,
		Example: `  kneepoint compare results/intel results/ampere --baseline intel --out results/comparison
  kneepoint compare systems.csv --rack-kw 15 --target-rate 500k -o json
  kneepoint compare last-week.json tonight.json --fail-on-regression 5%`,
		RunE: r.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errors.Join(err, r.withdrawGate(inputsAt(cmd.Flags().Args())))
	})
	flags, overrides := cmd.Flags(), &r.options.Overrides
	flags.StringVar(&r.options.Baseline, "baseline", "", "the `SYSTEM` that the others are set against (default: the first)")
	flags.String("rack-kw", "12", "power of a rack")
	flags.String("rack-units", "42", "height of a rack")
	flags.String("reserved-units", "4", "units of a rack that network gear takes")
	flags.String("target-rate", "", "also give the servers, racks, kW and price that this many requests a second take")
	flags.String("at-rate", "", "rate at which latencies are compared (default: the highest at which every run passed)")
	flags.StringArrayVar(&overrides.Names, "system-name", nil, "rename a system, as `SYSTEM=NAME`; may be repeated")
	flags.StringArrayVar(&overrides.Prices, "price-per-hour", nil, "price of one node, as `[SYSTEM=]PRICE`; may be repeated")
	flags.StringArrayVar(&overrides.Units, "units-per-server", nil, "rack units of one node, as `[SYSTEM=]UNITS`; may be repeated")
	flags.String("fail-on-regression", "", "fail if a knee is lower than the baseline's by more than this share, such as 5%")
	flags.BoolVar(&r.options.Force, "force", false, "compare runs that were not measured alike")
	flags.String("decimal", "", "a CSV file's decimal mark, where it doesn't show: point or comma")
	flags.StringP("output", "o", "text", "output format: text, json, csv, markdown or html")
	flags.StringVar(&r.folder, "out", "", "also write comparison.html, .md, .json and .csv in this `DIR`")
	return cmd
}

func (r *compareRequest) parseFlags(cmd *cobra.Command) error {
	flags := flagReader{Command: cmd}
	r.options.Rack = compare.RackLimits{
		KW:            readFlag(&flags, "rack-kw", systemsheet.ParseKW),
		Units:         readFlag(&flags, "rack-units", systemsheet.ParseRackUnits),
		ReservedUnits: readFlag(&flags, "reserved-units", systemsheet.ParseRackUnits),
	}
	r.options.TargetRPS = readFlag(&flags, "target-rate", units.ParseRate)
	r.options.AtRate = readFlag(&flags, "at-rate", units.ParseRate)
	r.options.AllowedLoss = readFlag(&flags, "fail-on-regression", func(text string) (*float64, error) {
		share, err := units.ParseShare(text)
		return &share, err
	})
	r.notation = readFlag(&flags, "decimal", notationFlag)
	r.format = readFlag(&flags, "output", oneOf(compare.Text, compare.JSON, compare.CSV, compare.Markdown, compare.HTML))
	return flags.Err
}

func (r *compareRequest) run(cmd *cobra.Command, paths []string) error {
	// A job that is cancelled must not leave yesterday's verdict either.
	release := process.HoldSignals()
	defer release()
	defer context.AfterFunc(cmd.Context(), func() {
		_ = r.withdrawGate(inputsAt(paths))
		release()
	})()

	inputs := inputsAt(paths)
	compared, err := r.compareInputs(cmd, inputs)
	if err != nil {
		return errors.Join(err, r.withdrawGate(inputs))
	}
	// The files come first, as a closed pipe ends the program.
	var unsaved error
	if r.folder != "" {
		unsaved = compare.Write(compared, r.folder, inputs...)
	}
	if unsaved != nil && compared.Err() != nil {
		unsaved = errors.Join(unsaved, r.withdrawGate(inputs))
	}
	output, err := compare.Render(compared, r.format)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(output)
	}
	return cmp.Or(errors.Join(unsaved, err), compared.Err())
}

func (r *compareRequest) withdrawGate(inputs []outfile.Input) error {
	if r.folder == "" {
		return nil
	}
	return compare.WithdrawGate(r.folder, inputs...)
}

func (r *compareRequest) compareInputs(cmd *cobra.Command, inputs []outfile.Input) (compare.Document, error) {
	if err := r.parseFlags(cmd); err != nil {
		return nil, err
	}
	if err := readInputs(inputs, cmd.InOrStdin()); err != nil {
		return nil, err
	}
	var systems []compare.System
	for _, file := range inputs {
		inFile, err := compare.Read(file.Path, file.Text, r.notation)
		if err != nil {
			return nil, err
		}
		if systems = append(systems, inFile...); len(systems) > compare.MaxSystems {
			return nil, fmt.Errorf("%s: the limit is %d systems in a comparison", file.Path, compare.MaxSystems)
		}
	}
	if slices.ContainsFunc(systems, compare.System.HasScores) {
		return compare.Nodes(systems, r.options)
	}
	return compare.Compare(systems, r.options)
}
