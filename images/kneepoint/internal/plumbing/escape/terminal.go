package escape

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most that a message shows of a quoted value, a word and a line, in bytes, and of its lines.
const (
	longestQuote = 100
	longestWord  = 300
	longestLine  = 1000
	mostLines    = 50
)

var (
	quotes = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	words  = regexp.MustCompile(`\S+`)
)

// steersTerminal is true of what can move the cursor, start an escape sequence or reverse the text.
func steersTerminal(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || ('\u202a' <= r && r <= '\u202e') || ('\u2066' <= r && r <= '\u2069'))
}

// Visible spells out control characters other than tabs and line breaks. It uses JSON's form, so JSON keeps its meaning.
func Visible(text string) string {
	var shown strings.Builder
	for {
		i := strings.IndexFunc(text, steersTerminal)
		if i < 0 {
			return shown.String() + text
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		_, _ = fmt.Fprintf(&shown, `%s\u%04x`, text[:i], r)
		text = text[i+size:]
	}
}

// Terminal passes all that is written to it through Visible.
type Terminal struct{ Out io.Writer }

func (t Terminal) Write(data []byte) (int, error) {
	if _, err := io.WriteString(t.Out, Visible(string(data))); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Message returns an error's text with no control characters, and a short piece of whatever is long.
// It cuts out middles, since a message starts with the place and ends with the remedy.
func Message(text string) string {
	lines := strings.Split(text, "\n")
	if extra := len(lines) - mostLines; extra > 0 {
		const last = 5
		lines = slices.Concat(lines[:mostLines-last], []string{fmt.Sprintf("… and %d more lines", extra)}, lines[len(lines)-last:])
	}
	for i, line := range lines {
		// The first cut spares the patterns a line of megabytes.
		line = Visible(strings.ToValidUTF8(shorten(strings.TrimSuffix(line, "\r"), 10*longestLine), "\ufffd"))
		line = quotes.ReplaceAllStringFunc(line, func(quote string) string { return shorten(quote, longestQuote) })
		line = words.ReplaceAllStringFunc(line, func(word string) string { return shorten(word, longestWord) })
		lines[i] = shorten(line, longestLine)
	}
	return strings.Join(lines, "\n")
}

func shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest/2]+"…"+text[len(text)-longest/2:], "")
}
