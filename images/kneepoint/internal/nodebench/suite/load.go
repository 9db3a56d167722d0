// Package suite reads the YAML that describes node benchmarks, plans a run of them, and finds each tool's figure in its output.
package suite

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"

	"kneepoint/images/kneepoint/internal/nodebench"
)

const defaultSeconds = 30

//go:embed suites
var builtinFiles embed.FS

// Builtin returns the tests that come with Kneepoint.
func Builtin() []nodebench.Test { return slices.Clone(builtin()) }

var builtin = sync.OnceValue(func() (tests []nodebench.Test) {
	for _, file := range lo.Must(fs.Glob(builtinFiles, "suites/*")) {
		tests = append(tests, lo.Must(Read(string(lo.Must(builtinFiles.ReadFile(file)))))...)
	}
	return tests
})

// Read returns the tests of one or more YAML documents, each a suite. It names every problem.
func Read(text string) (tests []nodebench.Test, problems error) {
	documents := yaml.NewDecoder(strings.NewReader(text))
	documents.KnownFields(true)
	for {
		var suite struct {
			Suite    string
			Defaults map[string]any
			Tests    []map[string]any
		}
		switch err := documents.Decode(&suite); {
		case errors.Is(err, io.EOF) && len(tests) == 0 && problems == nil:
			return nil, errors.New("there are no tests")
		case errors.Is(err, io.EOF):
			return tests, problems
		case err != nil:
			return nil, fmt.Errorf("a suite is YAML with suite, tests and optionally defaults, and with quotes around each {{...}}: %w", err)
		}
		for _, own := range suite.Tests {
			fields := map[string]any{"scope": nodebench.OnNode, "seconds": defaultSeconds, "suite": suite.Suite}
			maps.Copy(fields, suite.Defaults)
			maps.Copy(fields, own)
			test, err := decodeTest(fields)
			found := []error{err}
			if err == nil {
				found = validate(test)
			}
			for _, problem := range found {
				problems = errors.Join(problems, fmt.Errorf("test %q: %w", test.Name, problem))
			}
			tests = append(tests, test)
		}
	}
}

func decodeTest(fields map[string]any) (test nodebench.Test, err error) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		return test, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&test)
	if mistyped, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		err = fmt.Errorf("%s: has a %s where a %s belongs; a command is a list of words, with numbers in quotes",
			mistyped.Field, mistyped.Value, mistyped.Type)
	}
	return test, err
}

// Select returns the tests that names choose: all, suites or single tests. They keep the order of known.
func Select(known []nodebench.Test, names []string) (chosen []nodebench.Test, problems error) {
	var suites []string
	seen := map[string]bool{}
	for _, test := range known {
		if seen[test.Name] {
			problems = errors.Join(problems, fmt.Errorf("two tests are named %s", test.Name))
		}
		seen[test.Name], suites = true, append(suites, test.Suite)
		if slices.Contains(names, "all") || slices.Contains(names, test.Suite) || slices.Contains(names, test.Name) {
			chosen = append(chosen, test)
		}
	}
	for _, name := range names {
		if name != "all" && !seen[name] && !slices.Contains(suites, name) {
			problems = errors.Join(problems, fmt.Errorf("%q is neither a test nor one of the suites %s", name, strings.Join(slices.Compact(suites), ", ")))
		}
	}
	return chosen, problems
}
