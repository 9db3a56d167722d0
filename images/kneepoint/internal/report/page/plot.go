package page

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Plot is a chart of points and lines. Whatever has a name is in its legend.
type Plot struct {
	Title, Caption string
	Wide           bool
	X, Y           Axis
	Series         []Series
	// Horizontal and Vertical are reference lines, such as the SLA and the knee.
	Horizontal, Vertical []Rule
	// Bands shade ranges of X.
	Bands []Band
}

// Series is points, a line through them in their order, or both.
type Series struct {
	Name   string
	Tone   Tone
	Mark   Mark
	Line   Line
	Points []Point
}

// Point is left out if X or Y is NaN. A Y of OffTop or OffBottom is drawn in a lane beyond the axis.
type Point struct {
	X, Y float64
	// Low and High are an interval of Y, drawn if both are set.
	Low, High *float64
	// Hollow marks a point of less weight, such as a probe or an estimate.
	Hollow bool
}

// Places for points that have no Y.
var (
	OffTop    = math.Inf(1)
	OffBottom = math.Inf(-1)
)

// Line is a style of line.
type Line int

// The styles.
const (
	NoLine Line = iota
	Solid
	Dashed
)

// Rule is a reference line, solid unless it is Dashed.
type Rule struct {
	Name string
	At   float64
	Tone Tone
	Line Line
}

// Band is a shaded range.
type Band struct {
	Name     string
	From, To float64
	Tone     Tone
}

const (
	bandAlpha            = 0x22
	laneHeight vg.Length = 22
)

func (p Plot) markdown() string { return "" }

func (p Plot) template() string {
	return when(slices.ContainsFunc(p.Series, func(s Series) bool { return len(s.drawable()) > 0 }), "figure")
}

func (p Plot) figure() figure {
	f := figure{Title: p.Title, Caption: p.Caption, Wide: p.Wide}
	for _, series := range p.Series {
		if len(series.drawable()) > 0 {
			f.explain(series.Name, series.swatch)
		}
	}
	for _, rule := range slices.Concat(p.Horizontal, p.Vertical) {
		f.explain(rule.Name, rule.swatch)
	}
	for _, band := range p.Bands {
		f.explain(band.Name, func(c draw.Canvas) { fillBox(c, band.Tone.faded(bandAlpha), 2, 0, 20, 14) })
	}
	return f.drawn(p.svg)
}

func (p Plot) svg(width vg.Length) template.HTML {
	height := map[vg.Length]vg.Length{wideWidth: 340, halfWidth: 290, phoneWidth: 280}[width]
	chart := newPlot()
	chart.Add(newGrid(), painter(p.paintReferences))
	for _, series := range p.Series {
		chart.Add(series.plotters()...)
	}
	xs, ys := p.values()
	p.X.apply(&chart.X, xs, int(width/tickWidth)-1, 0.04, 0.04)
	p.Y.apply(&chart.Y, ys, 6, 0.08, 0.08)

	var top vg.Length
	if p.has(OffTop) {
		top = laneHeight
	}
	if p.has(OffBottom) {
		chart.X.Padding = laneHeight
	}
	return inlineSVG(width, height+top+chart.X.Padding, func(c draw.Canvas) {
		chart.Draw(draw.Crop(nameAxes(c, p.X.Label, p.Y.Label), 0, 0, 0, -top))
	})
}

func (p Plot) has(y float64) bool {
	return slices.ContainsFunc(p.Series, func(s Series) bool {
		return slices.ContainsFunc(s.drawable(), func(point Point) bool { return point.Y == y })
	})
}

