package page

import "image/color"

// Tone is a colour with a meaning. The colours stay apart under the common kinds of colour blindness.
type Tone string

// The tones.
const (
	// Plain is the text's own colour, and Good's in a chart.
	Plain Tone = ""
	Good  Tone = "good"
	Bad   Tone = "bad"
	Warn  Tone = "warn"
	Muted Tone = "muted"
	Ink   Tone = "ink"
)

var (
	categories = []Tone{Good, Warn, "green", "purple", "sky", Bad, Ink, Muted}
	colours    = map[Tone]color.NRGBA{
		Plain:    {0x1f, 0x6f, 0xb2, 0xff},
		Good:     {0x1f, 0x6f, 0xb2, 0xff},
		Bad:      {0xc8, 0x45, 0x1b, 0xff},
		Warn:     {0xe0, 0x9a, 0x12, 0xff},
		Muted:    {0x9a, 0xa5, 0xb1, 0xff},
		Ink:      {0x32, 0x3f, 0x4b, 0xff},
		"green":  {0x00, 0x9e, 0x73, 0xff},
		"purple": {0xb5, 0x65, 0xa7, 0xff},
		"sky":    {0x56, 0xb4, 0xe9, 0xff},
	}
)

// Category is the tone of the nth system or series. There are eight, which then repeat.
func Category(n int) Tone { return categories[n%len(categories)] }

func (t Tone) colour() color.NRGBA { return colours[t] }

func (t Tone) faded(alpha uint8) color.NRGBA {
	faded := t.colour()
	faded.A = alpha
	return faded
}
