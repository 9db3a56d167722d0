package dashboardquery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/prometheus/common/model"
)

// queriedPanel is a panel with Prometheus's answer to each of its targets.
type queriedPanel struct {
	name    string
	Panel   json.RawMessage `json:"panel"`
	Results []model.Value   `json:"results"`
}

// show has tests/panels run the panels through Grafana's transformations and formatters.
func show(ctx context.Context, panels []queriedPanel) ([]Answer, error) {
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOMOD: %w", err)
	}
	input, err := json.Marshal(panels)
	if err != nil {
		return nil, err
	}
	var log strings.Builder
	node := exec.CommandContext(ctx, "node", filepath.Join(filepath.Dir(string(module)), "tests", "panels", "show.js"))
	node.Stdin, node.Stderr = bytes.NewReader(input), &log
	output, err := node.Output()
	if err != nil {
		return nil, fmt.Errorf("tests/panels needs Node and its packages, which `make lint-panels` installs: %w\n%s", err, &log)
	}
	var shown []struct {
		Lines []string
		Empty bool
		Fault string
	}
	if err := json.Unmarshal(output, &shown); err != nil {
		return nil, fmt.Errorf("tests/panels wrote %.200q: %w", output, err)
	}
	answers := make([]Answer, len(panels))
	for i, panel := range panels {
		answers[i] = Answer{Name: panel.name, Shown: shown[i].Lines}
		if shown[i].Fault != "" {
			answers[i].Err = errors.New(shown[i].Fault)
		} else if shown[i].Empty {
			answers[i].Err = ErrNoData
		}
	}
	return answers, nil
}
