package intake

import (
	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	_ "embed"
	"reflect"
	"regexp"
	"strings"
)

//go:embed headings.yaml
var headingsYAML []byte

var vocabulary = embedded.YAML[struct {
	Lists    map[string]string
	Patterns map[string]map[string]map[string]string
}](headingsYAML)

// These are matched against sheet.Column.Words. headings.yaml says what each means.
var (
	rateHeading = compilePatterns[struct {
		Any, Plain, Offered, Achieved, SaysOffered, SaysAchieved, SaysRate, HasUnit *regexp.Regexp
		InThousands, MayBeAchieved, InBytes, RequestCount, TrialLength              *regexp.Regexp
	}]("rates")
	lossHeading = compilePatterns[struct {
		Errors, Successes, SaysError, SaysNotOK, SaysStatus, SaysFault, SaysPlace, SaysUnsent, SaysSuccess *regexp.Regexp
		SaysPercent, SaysPerSecond, SaysShare, SaysCount, GoodStatus, MayBeErrors, NotErrors               *regexp.Regexp
	}]("losses")
	otherHeading = compilePatterns[struct {
		System, Label, Client, Serial, Date, Prose, Outcome, Statistic, Measure *regexp.Regexp
	}]("others")
)

// compilePatterns sets each field of T to the pattern of that name in a section of the vocabulary.
func compilePatterns[T any](section string) (patterns T) {
	forms := map[string]string{"anywhere": `LIST`, "word": `\bLIST\b`, "only": `^(?:LIST ?)+$`}
	for field, value := range reflect.ValueOf(&patterns).Elem().Fields() {
		var alternatives []string
		for form, list := range vocabulary.Patterns[section][field.Name] {
			alternatives = append(alternatives, strings.Replace(forms[form], "LIST", expand(list), 1))
		}
		value.Set(reflect.ValueOf(regexp.MustCompile(strings.Join(alternatives, "|"))))
	}
	return patterns
}

var listName = regexp.MustCompile(`<[a-z ]+>`)

// expand turns a list into one regular expression.
func expand(list string) string {
	named := func(name string) string { return expand(vocabulary.Lists[strings.Trim(name, "<>")]) }
	return "(?:" + listName.ReplaceAllStringFunc(strings.ReplaceAll(list, ", ", "|"), named) + ")"
}
