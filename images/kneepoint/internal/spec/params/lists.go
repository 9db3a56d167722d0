package params

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/spec/units"
)

// listParameters take several items, with commas between them.
var listParameters = []string{
	"rates", "weights", "request-slas", "replicas", "resources", "images", "tolerations", "node-selector", "load-node-selector", "suites", "thread-modes",
}

// isStructure reports whether text is a YAML list or map of a parameter file, which Argo sends as JSON.
func isStructure(text string) bool {
	return (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")) && json.Valid([]byte(text))
}

// flatten returns a parameter's value with a list written out on one line.
func flatten(name, text string) (string, error) {
	switch {
	case slices.Contains(listParameters, name):
		return joinList(text)
	case isStructure(text) && name == "nodes":
		return "", errors.New("takes one number; the scale-out template takes a list")
	case isStructure(text):
		return "", errors.New("takes one value, not a list or a map")
	}
	return text, nil
}

// joinList turns [1000,"2k"] into 1000, 2k. Text without brackets stays as it is.
func joinList(text string) (string, error) {
	if !isStructure(text) {
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		return text, nil
	}
	var encoded []json.RawMessage
	notItem := func(item json.RawMessage) bool { return isStructure(string(item)) || string(item) == "null" }
	if text != "{}" && (json.Unmarshal([]byte(text), &encoded) != nil || slices.ContainsFunc(encoded, notItem)) {
		return "", errors.New("takes a plain list, with no map, inner list or blank item: write [a, b], or for settings [name=value, other=value]")
	}
	items := make([]string, len(encoded))
	for i, item := range encoded {
		if json.Unmarshal(item, &items[i]) != nil {
			items[i] = string(item)
		}
		// As one item 2,000 is one number, and on the line it would be two.
		if number, err := units.ParseRate(items[i]); err == nil && strings.Contains(items[i], ",") {
			items[i] = strconv.Itoa(number)
		}
	}
	return strings.Join(items, ", "), nil
}
