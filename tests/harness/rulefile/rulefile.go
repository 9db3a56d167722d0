// Package rulefile gives tests the alert rules as Prometheus reads them.
package rulefile

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/yaml"

	"kneepoint/alerts"
)

// Read returns one of the PrometheusRules as a plain rule file, which Prometheus and promtool read.
func Read(name string) ([]byte, error) {
	text, err := alerts.Files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var object struct{ Spec json.RawMessage }
	if err := yaml.Unmarshal(text, &object); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return yaml.JSONToYAML(object.Spec)
}
