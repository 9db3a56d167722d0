// Package summary judges a run of wrk2 or k6 from the report that it printed,
// for people who have logs and no cluster.
package summary

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/plumbing/escape"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// The spacings of wrk2's requests, which its report does not state.
const (
	Fixed   = "fixed"
	Poisson = "exp"
)

// Options is what a report does not say about its run.
type Options struct {
	Rate int
	SLA  spec.SLA
	// Run picks one of several runs, from 1.
	Run int
	// Arrivals is Fixed, Poisson, or empty if unknown.
	Arrivals string
}

// ErrNoRate is the error for Options without a Rate.
var ErrNoRate = errors.New("--rate: is required for a report, which does not say what rate was asked for")

// run is one report within a file.
type run interface {
	firstLine() int
	judge(o *record.Outcome, options Options)
}

// Read judges the report in text. Text that cannot be judged gives an invalid
// outcome that says why; only bad options, or text past a limit, give an error.
func Read(text string, options Options) (record.Outcome, error) {
	problems := options.SLA.Validate()
	if options.Rate < 0 {
		problems = append(problems, fmt.Errorf("rate: must be at least 1, not %d", options.Rate))
	}
	if err := errors.Join(problems...); err != nil {
		return record.Outcome{}, err
	}
	outcome := record.Outcome{Spec: record.TrialSpec{Rate: options.Rate, Pods: 1, SLA: options.SLA}, OfferedRPS: float64(options.Rate)}
	lines, err := splitLines(text)
	if err != nil {
		return record.Outcome{}, err
	}
	runs := append(findWrk2Runs(lines), findK6Runs(lines)...)
	slices.SortFunc(runs, func(a, b run) int { return a.firstLine() - b.firstLine() })
	switch {
	case options.Rate == 0 && len(runs) == 0:
		return record.Outcome{}, fmt.Errorf("%s; %w", whyNoReport(lines), ErrNoRate)
	case options.Rate == 0:
		return record.Outcome{}, ErrNoRate
	case len(runs) == 0:
		outcome.Invalidate(record.ReasonUndecided, whyNoReport(lines))
	case options.Run < 0 || options.Run > len(runs):
		return record.Outcome{}, fmt.Errorf("run: the file holds runs 1 to %d, not %d", len(runs), options.Run)
	case options.Run == 0 && len(runs) > 1:
		outcome.Invalidate(record.ReasonUndecided, fmt.Sprintf("the file holds %d runs, starting at lines %s; choose one with --run N", len(runs), firstLines(runs)))
	default:
		runs[max(options.Run, 1)-1].judge(&outcome, options)
	}
	return outcome, nil
}

var refusal = regexp.MustCompile(`unable to (?:connect to|resolve) .*`)

func whyNoReport(lines []line) string {
	all := joined(lines)
	switch start := strings.TrimSpace(all); {
	case start == "":
		return "the file is empty; wrk2 prints nothing to standard output when it cannot connect, so look at its standard error"
	case refusal.MatchString(all):
		return "wrk2 sent nothing: " + clip(refusal.FindString(all))
	case strings.Contains(all, `"Point"`):
		return "this is k6's --out json stream, not a summary; use --summary-export or handleSummary"
	case strings.HasPrefix(start, "{"):
		return whyNotK6JSON(all, lines)
	default:
		return "no wrk2 report or k6 summary was found; the text starts " + strconv.Quote(clip(start))
	}
}

func clip(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	return escape.Line(strings.ToValidUTF8(text[:min(len(text), 160)], ""))
}

func firstLines(runs []run) string {
	var numbers []string
	for _, r := range runs[:min(len(runs), 10)] {
		numbers = append(numbers, strconv.Itoa(r.firstLine()))
	}
	if len(runs) > len(numbers) {
		numbers = append(numbers, "...")
	}
	return strings.Join(numbers, ", ")
}

// number is for text that a pattern has already shown to be a number of bounded length.
func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// wrongRate is the reason for a run with far more requests than its rate accounts for.
func wrongRate(achieved float64, rate int) string {
	return fmt.Sprintf("the run achieved %.1f/s, well above the %d/s given; check --rate", achieved, rate)
}
