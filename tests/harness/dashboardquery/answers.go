package dashboardquery

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrNoData is the error of a query that is valid and finds nothing, and of a panel that shows its text for no data.
var ErrNoData = errors.New("no data")

// Answer is what one query, variable, link or panel gave.
type Answer struct {
	// Name is the dashboard's uid and a title, as in "kneepoint-run: Trials". One of that panel's queries is
	// "kneepoint-run: Trials [B]", and other names are like "kneepoint-run: variable run" and "kneepoint-run: link Compare".
	Name, Query string
	// Shown holds a panel's lines of text, a variable's options in their order, or a link's address.
	Shown []string
	Err   error
}

// Failures joins the errors of answers, each with its query.
func Failures(answers []Answer) error {
	var failures []error
	for _, a := range answers {
		if a.Err != nil {
			failures = append(failures, fmt.Errorf("%s: %w\n\t%s", a.Name, a.Err, a.Query))
		}
	}
	return errors.Join(failures...)
}

// Faults is Failures for a run that may lack any figure.
func Faults(answers []Answer) error {
	return Failures(slices.DeleteFunc(slices.Clone(answers), func(a Answer) bool { return errors.Is(a.Err, ErrNoData) }))
}

// Texts is what answers should show, by their names without "kneepoint-". Each text is the whole of an answer's lines,
// in which * stands for any part of one line.
type Texts map[string]string

// Differences says where answers show something else.
func (wanted Texts) Differences(answers []Answer) error {
	var differences []error
	for name, want := range wanted {
		i := slices.IndexFunc(answers, func(a Answer) bool { return a.Name == "kneepoint-"+name })
		if i < 0 {
			differences = append(differences, fmt.Errorf("there is no %s", name))
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$")
		if got := strings.Join(answers[i].Shown, "\n"); !pattern.MatchString(got) {
			differences = append(differences, fmt.Errorf("%s shows\n%s\nwant\n%s", name, got, want))
		}
	}
	return errors.Join(differences...)
}

// WithoutPower is what the panels of power show for a run that has no watts.
var WithoutPower = Texts{
	"efficiency: Power":                       notMeasured,
	"efficiency: Idle power":                  notMeasured,
	"efficiency: Work per joule":              notMeasured,
	"efficiency: Power against rate":          notMeasured,
	"efficiency: Work per joule against rate": notMeasured,
	"compare: Work per joule at the knee":     notMeasured,
	"compare: Power against rate":             notMeasured,
}

const notMeasured = "not measured"