// values returns all that the axes must span.
func (p Plot) values() (xs, ys []float64) {
	for _, series := range p.Series {
		for _, point := range series.drawable() {
			xs, ys = append(xs, point.X), append(ys, point.Y)
			if hasInterval(point.Low, point.High) {
				ys = append(ys, *point.Low, *point.High)
			}
		}
	}
	for _, rule := range p.Horizontal {
		ys = append(ys, rule.At)
	}
	for _, rule := range p.Vertical {
		xs = append(xs, rule.At)
	}
	for _, band := range p.Bands {
		xs = append(xs, band.From, band.To)
	}
	offScale := func(value float64) bool { return !finite(value) }
	return slices.DeleteFunc(xs, offScale), slices.DeleteFunc(ys, offScale)
}

func (p Plot) paintReferences(c draw.Canvas, chart *plot.Plot) {
	x, y := chart.Transforms(&c)
	if p.has(OffTop) {
		fillBox(c, Muted.faded(bandAlpha), c.Min.X, c.Max.Y+3, c.Max.X, c.Max.Y+laneHeight)
	}
	if p.has(OffBottom) {
		fillBox(c, Muted.faded(bandAlpha), c.Min.X, c.Min.Y-laneHeight, c.Max.X, c.Min.Y-3)
	}
	for _, band := range p.Bands {
		fillBox(c, band.Tone.faded(bandAlpha), x(band.From), c.Min.Y, x(band.To), c.Max.Y)
	}
	for _, rule := range p.Horizontal {
		c.StrokeLine2(rule.style(), c.Min.X, y(rule.At), c.Max.X, y(rule.At))
	}
	for _, rule := range p.Vertical {
		c.StrokeLine2(rule.style(), x(rule.At), c.Min.Y, x(rule.At), c.Max.Y)
	}
}

func (s Series) drawable() []Point {
	return slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !finite(p.X) || math.IsNaN(p.Y) })
}

func (s Series) plotters() []plot.Plotter {
	var onScale plotter.XYs
	for _, point := range s.drawable() {
		if finite(point.Y) {
			onScale = append(onScale, plotter.XY{X: point.X, Y: point.Y})
		}
	}
	if s.Line == NoLine || len(onScale) < 2 {
		return []plot.Plotter{painter(s.paintPoints)}
	}
	return []plot.Plotter{&plotter.Line{XYs: onScale, LineStyle: s.Line.style(s.Tone)}, painter(s.paintPoints)}
}

func (s Series) paintPoints(c draw.Canvas, chart *plot.Plot) {
	x, y := chart.Transforms(&c)
	for _, point := range s.drawable() {
		at := vg.Point{X: x(point.X)}
		switch point.Y {
		case OffTop:
			at.Y = c.Max.Y + laneHeight/2 + 1
		case OffBottom:
			at.Y = c.Min.Y - laneHeight/2 - 1
		default:
			at.Y = y(point.Y)
		}
		if hasInterval(point.Low, point.High) {
			style, low, high := Solid.style(s.Tone), y(*point.Low), y(*point.High)
			c.StrokeLine2(style, at.X, low, at.X, high)
			c.StrokeLine2(style, at.X-4, low, at.X+4, low)
			c.StrokeLine2(style, at.X-4, high, at.X+4, high)
		}
		s.Mark.paint(c, at, s.Tone, point.Hollow)
	}
}

func (s Series) swatch(c draw.Canvas) {
	if s.Line != NoLine {
		Rule{Tone: s.Tone, Line: s.Line}.swatch(c)
	}
	allHollow := !slices.ContainsFunc(s.Points, func(p Point) bool { return !p.Hollow })
	s.Mark.paint(c, c.Center(), s.Tone, allHollow)
}

func (r Rule) style() draw.LineStyle { return r.Line.style(r.Tone) }

func (r Rule) swatch(c draw.Canvas) {
	c.StrokeLine2(r.style(), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}

func (l Line) style(tone Tone) draw.LineStyle {
	style := draw.LineStyle{Color: tone.colour(), Width: 1.6}
	if l == Dashed {
		style.Dashes = []vg.Length{5, 3.5}
	}
	return style
}

func hasInterval(low, high *float64) bool {
	return low != nil && high != nil && finite(*low) && finite(*high)
}
