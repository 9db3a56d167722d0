// Package process holds what belongs to the whole program: its exit code, signals, open-file limit and children.
package process

import (
	"errors"
	"fmt"
)

// ExitCode is the status with which the program ends.
type ExitCode int

// The codes. 2 is left to Go's runtime, which ends a crashed program with it.
const (
	OK ExitCode = 0
	// Failure is any error that has no other code: a bad flag, an unreadable file, an unreachable cluster.
	Failure ExitCode = 1
	// Regression means that a knee is shown to be too low.
	Regression ExitCode = 3
	// Invalid means that a run has no knee, or that runs can't be compared.
	Invalid ExitCode = 4
	// Inconclusive means that a knee may be too low, and that noise or a bound leaves it open.
	Inconclusive ExitCode = 5
)

type coded struct {
	error
	code ExitCode
}

func (c coded) Unwrap() error { return c.error }

// Errorf returns an error that ends the program with this code, however it is wrapped.
func (c ExitCode) Errorf(format string, args ...any) error {
	return coded{fmt.Errorf(format, args...), c}
}

// ExitCodeOf returns the code for a command's error.
func ExitCodeOf(err error) ExitCode {
	if err == nil {
		return OK
	}
	if found, ok := errors.AsType[coded](err); ok {
		return found.code
	}
	return Failure
}
