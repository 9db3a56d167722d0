package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kneepoint/images/kneepoint/internal/spec"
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

// repeated returns the values of a flag that was defined by StringArray.
func (flags *flagReader) repeated(name string) []string {
	given, _ := flags.Command.Flags().GetStringArray(name)
	return given
}

// readSLAFlags returns the parts of an SLA that the user gave, for spec.SLA.With. The others are zero.
func readSLAFlags(flags *flagReader) spec.SLA {
	return spec.SLA{
		LatencyMS:   float64(readFlag(flags, "sla", positiveDuration)) / float64(time.Millisecond),
		Percentile:  readFlag(flags, "percentile", units.ParsePercentile),
		ErrorBudget: readFlag(flags, "error-budget", spec.ParseErrorBudget),
	}
}

func positiveDuration(text string) (time.Duration, error) {
	duration, err := units.ParseDuration(text)
	if err == nil && duration == 0 {
		return 0, errors.New("must be above zero")
	}
	return duration, err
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

// printIndentedJSON is for --output json.
func printIndentedJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printer returns a function that prints what a renderer made, or passes its error on.
func printer(cmd *cobra.Command) func([]byte, error) error {
	return func(content []byte, err error) error {
		if err == nil {
			_, err = cmd.OutOrStdout().Write(content)
		}
		return err
	}
}
