package params_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec/params"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/parameters.md")

func tableOf(t *testing.T, parameters []params.Parameter) string {
	var table strings.Builder
	for _, parameter := range parameters {
		if parameter.Description == "" {
			t.Errorf("%s has no description", parameter.Name)
		}
		value, choices := "", ""
		if parameter.Default != "" {
			value = "`" + parameter.Default + "`"
		}
		if parameter.Enum != nil {
			choices = " One of `" + strings.Join(parameter.Enum, "`, `") + "`."
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s%s |\n", parameter.Name, value, parameter.Description, choices)
	}
	return table.String()
}

func TestTheManualListsEveryParameter(t *testing.T) {
	const path, heading = "../../../../../docs/parameters.md", "| Parameter | Default | Meaning |\n|---|---|---|\n"
	tables := tableOf(t, params.Form()) + "\n| Setting | Default | Meaning |\n|---|---|---|\n" + tableOf(t, params.Settings())
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, listed, _ := strings.Cut(string(page), heading)
	if *update {
		if err := os.WriteFile(path, []byte(prose+heading+tables), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if listed != tables {
		t.Error("docs/parameters.md is out of date: run `make docs`")
	}
}
