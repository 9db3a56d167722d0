package summary

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// A report is a few KiB. The limits leave room for a log with a warning for every failed request.
// On a shared 2-core x86-64 machine, a k6 log of 190,000 warnings (29 MiB) took 2.5 s of CPU and 232 MiB to read.
const (
	// MaxBytes is the size of the largest text that is read.
	MaxBytes     = 32 << 20
	maxLineBytes = 1 << 20
	MaxLines     = 200_000
	// longestParagraph holds a whole report on one line. Longer lines are JSON, or not the generator's.
	longestParagraph = 16 << 10
)

// line is a line that isn't blank, without what a terminal or a log adds, and with single spaces between words.
type line struct {
	number int
	text   string
	// plain is text in lower case and without what Markdown or a web page adds, which would damage JSON.
	plain string
}

// splitLines refuses text that is past a limit before it does any work on it.
func splitLines(text string) (lines []line, err error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the text is larger than %d MiB, which is the limit for a report", MaxBytes>>20)
	}
	number := 0
	for raw := range strings.Lines(text) {
		number++
		switch raw = strings.TrimSpace(raw); {
		case len(raw) > maxLineBytes:
			return nil, fmt.Errorf("line %d is longer than %d MiB, which is the limit for a report", number, maxLineBytes>>20)
		case raw == "" || strings.HasSuffix(raw, "reconnect_socket"): // Against a dead server the dsb fork prints this without pause.
		case len(lines) == MaxLines:
			return nil, fmt.Errorf("the text has over %d lines, which is the limit for a report; cut out the log's other output", MaxLines)
		default:
			lines = append(lines, line{number: number, text: raw})
		}
	}
	for i := range lines {
		l := &lines[i]
		if l.text = withoutLogMarks(l.text); len(l.text) <= longestParagraph {
			l.plain = withoutMarkup(strings.ToLower(l.text))
		}
	}
	return lines, nil
}

var (
	escapes = regexp.MustCompile(`\x1b(?:\][^\x07\x1b]*(?:\x07|\x1b\\)|\[[0-9;?]*[ -/]*[@-~])`)
	// logPrefix is what `kubectl logs --prefix --timestamps`, Compose, a container runtime or a quoting mail program puts before a line.
	logPrefix = regexp.MustCompile(`^[\s>]*(?:\[pod/\S+\]\s*|[a-z][\w.-]*[-_]\d+ \| ?)?(?:\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d\S*\s*(?:std(?:out|err) F\b)?)?`)
	invisible = strings.NewReplacer("\u200b", "", "\ufeff", "")
)

func withoutLogMarks(text string) string {
	text = singleSpaced(invisible.Replace(escapes.ReplaceAllString(text, "")))
	return strings.TrimSpace(text[len(logPrefix.FindString(text)):])
}

var (
	htmlTags      = regexp.MustCompile(`</?(?:br|p|pre|code|div|span|b|strong|em|li|h\d)\b[^<>]*>`)
	markdownMarks = strings.NewReplacer(`\`, "", "`", "", "*", "", "|", " ", "…", "...")
)

func withoutMarkup(text string) string {
	return singleSpaced(markdownMarks.Replace(html.UnescapeString(htmlTags.ReplaceAllString(text, " "))))
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// unwrap parts the lines that Markdown has run together into a paragraph. starts matches how each begins.
func unwrap(text string, starts *regexp.Regexp) (pieces []string) {
	found := starts.FindAllStringIndex(text, 1000)
	if len(found) < 2 {
		return []string{text}
	}
	from := 0
	for _, start := range found {
		pieces, from = append(pieces, strings.TrimSpace(text[from:start[0]])), start[0]
	}
	return append(pieces, strings.TrimSpace(text[from:]))
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
