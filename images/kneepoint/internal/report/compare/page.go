package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/report/page"
)

// Page lays the comparison out, with the answer and the reasons for doubt first.
func (c Comparison) Page() page.Page {
	others := lo.Without(namesOf(c.Systems), c.Baseline)
	files := lo.Map(c.Systems, func(s System, _ int) string { return s.File })
	title := c.Baseline
	if len(others) > 3 {
		title = page.Count(len(others), "system") + " against " + title
	} else if len(others) > 0 {
		title = strings.Join(others, ", ") + " against " + title
	}
	return page.Page{
		Kind: "Comparison", Title: title, Subtitle: c.method(), Lead: c.lead(),
		Sections: []page.Section{
			{Title: "Throughput", Blocks: []page.Block{c.throughputTable(), c.kneeBars(), c.ratioBars()}},
			{Title: "Bottlenecks", Blocks: []page.Block{c.bottlenecks()}},
			{Title: "Latency", Blocks: []page.Block{c.latencyTable(), c.latencyPlot(), c.spreadTable()}},
			{Title: "What grew, in CPU time", Blocks: c.profileBlocks(), Folded: true},
			{Title: "Power", Blocks: []page.Block{c.powerTable()}},
			{Title: "Price-performance", Blocks: []page.Block{c.priceTable()}},
			{Title: "Racks", Blocks: []page.Block{c.rackTable(), c.rackBars(), c.targetTable()}},
			{Title: "Scaling", Blocks: []page.Block{c.scalingTable(), c.scalingPlot()}},
			{Title: "How the runs differ", Blocks: []page.Block{c.contrastTable()}, Folded: true},
		},
		Footer: "From " + strings.Join(distinct(files), ", ") + ".",
	}
}

// method is what every system was measured by, where that is known.
func (c Comparison) method() string {
	if c.Forced || c.some(func(s System) bool { return s.method == "" }) {
		return ""
	}
	return strings.ReplaceAll(c.Systems[0].method, "; ", " · ")
}

func (c Comparison) lead() []page.Block {
	var unlike, misleading []string
	for _, contrast := range c.Contrasts {
		if contrast.Kind == KindMethod {
			unlike = append(unlike, contrast.What)
		} else if contrast.Effect != "" {
			misleading = append(misleading, contrast.What)
		}
	}
	var blocks []page.Block
	if c.Forced {
		why := "Its rows come from a forced comparison"
		if len(unlike) > 0 {
			why = "This comparison was forced. The runs differ in " + strings.Join(unlike, ", ")
		}
		blocks = append(blocks, page.Callout{Title: "Not measured alike", Tone: page.Bad, Text: why + ", so their knees mean different things."})
	}
	blocks = append(blocks, page.List(c.Findings), gateCallout(c.Gate))
	doubts := c.allNotes()
	if len(misleading) > 0 {
		doubts = slices.Insert(doubts, 0, fmt.Sprintf("The nodes differ in ways that are known to mislead: %s.", strings.Join(misleading, ", ")))
	}
	return append(blocks, page.Callout{Title: "Before you rely on this", Tone: page.Warn, Items: doubts})
}

// table has a row for each system, unless no system has any figure that row returns.
func (c Comparison) table(caption string, titles []string, row func(System) []string) page.Table {
	table := page.Table{Columns: page.Columns(1, append([]string{"System"}, titles...)...), Caption: caption}
	for _, s := range c.Systems {
		table.Add(append([]string{s.Name}, row(s)...)...)
	}
	return table.WithoutAbsentColumns()
}

func (c Comparison) some(has func(System) bool) bool { return slices.ContainsFunc(c.Systems, has) }

