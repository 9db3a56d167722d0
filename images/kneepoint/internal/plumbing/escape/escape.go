// Package escape keeps users' text from being read as a spreadsheet's formula, as Markdown, as a table's next row
// or as a command to a terminal.
package escape

import (
	"regexp"
	"strings"
	"unicode"
)

// Line returns text on one line, with no tabs or control characters.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Cell returns text for a CSV cell that a spreadsheet won't evaluate. It is not for numbers, which may start with a minus.
func Cell(text string) string {
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r\n") == 0 {
		text = "'" + text
	}
	return Visible(text)
}

var (
	inlineMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$#]")
	listMarker  = regexp.MustCompile(`^(\d*)([-+=.)])(\s|$|[-=])`)
	// GitHub makes links, mentions, references and emoji of these after it has undone backslashes.
	autolinks = regexp.MustCompile(`(?i)(@)(\w)|(#)(\d)|(\bgh-)(\d)|(:)(//|[a-z0-9_\\+-]+:)|(\bwww)(\.)`)
)

// Markdown returns text on one line that GitHub's Markdown shows as it is, in a paragraph, heading, list or table.
func Markdown(text string) string {
	text = inlineMarks.ReplaceAllString(Line(text), `\$0`)
	text = listMarker.ReplaceAllString(text, `$1\$2$3`)
	return autolinks.ReplaceAllString(text, "$1$3$5$7$9&#8203;$2$4$6$8${10}")
}

// Fenced returns text as a block of code, in a fence longer than any inside it.
func Fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + Visible(text) + "\n" + fence
}
