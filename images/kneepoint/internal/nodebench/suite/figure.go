package suite

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/nodebench"
)

// Figure reads the test's figure from all that one run of command printed.
// Several tools exit with 0 after a failure, so the output alone has to show a sound run.
func Figure(t nodebench.Test, command []string, output string) (float64, error) {
	if t.Reject != "" {
		line, err := regexp.Compile(`(?m)^.*(?:` + t.Reject + `).*$`)
		if err != nil {
			return 0, err
		}
		if found := line.FindString(output); found != "" {
			return 0, fmt.Errorf("the run had errors: %s", Excerpt(found))
		}
	}
	parse := parsers[t.Parser]
	if parse == nil {
		parse = func(_ []string, output string) (float64, error) { return match(t, output) }
	}
	figure, err := parse(command, output)
	switch {
	case errors.Is(err, errNoFigure):
		return 0, fmt.Errorf("%w: %s", err, Excerpt(output))
	case err != nil:
		return 0, err
	case !(figure > 0) || math.IsInf(figure, 0):
		return 0, fmt.Errorf("the figure is %g, so nothing was measured", figure)
	}
	return figure, nil
}

var (
	errNoFigure = errors.New("the output has no figure")
	// Any other comma might be a decimal one.
	thousands = regexp.MustCompile(`^\d{1,3}(,\d{3})+(\.\d+)?$`)
)

func match(t nodebench.Test, output string) (float64, error) {
	pattern, err := regexp.Compile("(?m)" + t.Pattern)
	if err != nil {
		return 0, err
	}
	matches := pattern.FindAllStringSubmatch(output, -1)
	if len(matches) == 0 {
		return 0, errNoFigure
	}
	text := matches[len(matches)-1][1]
	if thousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	figure, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("the pattern found %q, which is not a number", Excerpt(text))
	}
	return figure, nil
}

// Excerpt is the end of a tool's output, where its complaint usually is, as one short line.
func Excerpt(output string) string {
	const longest = 240
	text := strings.Join(strings.Fields(output), " ")
	if text == "" {
		return "it printed nothing"
	}
	if len(text) > longest {
		text = "..." + text[len(text)-longest:]
	}
	return strings.ToValidUTF8(text, "")
}
