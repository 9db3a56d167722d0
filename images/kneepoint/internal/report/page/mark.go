package page

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Mark is the shape of a series's points, which tells series apart in grey print too.
type Mark int

// The marks.
const (
	Circle Mark = iota
	Square
	Triangle
	Cross
	NoMark
)

func (m Mark) paint(c draw.Canvas, at vg.Point, tone Tone, hollow bool) {
	const radius, rim = 4.8, 1.6
	style := draw.GlyphStyle{Color: tone.colour(), Radius: radius}
	inset := vg.Length(rim)
	switch m {
	case NoMark:
		return
	case Cross:
		// The library's cross is a hairline.
		line := Solid.style(tone)
		c.StrokeLine2(line, at.X-4, at.Y-4, at.X+4, at.Y+4)
		c.StrokeLine2(line, at.X-4, at.Y+4, at.X+4, at.Y-4)
		return
	case Square:
		style.Shape, style.Radius, inset = draw.BoxGlyph{}, radius+0.4, rim+0.2
	case Triangle:
		style.Shape, style.Radius, inset = draw.PyramidGlyph{}, radius+0.8, rim+0.8
	default:
		style.Shape = draw.CircleGlyph{}
	}
	c.DrawGlyphNoClip(style, at)
	if hollow {
		style.Color, style.Radius = color.White, style.Radius-inset
		c.DrawGlyphNoClip(style, at)
	}
}
