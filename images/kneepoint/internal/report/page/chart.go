package page

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A chart is drawn once for a desktop and once for a phone, since scaling one down would make its text unreadable.
// Lengths are CSS pixels.
const (
	wideWidth  vg.Length = 960
	halfWidth  vg.Length = 464
	phoneWidth vg.Length = 350
	fontSize   vg.Length = 12.5
	lineHeight vg.Length = 22
	// tickWidth is the room that a label on the X axis needs.
	tickWidth vg.Length = 66
)

var gridColour = color.NRGBA{0xe6, 0xea, 0xee, 0xff}

type chart interface{ figure() figure }

type figure struct {
	Title, Caption string
	Wide           bool
	Desktop, Phone template.HTML
	Legend         []legendEntry
}

type legendEntry struct {
	Name   string
	Swatch template.HTML
}

// drawn fills in the figure at both widths.
func (f figure) drawn(at func(width vg.Length) template.HTML) figure {
	width := halfWidth
	if f.Wide {
		width = wideWidth
	}
	f.Desktop, f.Phone = at(width), at(phoneWidth)
	return f
}

// explain adds a named thing to the legend, which is HTML so that it wraps.
func (f *figure) explain(name string, swatch func(draw.Canvas)) {
	if name != "" {
		f.Legend = append(f.Legend, legendEntry{name, inlineSVG(22, 14, swatch)})
	}
}

// inlineSVG returns a drawing as an element that CSS sizes. The canvas escapes all text.
func inlineSVG(width, height vg.Length, paint func(draw.Canvas)) template.HTML {
	canvas := vgsvg.New(width, height)
	paint(draw.New(canvas))
	var file strings.Builder
	_, _ = canvas.WriteTo(&file)
	_, body, _ := strings.Cut(file.String(), "<g ")
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 %g %g"><g %s`, width, height, body))
}

func textStyle() text.Style {
	return text.Style{
		Color:   Ink.colour(),
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		Handler: plot.DefaultTextHandler,
	}
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	style := textStyle()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Tick.Label.Font, axis.Tick.Label.Color = style.Font, style.Color
		axis.Color, axis.Tick.Color = Muted.colour(), Muted.colour()
		axis.Width, axis.Tick.Width, axis.Tick.Length, axis.Padding = 1, 1, 4, 0
	}
	return p
}

// nameAxes writes the axes' names level, above and below, and returns the room that is left. The library turns
// the Y axis's on its side, and misplaces it on a log scale.
func nameAxes(c draw.Canvas, x, y string) draw.Canvas {
	style, width := textStyle(), c.Size().X-8
	style.XAlign, style.YAlign = draw.XRight, draw.YCenter
	c.FillText(style, vg.Point{X: c.Max.X - 4, Y: c.Min.Y + lineHeight/2}, shorten(x, width))
	if y == "" {
		return draw.Crop(c, 2, -4, lineHeight, 0)
	}
	style.XAlign = draw.XLeft
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y - lineHeight/2 + 2}, shorten(y, width))
	return draw.Crop(c, 2, -4, lineHeight, -lineHeight)
}

func newGrid() *plotter.Grid {
	line := draw.LineStyle{Color: gridColour, Width: 1}
	return &plotter.Grid{Vertical: line, Horizontal: line}
}

// painter adapts a function to the library's Plotter.
type painter func(draw.Canvas, *plot.Plot)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) { paint(c, p) }

func fillBox(c draw.Canvas, colour color.Color, left, bottom, right, top vg.Length) {
	c.FillPolygon(colour, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}

// shorten puts a label on one line of at most the given width.
func shorten(label string, width vg.Length) string {
	const longest = 200
	style := textStyle()
	label = strings.Join(strings.Fields(label), " ")
	if style.Width(label) <= width {
		return label
	}
	runes := []rune(label)
	runes = runes[:min(len(runes), longest)]
	for len(runes) > 0 && style.Width(string(runes)+"…") > width {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}
