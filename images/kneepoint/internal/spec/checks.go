package spec

import "fmt"

// Checks collects what is wrong with an input, so that all of it can be reported at once.
type Checks []error

// ParameterError names the parameter or field that is wrong.
type ParameterError struct {
	Name  string
	Cause error
}

func (e *ParameterError) Error() string { return e.Name + ": " + e.Cause.Error() }

func (e *ParameterError) Unwrap() error { return e.Cause }

// Blame adds err, if there is one.
func (c *Checks) Blame(name string, err error) {
	if err != nil {
		*c = append(*c, &ParameterError{name, err})
	}
}

// Require adds a problem unless the condition holds.
func (c *Checks) Require(holds bool, name, format string, args ...any) {
	if !holds {
		c.Blame(name, fmt.Errorf(format, args...))
	}
}

func (c *Checks) within(name string, value, low, high int) {
	c.Require(low <= value && value <= high, name, "must be from %d to %d, not %d", low, high, value)
}
