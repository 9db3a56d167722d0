package params

import (
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// Limits on what is submitted. A whole Workflow object must fit in about a megabyte.
const (
	MaxValueBytes = 16 << 10
	MaxArguments  = 300
)

// Argument is one value that a workflow is submitted with. Argo passes on all of them, repeats included.
type Argument struct{ Name, Value string }

// Arguments are in Argo's order: each -p, and then the parameter file's.
type Arguments []Argument

// substitutedByArgo are the parameters that Argo puts into pods itself, where it takes the last value of a name.
var substitutedByArgo = []string{"kneepoint-image", "pull-secret"}

// ParseArguments reads NAME=VALUE arguments, as `argo submit -p` takes them.
func ParseArguments(assignments []string) (Arguments, error) {
	var arguments Arguments
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			return nil, fmt.Errorf("%.40q is not NAME=VALUE", assignment)
		}
		arguments = append(arguments, Argument{name, value})
	}
	return arguments, nil
}

// ParseAssignments returns the values that NAME=VALUE arguments give.
func ParseAssignments(assignments []string) (map[string]string, error) {
	arguments, err := ParseArguments(assignments)
	return arguments.Values(), err
}

// text is the value as it was meant: Argo sends a blank in a parameter file as null.
func (a Argument) text() string {
	if a.Value == "null" {
		return ""
	}
	return a.Value
}

// Values returns the first value of each name, so that a -p overrides the file.
func (a Arguments) Values() map[string]string {
	values := map[string]string{}
	for _, argument := range slices.Backward(a) {
		values[argument.Name] = argument.text()
	}
	return values
}

// FillForm tells whether the arguments may be from benchmark's submit form, which sends its untouched fields too.
func (a Arguments) FillForm() bool { return fillsIn(Form(), a.Values()) }

// Without leaves out the parameters that are given their default.
func (a Arguments) Without(defaults map[string]string) Arguments {
	values := a.Values()
	return slices.DeleteFunc(slices.Clone(a), func(argument Argument) bool {
		value, known := defaults[argument.Name]
		return known && value == values[argument.Name]
	})
}

// overridden lists the names that have another value after their first.
func (a Arguments) overridden() (names []string) {
	values := a.Values()
	for _, argument := range a {
		if argument.text() != values[argument.Name] && !slices.Contains(names, argument.Name) {
			names = append(names, argument.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Check refuses arguments that no template can take. It comes before any value is read.
func (a Arguments) Check() error {
	if len(a) > MaxArguments {
		return Problems{tooManyArguments(len(a))}
	}
	var problems Problems
	for _, argument := range a {
		if len(argument.Name)+len(argument.Value) > MaxValueBytes {
			problems = append(problems, fmt.Errorf("%s: is longer than %d KiB, which is the limit", shortName(argument.Name), MaxValueBytes>>10))
		}
	}
	for _, name := range a.overridden() {
		if slices.Contains(substitutedByArgo, name) {
			problems = append(problems, fmt.Errorf("%s: has two values, and Argo would use the one that is overridden: give it once", name))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	return nil
}

func tooManyArguments(count int) error {
	return fmt.Errorf("%d parameters are given, and the limit is %d", count, MaxArguments)
}

// Notes names the arguments that have no effect on a plan that was made from them.
func (a Arguments) Notes(p spec.Plan) (notes []string) {
	var used []string
	for _, name := range a.overridden() {
		used = append(used, fmt.Sprintf("%s=%q", name, a.Values()[name]))
	}
	if len(used) > 0 {
		notes = append(notes, "Of a parameter's values the first is used, and a -p comes before the file: "+strings.Join(used, ", ")+".")
	}
	return append(notes, ignored(p, a.Values())...)
}
