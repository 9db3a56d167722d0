package scripts_test

import (
	"os"
	"regexp"
	"testing"
)

var moduleLine = regexp.MustCompile(`(?m)^\t?([a-z]\S+) (v\S+)`)

func moduleVersions(t *testing.T, file string) map[string]string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for _, match := range moduleLine.FindAllStringSubmatch(string(text), -1) {
		versions[match[1]] = match[2]
	}
	if versions["k8s.io/client-go"] == "" {
		t.Fatalf("%s has no version of k8s.io/client-go", file)
	}
	return versions
}

// One library at another version makes a first lab compile all that imports it twice, which can be all of Kubernetes.
func TestTheToolsShareOurVersionsOfLibraries(t *testing.T) {
	ours := moduleVersions(t, "../go.mod")
	for module, shared := range moduleVersions(t, "shared-libraries.txt") {
		if version, used := ours[module]; used && version != shared {
			t.Errorf("%s is %s in go.mod, but %s in scripts/shared-libraries.txt", module, version, shared)
		}
	}
}
