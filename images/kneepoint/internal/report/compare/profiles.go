package compare

import (
	"fmt"
	"math"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/cpuprofile"
	"kneepoint/images/kneepoint/internal/report/page"
)

// mostProfiles bounds the page, and the time that it takes to read them.
const mostProfiles = 12

func hasProfile(s System) bool { return s.saved != nil && s.saved.Profile != nil }

// compareProfiles sets each system's profile against the baseline's, and returns a finding for each.
func (c *Comparison) compareProfiles(base *System) (findings []string) {
	if len(c.Systems) < 2 || !c.some(hasProfile) {
		return nil
	}
	remark := func(format string, args ...any) {
		c.ProfileNotes = append(c.ProfileNotes, fmt.Sprintf(format, args...))
	}
	if without := namesOf(lo.Reject(c.Systems, func(s System, _ int) bool { return hasProfile(s) })); len(without) > 0 {
		remark("%s %s no profile.", cpuprofile.Series(without), lo.Ternary(len(without) == 1, "has", "have"))
	}
	if !hasProfile(*base) {
		remark("Profiles are compared only with the baseline's. Run it with flame-graph=true, or choose another --baseline.")
		return nil
	}
	read := func(s *System) *cpuprofile.Profile {
		profile := cpuprofile.Of(*s.saved)
		for _, gap := range profile.Gaps {
			remark("%s: %s", s.Name, gap)
		}
		return profile
	}
	baseline := read(base)
	for i, s := range lo.Without(where(c.Systems, hasProfile), base) {
		if i == mostProfiles {
			remark("Only the first %d profiles are compared with the baseline's.", mostProfiles)
			break
		}
		profile := read(s)
		var err error
		if s.CPUVsBaseline, err = cpuprofile.Compare(baseline, profile); err != nil {
			remark("The profile of %s is not compared with that of %s, as %v.", s.Name, base.Name, err)
			continue
		}
		finding := profileFinding(s.Name, base.Name, s.CPUVsBaseline)
		if baseline.Trial.Verdict != record.Pass || profile.Trial.Verdict != record.Pass {
			finding += " A profiled trial failed its SLA."
		}
		findings = append(findings, finding)
	}
	return findings
}

func profileFinding(name, baseline string, d *cpuprofile.Difference) string {
	text := fmt.Sprintf("%s spends %s ms of CPU on each %s and %s spends %s, profiled at %s and %s %ss/s",
		name, page.Number(d.Total.MS), d.Unit, baseline, page.Number(d.Total.BaselineMS), page.Number(d.Rate), page.Number(d.BaselineRate), d.Unit)
	text += lo.Ternary(d.Total.Clear(), ".", ": the difference is within sampling error.")
	most := func(verb string, changes []cpuprofile.Change) {
		if len(changes) > 0 {
			text += fmt.Sprintf(" What %s most is %s in %s, by %s ms.", verb, changes[0].Name, changes[0].OwnerName(), page.Number(math.Abs(changes[0].Growth())))
		}
	}
	most("grew", d.Grew)
	most("shrank", d.Shrank)
	switch {
	case len(d.Unmatched) > 0:
		text += " Functions that can't be matched by name are left out of that, and listed apart."
	case len(d.Grew)+len(d.Shrank) == 0:
		text += " No function changed by more than sampling error."
	}
	return text
}

func (c Comparison) profileBlocks() []page.Block {
	blocks := []page.Block{page.Callout{Title: "What the profiles lack", Tone: page.Warn, Items: c.ProfileNotes}}
	compared := where(c.Systems, func(s System) bool { return s.CPUVsBaseline != nil })
	for _, s := range compared {
		d := s.CPUVsBaseline
		columns := []string{c.Baseline, s.Name, "Change", "Sampling error"}
		parts := page.Table{
			Title:   fmt.Sprintf("%s against %s, in CPU ms per %s", s.Name, c.Baseline, d.Unit),
			Columns: page.Columns(1, append([]string{"Part"}, columns...)...),
			Caption: "Each system was profiled in one trial, at its own safe rate. Fixed background work weighs more at a lower rate, and idle " +
				"time is left out. Workloads and functions are listed only if they changed by more than sampling error, which doesn't cover how trials vary.",
		}
		addChange(&parts, d.Total, "All busy time")
		for _, mode := range d.Modes {
			addChange(&parts, mode, "Mode: "+string(mode.Mode))
		}
		for _, workload := range d.Workloads {
			addChange(&parts, workload, "Workload: "+workload.Workload)
		}
		if d.Rest.MarginMS > 0 {
			addChange(&parts, d.Rest, "Outside the workloads")
		}
		functions := func(title string, changes []cpuprofile.Change) page.Table {
			table := page.Table{Title: title, Columns: page.Columns(3, append([]string{"Function", "Workload", "Mode"}, columns...)...)}
			for _, change := range changes {
				addChange(&table, change, change.Name, change.OwnerName(), string(change.Mode))
			}
			return table
		}
		flame := d.Flame()
		flame.Title, flame.Folded = fmt.Sprintf("Flame graph of %s, coloured by its change from %s", s.Name, c.Baseline), len(compared) > 1
		flame.Caption = "A box's change includes the functions that it calls. Stacks that only " + c.Baseline + " has are not drawn."
		blocks = append(blocks, parts, functions("Functions that grew most in "+s.Name, d.Grew), functions("Functions that shrank most in "+s.Name, d.Shrank),
			functions("Functions with no counterpart, which may only be named differently", d.Unmatched), flame)
		if !d.NamedAlike() {
			blocks = append(blocks, page.Note("There is no flame graph of the change, as the systems' symbols, kernels or architectures differ."))
		}
	}
	return blocks
}

func addChange(table *page.Table, change cpuprofile.Change, names ...string) {
	growth := lo.Ternary(change.Growth() > 0, "+", "") + page.Number(change.Growth())
	if !change.Clear() {
		growth = "within error"
	}
	row := table.Add(append(names, page.Number(change.BaselineMS), page.Number(change.MS), growth, "±"+page.Number(change.MarginMS))...)
	row.Cells[len(names)+2].Tone, row.Remark = change.Tone(), change.Unmatched
}
