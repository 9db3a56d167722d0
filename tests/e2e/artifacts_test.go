//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// artifact downloads an output artifact through Argo's server, as its UI does. It is a .tgz unless the template
// sets `archive: {none: {}}`; file then chooses one of a folder's files.
func (w workflow) artifact(name string, file ...string) string {
	w.t.Helper()
	type status struct {
		Nodes map[string]struct {
			Type    string
			Outputs struct{ Artifacts []struct{ Name string } }
		}
	}
	for id, node := range decode[status](w.t, w.field(".status")).Nodes {
		if node.Type == "Pod" && slices.Contains(node.Outputs.Artifacts, struct{ Name string }{name}) {
			return w.download(path.Join("/artifact-files/kneepoint/workflows", w.name, id, "outputs", name, strings.Join(file, "/")))
		}
	}
	w.t.Fatalf("no pod of %s has the artifact %s", w.name, name)
	return ""
}

func (w workflow) download(address string) string {
	return get(w.t, os.Getenv("ARGO_URL")+address, run(w.t, "kubectl", "create", "token", "kneepoint-step", "--namespace", "kneepoint"))
}

// removeArtifactSecret leaves the repository's Secret in Argo's namespace alone, as on a cluster where nobody has copied it.
func removeArtifactSecret(t *testing.T) {
	secret := run(t, "kubectl", "get", "secret", "seaweedfs", "--output", "json")
	run(t, "kubectl", "delete", "secret", "seaweedfs")
	t.Cleanup(func() { run(t, "kubectl", "create", "--filename", tempFile(t, secret)) })
}

func archiveLogs(t *testing.T) {
	const settings = "configmap/workflow-controller-configmap"
	set := func(repository string) {
		run(t, "kubectl", "patch", settings, "--namespace", "argo", "--patch", fmt.Sprintf(`{"data": {"artifactRepository": %q}}`, repository))
	}
	before := run(t, "kubectl", "get", settings, "--namespace", "argo", "--output", "jsonpath={.data.artifactRepository}")
	t.Cleanup(func() { set(before) })
	set(strings.Replace(before, "archiveLogs: false", "archiveLogs: true", 1))
}

func tempFile(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "objects.yaml")
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
