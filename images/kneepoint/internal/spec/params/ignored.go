package params

import (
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
	named := map[string]bool{}
	for _, use := range conditions() {
		chosen, hasChoice := p.Parameters[use.When]
		if !hasChoice || slices.Contains(use.Is, chosen) {
			continue
		}
		var unused []string
		for _, name := range use.Uses {
			if value := strings.TrimSpace(submitted[name]); value != "" && !named[name] && (!wholeForm || value != defaults[name]) {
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

// conditions lists the parameters that have an effect only with certain values of another.
func conditions() []spec.Condition {
	all := []spec.Condition{
		{When: "search", Is: []string{"adaptive"}, Uses: []string{"probe-duration", "deciding-trials"}},
		{When: "search", Is: []string{"bracket"}, Uses: []string{"bracket-trials"}},
		{When: "search", Is: []string{"sweep"}, Uses: []string{"rates", "repeats", "aggregate", "rule", "stop-after-failures"}},
		{When: "search", Is: []string{"adaptive", "bracket"}, Uses: []string{"start-rate", "abort"}},
		{When: "generator", Is: []string{"wrk2"}, Uses: []string{"connections", "wrk2-image"}},
		{When: "generator", Is: []string{"k6"}, Uses: []string{"abort", "k6-image"}},
	}
	for _, application := range spec.Applications() {
		all = append(all, application.Parameters...)
	}
	return all
}
