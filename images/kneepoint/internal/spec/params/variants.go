package params

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	yamltree "go.yaml.in/yaml/v3"

	"kneepoint/images/kneepoint/internal/spec"
)

const (
	variantsParameter = "variants"
	longestVariant    = 40
	variantsExample   = "arm: {node-selector: pool=arm, price-per-hour: 0.32}"
)

// wholeStudy lists the parameters that no variant can have its own value of.
var wholeStudy = slices.Concat(substitutedByArgo, []string{variantsParameter, "resume", "precision", "time-limit"})

// Variant is a name, and the parameters that it overrides.
type Variant struct {
	Name      string
	Overrides Arguments
}

// ParseVariants reads a study's variants, a YAML map from each name to its parameters. Values keep the text that was typed.
func ParseVariants(text string) ([]Variant, error) {
	var document, next yamltree.Node
	documents := yamltree.NewDecoder(strings.NewReader(text))
	switch err := documents.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("give two or more, a line each, such as %s", variantsExample)
	case err != nil:
		return nil, fmt.Errorf("each is a line of YAML such as %s, all equally indented: %w", variantsExample, err)
	case !errors.Is(documents.Decode(&next), io.EOF):
		return nil, errors.New("something follows the map: give one YAML document, with every name equally indented")
	case roomLeft(&document, MaxFileBytes) < 0:
		return nil, fmt.Errorf("with their aliases expanded they are larger than %d KiB, which is the limit", MaxFileBytes>>10)
	}
	top := document.Content[0]
	if count := len(top.Content) / 2; top.Kind != yamltree.MappingNode || count < 2 || count > spec.MaxVariants {
		return nil, fmt.Errorf("give from 2 to %d, a line each, such as %s", spec.MaxVariants, variantsExample)
	}
	var variants []Variant
	var problems error
	for pair := range slices.Chunk(top.Content, 2) {
		name := strings.TrimSpace(pair[0].Value)
		overrides, err := readOverrides(pair[1])
		if err = errors.Join(checkVariantName(name, variants), err); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", shortName(name), err))
		}
		variants = append(variants, Variant{name, overrides})
	}
	return variants, problems
}

func checkVariantName(name string, earlier []Variant) error {
	slug := spec.Slug(name)
	switch {
	case slug == "" || utf8.RuneCountInString(name) > longestVariant || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("a name has up to %d characters, with a letter from a to z or a digit among them", longestVariant)
	case slices.ContainsFunc(earlier, func(other Variant) bool { return spec.Slug(other.Name) == slug }):
		return fmt.Errorf("an earlier variant's run would end in -%s too: name them apart", slug)
	}
	return nil
}

func readOverrides(node *yamltree.Node) (overrides Arguments, err error) {
	if node = unaliased(node); node.Kind != yamltree.MappingNode && node.Tag != "!!null" {
		return nil, fmt.Errorf("its parameters are a map, as in %s", variantsExample)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0].Value, unaliased(pair[1])
		_, known := Defaults()[name]
		text, err := textOf(value)
		switch {
		case slices.Contains(wholeStudy, name):
			err = errors.New("is the whole study's: give it with -p")
		case !known && value.Tag == "!!null":
			// Inside braces a comma ends a value, and YAML takes the rest for a name.
			err = errors.New("there is no such parameter: put a space after each colon, and quotes around a value that has a comma")
		case !known:
			err = errors.New("there is no such parameter" + suggestion(Parameters(), shortName(name)))
		case slices.ContainsFunc(overrides, func(earlier Argument) bool { return earlier.Name == name }):
			err = errors.New("is given twice")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", shortName(name), err)
		}
		overrides = append(overrides, Argument{name, text})
	}
	return overrides, nil
}

// textOf gives a list as JSON, in which Argo sends one from a parameter file.
func textOf(value *yamltree.Node) (string, error) {
	switch {
	case value.Tag == "!!null":
		return "", nil
	case value.Kind == yamltree.ScalarNode:
		return value.Value, nil
	}
	var items []string
	if value.Decode(&items) != nil {
		return "", errors.New("takes one value or a plain list: write [a, b], or for settings [name=value, other=value]")
	}
	encoded, err := json.Marshal(append([]string{}, items...))
	return string(encoded), err
}

func unaliased(node *yamltree.Node) *yamltree.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}
