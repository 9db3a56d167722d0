package deploy

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec/params"
)

func TestOnlyTheTargetsPortAndTheBarriersAreExposed(t *testing.T) {
	d, problems := params.ParseDeployment(nil, map[string]string{"app": "calibration"})
	d.Namespace, d.Barrier = "kp-run", true
	objects, err := Render(t.Context(), d)
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	opening, err := Expose(objects, d)
	text, _ := YAML(opening)
	if err != nil || len(opening) != 4 {
		t.Fatalf("%v:\n%s", err, text)
	}
	for part, want := range map[string]int{"type: NodePort": 2, "- port: http": 1, "- port: main": 1, "name: calibration": 2, "name: barrier": 2, "from:": 0} {
		if got := strings.Count(string(text), part); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, text)
		}
	}
}
