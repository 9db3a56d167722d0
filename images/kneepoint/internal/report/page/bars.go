package page

import (
	"cmp"
	"html/template"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Bars is a chart of horizontal bars from zero, each with its value written beside it.
type Bars struct {
	Title, Caption string
	Wide           bool
	// Unit labels the axis.
	Unit   string
	Groups []Group
	// Legend says what the bars' tones mean.
	Legend []Key
	// Rules are vertical reference lines, such as the baseline's 1.
	Rules []Rule
}

// Key is a tone's name.
type Key struct {
	Name string
	Tone Tone
}

// Group is the bars that share a label.
type Group struct {
	Label string
	Bars  []Bar
}

// Bar is a value that isn't negative.
type Bar struct {
	// Value is nil if it wasn't measured.
	Value *float64
	// Low and High are an interval, drawn if both are set.
	Low, High *float64
	// Text replaces the written value. Keep it short.
	Text string
	Tone Tone
	// Faint marks a value of less weight, such as an estimate or a bound. Say which in Text.
	Faint bool
}

const (
	barPitch   vg.Length = 15
	groupGap   vg.Length = 8
	labelPitch vg.Length = 17
)

func (b Bars) markdown() string { return "" }

func (b Bars) template() string {
	return when(slices.ContainsFunc(b.Groups, func(g Group) bool { return slices.ContainsFunc(g.Bars, Bar.measured) }), "figure")
}

func (b Bars) figure() figure {
	f := figure{Title: b.Title, Caption: b.Caption, Wide: b.Wide}
	for _, key := range b.Legend {
		f.explain(key.Name, func(c draw.Canvas) { fillBox(c, key.Tone.colour(), 3, 1, 19, 13) })
	}
	for _, rule := range b.Rules {
		f.explain(rule.Name, rule.swatch)
	}
	return f.drawn(b.svg)
}

func (b Bars) svg(width vg.Length) template.HTML {
	const axisHeight = 46
	style := textStyle()
	var margin, textWidth, height vg.Length
	values := []float64{0}
	for _, group := range b.Groups {
		margin = max(margin, style.Width(group.Label)+10)
		height += groupGap + barPitch*vg.Length(len(group.Bars))
		for _, bar := range group.Bars {
			textWidth = max(textWidth, style.Width(bar.text(width))+10)
			values = append(values, bar.end())
		}
	}
	for _, rule := range b.Rules {
		values = append(values, rule.At)
	}
	// Long labels go above their bars, where they have the whole width.
	above := margin+textWidth > 0.6*width
	if above {
		margin, height = 6, height+labelPitch*vg.Length(len(b.Groups))
	}

	chart, grid := newPlot(), newGrid()
	chart.HideY()
	chart.Y.Min, chart.Y.Max, grid.Horizontal.Color = 0, 1, nil
	room := width - margin - 12
	Axis{FromZero: true}.apply(&chart.X, values, max(2, int(room/tickWidth)), 0, float64(textWidth/(room-textWidth)))
	chart.Add(grid, painter(func(c draw.Canvas, chart *plot.Plot) { b.paint(c, chart, width, above) }))
	return inlineSVG(width, height+axisHeight, func(c draw.Canvas) { chart.Draw(draw.Crop(nameAxes(c, b.Unit, ""), margin, 0, 0, 0)) })
}

func (b Bars) paint(c draw.Canvas, chart *plot.Plot, width vg.Length, labelsAbove bool) {
	x, _ := chart.Transforms(&c)
	for _, rule := range b.Rules {
		c.StrokeLine2(rule.style(), x(rule.At), c.Min.Y, x(rule.At), c.Max.Y)
	}
	style := textStyle()
	write := func(words string, left, middle vg.Length, align text.XAlignment) {
		style.XAlign, style.YAlign = align, draw.YCenter
		c.FillText(style, vg.Point{X: left, Y: middle + 1}, words)
	}
	top := c.Max.Y - groupGap/2
	for _, group := range b.Groups {
		if labelsAbove {
			write(shorten(group.Label, width-20), x(0), top-labelPitch/2, draw.XLeft)
			top -= labelPitch
		} else {
			write(shorten(group.Label, width), x(0)-8, top-barPitch*vg.Length(len(group.Bars))/2, draw.XRight)
		}
		for _, bar := range group.Bars {
			middle := top - barPitch/2
			bar.paint(c, x, middle)
			write(bar.text(width), x(bar.end())+5, middle, draw.XLeft)
			top -= barPitch
		}
		top -= groupGap
	}
}

func (b Bar) paint(c draw.Canvas, x func(float64) vg.Length, middle vg.Length) {
	if !b.measured() {
		return
	}
	colour := b.Tone.colour()
	if b.Faint {
		colour = b.Tone.faded(0x70)
	}
	fillBox(c, colour, x(0), middle-barPitch/2+1, x(max(*b.Value, 0)), middle+barPitch/2-1)
	if hasInterval(b.Low, b.High) {
		style, low, high := Solid.style(Ink), x(max(*b.Low, 0)), x(max(*b.High, 0))
		c.StrokeLine2(style, low, middle, high, middle)
		c.StrokeLine2(style, low, middle-4, low, middle+4)
		c.StrokeLine2(style, high, middle-4, high, middle+4)
	}
}

func (b Bar) measured() bool { return b.Value != nil && finite(*b.Value) }

// end is where the bar, or its interval, ends.
func (b Bar) end() float64 {
	switch {
	case !b.measured():
		return 0
	case hasInterval(b.Low, b.High):
		return max(*b.Value, *b.High, 0)
	default:
		return max(*b.Value, 0)
	}
}

func (b Bar) text(chartWidth vg.Length) string {
	value := "not measured"
	if b.measured() {
		value = Number(*b.Value)
	}
	return shorten(cmp.Or(b.Text, value), chartWidth/2)
}
