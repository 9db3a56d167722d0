package workflow

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestTheCatalogueHasExactlyTheStepsThatTheTemplatesRun(t *testing.T) {
	templates, err := filepath.Glob("../../../../workflows/*.yaml")
	must(t, err)
	// The arguments are a list on one line, or on several.
	call := regexp.MustCompile(`args:\s+(?:\[|- )step(?:, |\s+- )([\w-]+)`)
	var used, listed []string
	for _, path := range templates {
		text, err := os.ReadFile(path)
		must(t, err)
		for _, match := range call.FindAllStringSubmatch(string(text), -1) {
			used = append(used, match[1])
		}
	}
	for _, step := range All() {
		listed = append(listed, step.Name)
	}
	slices.Sort(used)
	slices.Sort(listed)
	if used = slices.Compact(used); !slices.Equal(used, listed) {
		t.Errorf("the templates run %v, and the catalogue has %v", used, listed)
	}
}

func TestAStepRefusesARunThatIsNotItsToWorkOn(t *testing.T) {
	s := newSteps(t)
	application := fakeApplication(&s)
	deployed(t, s, "a", "node", "load")
	nodeRun(t, s, false, "ab")
	ofSearch := []string{"deploy", "prepare", "verify", "idle", "reset", "record"}
	ofNodes := []string{"schedule", "serve", "score"}
	refuse := func(request Request, want string, steps ...[]string) {
		t.Helper()
		for _, step := range slices.Concat(steps...) {
			t.Run(step, func(t *testing.T) { requireError(t, do(t, s, step, request), want) })
		}
	}
	search, nodes := Request{Run: "a", WorkflowUID: "a-uid"}, Request{Run: "run", WorkflowUID: "uid"}
	ofBoth := []string{"claim", "survey"}
	refuse(nodes, "another template", ofSearch, []string{"knee", "annotate"})
	refuse(search, "another template", ofNodes)
	refuse(Request{Run: "a", WorkflowUID: "earlier"}, "has been resumed by workflow a", ofSearch, ofBoth, []string{"reopen", "knee", "annotate", "report"})
	refuse(Request{Run: "b"}, `no run "b" is saved`, ofSearch, ofNodes, ofBoth)
	refuse(Request{}, "UID is empty", []string{"finish", "gate"})

	must(t, errors.Join(do(t, s, "finish", search), do(t, s, "finish", nodes)))
	refuse(search, "the step reopen deploys it again", ofSearch, ofBoth)
	refuse(nodes, "the step reopen deploys it again", ofNodes, ofBoth)
	application.require(t, "")
}
