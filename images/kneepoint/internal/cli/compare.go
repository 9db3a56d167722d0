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
		RunE:  r.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errors.Join(err, r.withdrawGate(inputsAt(cmd.Flags().Args())))
	})
	flags, overrides := cmd.Flags(), &r.options.Overrides
	flags.StringVar(&r.options.Baseline, "baseline", "", "the `SYSTEM` that the others are set against (default: the first)")
	flags.String("rack-kw", fmt.Sprint(compare.UsualRack.KW), "power of a rack")
	flags.String("rack-units", fmt.Sprint(compare.UsualRack.Units), "height of a rack")
	flags.String("reserved-units", fmt.Sprint(compare.UsualRack.ReservedUnits), "units of a rack that network gear takes")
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
	err = printer(cmd)(compare.Render(compared, r.format))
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