func (c Comparison) throughputTable() page.Table {
	caption := "Ratios are against " + c.Baseline + ", and above 1 is better."
	if c.some(func(s System) bool { return s.exact() && s.Knee.Confidence != nil }) {
		caption += " (Round brackets) hold a 95% interval. A trial passes half the time at the knee, and nine times in ten at the safe rate."
	}
	if c.some(func(s System) bool {
		return s.exact() && (s.Knee.Low != nil || s.VsBaseline.Throughput.Range.Low != nil) && s.Knee.Confidence == nil
	}) {
		caption += " [Square brackets] hold what the passing and failing rates allow: not a confidence interval, so noise may add to it."
	}
	sameSize := !c.some(func(s System) bool { return s.Servers != c.Systems[0].Servers })
	return c.table(caption, []string{"Servers", "Knee, " + c.counted() + "/s", "Safe rate", "Ratio", "Ratio per server"}, func(s System) []string {
		perServer := s.VsBaseline.PerServer
		if sameSize {
			perServer = knee.Ratio{}
		}
		return []string{count(s.Servers), kneeText(s.Knee), page.Maybe(lo.FromPtr(s.Knee).SafeRPS), ratioText(s.VsBaseline.Throughput), ratioText(perServer)}
	})
}

func (c Comparison) bottlenecks() (sentences page.List) {
	for _, s := range c.Systems {
		if s.Bottleneck != "" {
			sentences = append(sentences, s.Name+": "+s.Bottleneck)
		}
	}
	return sentences
}

func (c Comparison) latencyTable() page.Table {
	atKnee, common := "p99 at the knee, ms", ""
	caption := "A CSV row's p99 is taken as given, whatever rate it was measured at."
	if len(c.runs()) == 0 {
		atKnee = "p99, ms"
	} else {
		caption = "Each knee is a different load, so runs are compared only at a common rate. " +
			"A ratio with no interval rests on single trials, and may be chance."
	}
	if c.CommonRate != nil {
		common = fmt.Sprintf("p99 at %s/s, ms", page.Number(*c.CommonRate))
	}
	return c.table(caption, []string{atKnee, common, "Ratio"}, func(s System) []string {
		shown := func(l *Latency) string { return page.Maybe(lo.FromPtr(l).P99MS) }
		return []string{shown(s.AtKnee), shown(s.AtCommonRate), ratioText(s.VsBaseline.Latency)}
	})
}

func (c Comparison) spreadTable() page.Table {
	table := page.Table{
		Title:   "Spread, in ms",
		Columns: page.Columns(2, "System", "At", "Rate", "Trials", "p50", "p90", "p99", "p99.9", "Mean", "Deviation", "p99 by trial"),
		Caption: "At the common rate, each figure is the geometric mean of its trials. At the knee it is the median, failures included, " +
			"and a sweep's p99 is its own aggregate.",
	}
	add := func(s *System, at string, l *Latency) {
		if l == nil {
			return
		}
		byTrial := page.Absent
		if l.Trials > 1 {
			byTrial = page.Span(l.BestP99MS, l.WorstP99MS)
		}
		table.Add(s.Name, at, page.Number(l.Rate), count(l.Trials), page.Maybe(l.P50MS), page.Maybe(l.P90MS), page.Maybe(l.P99MS),
			page.Maybe(l.P999MS), page.Maybe(l.MeanMS), page.Maybe(l.StdDevMS), byTrial)
	}
	for _, s := range c.runs() {
		add(s, "common rate", s.AtCommonRate)
	}
	for _, s := range c.runs() {
		add(s, "knee", s.AtKnee)
	}
	return table.WithoutAbsentColumns()
}

func (c Comparison) powerTable() page.Table {
	const caption = "A run's watts are estimated from all its full-length trials near the knee. The ratio has their scatter as well as the knees' doubt."
	return c.table(caption, []string{"Covers", "Watts", "At " + c.counted() + "/s", c.countedTitle() + "/s per watt", "Ratio"}, func(s System) []string {
		p := s.Power
		if p == nil {
			return slices.Repeat([]string{page.Absent}, 5)
		}
		return []string{
			strings.Join(distinct([]string{string(p.Scope), p.Source}), ", "), estimated(withRange(&p.Watts, &p.WattsRange), p.Estimated), page.Number(p.RPS),
			estimated(page.Number(p.RequestsPerWatt), p.Estimated), estimated(ratioText(s.VsBaseline.PerWatt), s.VsBaseline.PerWattEstimated),
		}
	})
}

