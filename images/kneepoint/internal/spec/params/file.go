package params

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	yamltree "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// MaxFileBytes caps a parameter file, both as stored and with its aliases expanded.
const MaxFileBytes = 64 << 10

// File is a parameter file, as `argo submit --parameter-file` reads it.
type File struct {
	Arguments Arguments
	// Notes name what Argo leaves out of the file.
	Notes []string
}

// ReadFile gives the bytes to the same YAML library as Argo does, so it takes the same encodings and gives the same text.
func ReadFile(source io.Reader) (File, error) {
	content, err := io.ReadAll(io.LimitReader(source, MaxFileBytes+1))
	if err != nil {
		return File{}, err
	}
	if len(content) > MaxFileBytes {
		return File{}, fmt.Errorf("the file is larger than %d KiB, which is the limit for parameters", MaxFileBytes>>10)
	}
	// The tree keeps the text as it was typed, and leaves aliases unexpanded.
	var document yamltree.Node
	documents := yamltree.NewDecoder(bytes.NewReader(content))
	if err := documents.Decode(&document); errors.Is(err, io.EOF) {
		return File{}, nil
	} else if err != nil {
		return File{}, notParameters(err)
	}
	if roomLeft(&document, MaxFileBytes) < 0 {
		return File{}, fmt.Errorf("with its aliases expanded the file is larger than %d KiB, which is the limit for parameters", MaxFileBytes>>10)
	}
	top := document.Content[0]
	if top.Kind != yamltree.MappingNode && top.Tag != "!!null" {
		return File{}, notParameters(fmt.Errorf("line %d is not of that form", top.Line))
	}
	if count := len(top.Content) / 2; count > MaxArguments {
		return File{}, tooManyArguments(count)
	}
	var encoded map[string]json.RawMessage
	if err := yaml.Unmarshal(content, &encoded); err != nil {
		return File{}, notParameters(err)
	}

	var file File
	for _, name := range slices.Sorted(maps.Keys(encoded)) {
		value, err := strconv.Unquote(string(encoded[name]))
		if err != nil {
			value = string(encoded[name])
		}
		file.Arguments = append(file.Arguments, Argument{name, value})
	}
	var next yamltree.Node
	if err := documents.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Tag != "!!null") {
		file.Notes = append(file.Notes, "Argo reads only the file's first YAML document, so what follows its closing --- is ignored.")
	}
	return file, file.compareWithTyped(top)
}

func notParameters(cause error) error {
	return fmt.Errorf("a parameter file is YAML in UTF-8, with one `name: value` a line: %w", cause)
}

// roomLeft takes a node's expanded size from room. It stops once that is negative, so a cycle of aliases ends too.
func roomLeft(node *yamltree.Node, room int) int {
	if room -= 1 + len(node.Value); room >= 0 && node.Alias != nil {
		return roomLeft(node.Alias, room)
	}
	for i := 0; i < len(node.Content) && room >= 0; i++ {
		room = roomLeft(node.Content[i], room)
	}
	return room
}

// compareWithTyped finds what is lost on the way to a run, which sees only what Argo makes of the file.
func (f *File) compareWithTyped(mapping *yamltree.Node) (problems error) {
	sent, lastLine := f.Arguments.Values(), map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		lastLine[pair[0].Value] = pair[0].Line
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		if line != lastLine[name] {
			f.Notes = append(f.Notes, fmt.Sprintf("Line %d of the file is ignored, as line %d gives %s again.", line, lastLine[name], shortName(name)))
			continue
		}
		if err := checkTyped(name, pair[1], sent[name]); err != nil {
			problems = errors.Join(problems, fmt.Errorf("line %d: %s: %w", line, shortName(name), err))
		}
	}
	return problems
}

// checkTyped refuses a bare value whose meaning YAML changes, as it reads 5.000 as 5, 0200 as 128 and no as false.
func checkTyped(name string, value *yamltree.Node, sent string) error {
	if (name == "system-name" || name == "baseline-node") && isBare(value) && value.Value != sent {
		return fmt.Errorf("YAML reads %.40q as %.40s: put it in quotes", value.Value, sent)
	}
	for _, item := range append([]*yamltree.Node{value}, value.Content...) {
		if err := checkNumber(name, item); err != nil {
			return err
		}
	}
	return nil
}

func isBare(value *yamltree.Node) bool {
	return value.Kind == yamltree.ScalarNode && value.Style == 0 && value.Tag != "!!null"
}

func checkNumber(name string, value *yamltree.Node) error {
	var read float64
	if !isBare(value) || value.Decode(&read) != nil {
		return nil
	}
	parse := units.ParseNumber
	if name == "price-per-hour" || name == "sla-percentile" {
		parse = units.DecimalPoint.Number
	}
	switch meant, err := parse(value.Value); {
	case errors.Is(err, units.ErrAmbiguous):
		return err
	case err == nil && meant != read:
		return fmt.Errorf("YAML reads %.40s as %g: leave out the leading zero", value.Value, read)
	}
	return nil
}
