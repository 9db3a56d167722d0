package params

import (
	"kneepoint/images/kneepoint/internal/plumbing/embedded"

	_ "embed"
	"fmt"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/spec"
)

// ignored names the submitted parameters that the plan's choices leave unused. That is no reason to refuse them, as a
// profile may hold the parameters of two searches.
func ignored(p spec.Plan, submitted map[string]string) (notes []string) {
	defaults := Defaults()
	// Argo's UI submits every parameter, so there a default is no wish.
	wholeForm := fillsIn(Form(), submitted)
	isWished := func(name string) bool {
		value := strings.TrimSpace(submitted[name])
		return value != "" && (!wholeForm || value != defaults[name])
	}
	if isWished("helm-image") && !p.Deployment.NeedsHelm() {
		notes = append(notes, "helm-image is ignored, as the run deploys no chart.")
	}
	if isWished("deciding-trials") && p.Search.Precision > 0 {
		notes = append(notes, "deciding-trials is ignored, as precision sets their number.")
	}
	named := map[string]bool{}
	for _, use := range conditions() {
		chosen, hasChoice := p.Parameters[use.When]
		if use.When == "app" && p.Deployment.Own != nil {
			chosen = ownApp
		}
		if !hasChoice || slices.Contains(use.Is, chosen) {
			continue
		}
		var unused []string
		for _, name := range use.Uses {
			if isWished(name) && !named[name] {
				unused, named[name] = append(unused, name), true
			}
		}
		if len(unused) > 0 {
			notes = append(notes, fmt.Sprintf("%s=%s ignores %s, which only %s=%s uses.",
				use.When, chosen, strings.Join(unused, ", "), use.When, strings.Join(use.Is, " or ")))
		}
	}
	return notes
}

//go:embed conditions.yaml
var conditionsYAML []byte

// conditions lists the parameters that have an effect only with certain values of another.
func conditions() []spec.Condition {
	all := embedded.YAML[[]spec.Condition](conditionsYAML)
	for _, application := range spec.Applications() {
		all = append(all, application.Parameters...)
	}
	return all
}
