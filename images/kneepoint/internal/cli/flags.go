package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// flagReader gathers the problems of every flag that is read.
type flagReader struct {
	Command *cobra.Command
	Err     error
}

// readFlag parses a flag's value or its default. With neither, it returns the zero value.
func readFlag[T any](flags *flagReader, name string, parse func(string) (T, error)) (value T) {
	flag := flags.Command.Flag(name)
	if !flag.Changed && flag.DefValue == "" {
		return value
	}
	value, err := parse(flag.Value.String())
	if err != nil {
		flags.Err = errors.Join(flags.Err, fmt.Errorf("--%s: %w", name, err))
	}
	return value
}

// oneOf parses one of the choices, in any letter case.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if choice := T(strings.ToLower(strings.TrimSpace(text))); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("want one of %q, not %.40q", choices, text)
	}
}

// notationFlag parses the name of a decimal mark.
func notationFlag(text string) (units.Notation, error) {
	name, err := oneOf("point", "comma")(text)
	return map[string]units.Notation{"point": units.DecimalPoint, "comma": units.DecimalComma}[name], err
}