func (c Comparison) priceTable() page.Table {
	caption := "The price is that of all a system's servers. Value is the ratio of performance times the ratio of price."
	if c.CommonRate != nil {
		caption += " The p99 value holds only at the common rate, and a light one favours the cheapest system."
	}
	titles := []string{c.Currency + " an hour", c.countedTitle() + " per " + c.Currency, "Price ratio", "p99 value", "Throughput value"}
	return c.table(caption, titles, func(s System) []string {
		v := s.VsBaseline
		return []string{page.Maybe(s.PricePerHour), page.Maybe(s.RequestsPerDollar), ratioText(v.Price), ratioText(v.LatencyValue), ratioText(v.ThroughputValue)}
	})
}

const linearCaveat = "This assumes that throughput grows in step with servers."

func (c Comparison) rackTable() page.Table {
	caption := fmt.Sprintf("A rack has %g kW and %g units, %g of them reserved.", c.Rack.KW, c.Rack.Units, c.Rack.ReservedUnits)
	if c.some(func(s System) bool { return s.Rack.ServersToMatch != nil }) {
		caption += fmt.Sprintf(" To match is to serve as much as one full rack of %s, with every server at its knee. %s", c.Baseline, linearCaveat)
	} else {
		caption += " Matching a rack needs the baseline's wall power at an exact knee."
	}
	titles := []string{"Fit by power", "Fit by space", "Servers per rack", "Servers to match", "Racks to match", "kW to match"}
	table := c.table(caption, titles, func(s System) []string {
		r := s.Rack
		return []string{
			page.Maybe(r.ServersByPower), page.Maybe(r.ServersBySpace), page.Maybe(r.ServersPerRack),
			withRange(r.ServersToMatch, r.ServersToMatchRange), page.Maybe(r.RacksToMatch), page.Maybe(r.KWToMatch),
		}
	})
	for i := range table.Rows {
		if c.Systems[i].Rack.Estimated {
			table.Rows[i].Remark = "From estimated watts."
		}
	}
	return table
}

func (c Comparison) targetTable() page.Table {
	const caption = "Each server is given its safe rate, if it has one, and is powered for its knee. " + linearCaveat
	table := c.table(caption, []string{c.countedTitle() + "/s each", "Servers", "Racks", "kW", c.Currency + " an hour"}, func(s System) []string {
		t := s.Target
		if t == nil {
			return slices.Repeat([]string{page.Absent}, 5)
		}
		return []string{
			page.Number(t.RPSPerServer), withRange(&t.Servers, t.ServersRange),
			estimated(page.Maybe(t.Racks), t.Estimated), estimated(page.Maybe(t.KW), t.Estimated), page.Maybe(t.PricePerHour),
		}
	})
	table.Title = fmt.Sprintf("To serve %s %s/s", page.Number(c.TargetRPS), c.counted())
	return table
}

func (c Comparison) scalingTable() page.Table {
	table := page.Table{
		Columns: page.Columns(1, "System", "Nodes", "Knee, "+c.counted()+"/s", "Speed-up", "Efficiency"),
		Caption: "Against the smallest size that has an exact knee. Efficiency is the speed-up over the growth in nodes.",
	}
	for _, group := range c.Scaling {
		for _, size := range group.Sizes {
			table.Add(group.Name, count(size.Nodes), kneeText(size.Knee), withRange(size.SpeedUp, size.SpeedUpRange), page.MaybePercent(size.Efficiency))
		}
	}
	return table
}

func (c Comparison) contrastTable() page.Table {
	titles := []string{"Difference"}
	for _, s := range c.Systems {
		if slices.ContainsFunc(c.Contrasts, func(contrast Contrast) bool { return contrast.Values[s.Name] != "" }) {
			titles = append(titles, s.Name)
		}
	}
	table := page.Table{Columns: page.Columns(len(titles), titles...)}
	for _, contrast := range c.Contrasts {
		cells := []string{contrast.What}
		for _, name := range titles[1:] {
			cells = append(cells, cmp.Or(contrast.Values[name], page.Absent))
		}
		row := table.Add(cells...)
		if row.Remark = contrast.Effect; contrast.Kind == KindMethod {
			row.Cells[0].Tone = page.Bad
		} else if contrast.Effect != "" {
			row.Cells[0].Tone = page.Warn
		}
	}
	return table
}
