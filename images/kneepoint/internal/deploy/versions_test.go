package deploy

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"kneepoint/kustomize"
	"kneepoint/workflows"
)

// YAML can't refer to VERSION or to a constant, so this keeps each copy in step.
func TestEveryCopyOfAVersionAgrees(t *testing.T) {
	version, err := os.ReadFile("../../../../VERSION")
	must(t, err)
	var all []byte
	for _, tree := range []fs.FS{kustomize.Files, workflows.Files} {
		must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			all = append(all, text...)
			return err
		}))
	}
	for pattern, want := range map[string]string{
		`kneepoint\.local/\w+:([\w.-]+)`:               strings.TrimSpace(string(version)),
		`delimitrou/DeathStarBench/(?:archive/)?(\w+)`: path.Base(strings.TrimSuffix(options(t, "app=upstream").Application().Deploy.Archive.URL, ".tar.gz")),
	} {
		copies := regexp.MustCompile(pattern).FindAllSubmatch(all, -1)
		if len(copies) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, found := range copies {
			equal(t, string(found[0]), string(found[1]), want)
		}
	}
}
