package params

import "strings"

// Problems is everything that stops a run from starting.
type Problems []error

func (p Problems) Error() string {
	var text strings.Builder
	text.WriteString("the run can't start:")
	for _, problem := range p {
		text.WriteString("\n  - " + strings.ReplaceAll(problem.Error(), "\n", "\n  - "))
	}
	return text.String()
}
