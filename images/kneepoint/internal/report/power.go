package report

import (
	"cmp"
	"fmt"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

func powerUse(run record.Result) []page.Block {
	meter := run.Power
	if meter == nil {
		if why := run.NoteOf(record.NoteNoPower); why != "" {
			return []page.Block{page.Note(why)}
		}
		return []page.Block{page.Note("Not measured: the run read no sensor, and made no estimate.")}
	}

	source := fmt.Sprintf("Measured by %s, for the %s, and summed over the measured nodes.", meter.Source, scopeName(meter.Scope))
	switch {
	case meter.Estimated:
		source = fmt.Sprintf("Estimated, not measured: each node's CPU use, scaled between the given %s W idle and %s W at peak.",
			page.Number(run.Plan.Power.IdleWatts), page.Number(run.Plan.Power.PeakWatts))
	case run.PowerIsSimulated():
		source = fmt.Sprintf("Simulated, not measured: read from the lab's stand-in for %s.", meter.Source)
	case meter.Scope != record.WholeMachine:
		source += " Power at the wall is higher."
	}
	load := page.Plot{
		Title: estimated(run, "Power against load"), Caption: "Each valid trial's mean." + probeRemark(run),
		X: page.Axis{Label: offeredAxis(run), FromZero: true}, Y: page.Axis{Label: estimated(run, "Watts"), FromZero: true},
		Series: byVerdict(run, record.Trial.Watts),
	}
	if meter.Idle != nil {
		idle := fmt.Sprintf("%s: %s W", estimated(run, "Idle"), page.Number(meter.Idle.Watts))
		if !meter.Estimated {
			source += " " + idle + "."
		}
		load.Horizontal = []page.Rule{{Name: idle, At: meter.Idle.Watts, Tone: page.Muted, Line: page.Dashed}}
	}
	efficiency := page.Plot{
		Title: estimated(run, "Efficiency against load"), Caption: "Passing trials only, with idle power included.",
		X: load.X, Y: page.Axis{Label: estimated(run, counted(run)+"/s per watt"), FromZero: true},
		Series: byVerdict(run, record.Trial.RequestsPerWatt),
	}
	blocks := []page.Block{page.Text(source), load, efficiency}
	if missing := record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict != record.Invalid && t.Power == nil }); len(missing) > 0 {
		blocks = append(blocks, page.Note("There is no figure for "+numbered(missing)+"."))
	}
	return blocks
}

// estimated marks the name of a figure that rests on watts that no real sensor gave.
func estimated(run record.Result, name string) string {
	switch {
	case run.PowerIsSimulated():
		return name + " (simulated)"
	case run.Power != nil && run.Power.Estimated:
		return name + " (estimated)"
	}
	return name
}

func scopeName(scope record.PowerScope) string {
	return cmp.Or(map[record.PowerScope]string{
		record.WholeMachine: "whole server", record.Platform: "platform (RAPL psys)",
		record.PackageAndDRAM: "CPU packages and DRAM", record.CPUPackage: "CPU packages",
	}[scope], string(scope))
}
