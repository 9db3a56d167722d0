package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
)

const scalingOverlay = `
patches: [{patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: calibration}, spec: {replicas: 7}}"}]
configMapGenerator: [{name: extra, literals: [a=b], options: {disableNameSuffixHash: true}}]
`

func withOverlay(t *testing.T, files map[string]string) spec.Deployment {
	t.Helper()
	o := options(t, "app=calibration")
	o.Overlay = writeFiles(t, t.TempDir(), files)
	return o
}

func TestOverlayHasTheLastWord(t *testing.T) {
	for _, header := range []string{"", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component"} {
		r := mustRender(t, withOverlay(t, map[string]string{"kustomization.yaml": header + scalingOverlay}))
		equal(t, "replicas", r.replicas("calibration"), 7)
		equal(t, "added data", r.data["ConfigMap/extra"], map[string]string{"a": "b"})
		for _, object := range r.objects {
			equal(t, object.GetName(), object.GetNamespace(), "run-7")
		}
	}
}

func TestOverlayCanMergeIntoTheStoresConfigMap(t *testing.T) {
	o := withOverlay(t, map[string]string{
		"kustomization.yaml": "configMapGenerator: [{name: stores, behavior: merge, literals: [REQUEST_TIMEOUT=3s]}]",
	})
	o.App = "builtin"
	settings := mustRender(t, o).data["ConfigMap/stores"]
	equal(t, "added setting", settings["REQUEST_TIMEOUT"], "3s")
	equal(t, "kept setting", settings["USER_MONGODB_URI"], "mongodb://user-mongodb:27017")
}

func TestOverlayIsHeldToThePolicies(t *testing.T) {
	r := mustRender(t, withOverlay(t, map[string]string{"kustomization.yaml": "images: [{name: kneepoint.local/kneepoint, newTag: latest}]"}))
	wantError(t, CheckPolicies(t.Context(), r.objects), "Deployment/calibration: image kneepoint.local/kneepoint:latest is not pinned")
}

func TestOverlayCannotAimTheLoadElsewhere(t *testing.T) {
	for patch, words := range map[string]string{
		"{type: ExternalName, externalName: shop.example}": "Service/calibration: could send load outside its namespace, as it is an ExternalName",
		"{selector: null}": "Service/calibration: could send load outside its namespace, as it has no selector",
	} {
		overlay := `patches: [{patch: "{apiVersion: v1, kind: Service, metadata: {name: calibration}, spec: ` + patch + `}"}]`
		r := mustRender(t, withOverlay(t, map[string]string{"kustomization.yaml": overlay}))
		wantError(t, CheckPolicies(t.Context(), r.objects), words)
	}
}

func TestBadOverlays(t *testing.T) {
	for words, files := range map[string]map[string]string{
		"no kustomization.yaml": {"README.md": ""},
		"replicaz":              {"kustomization.yaml": "replicaz: []"},
		"host names":            {"kustomization.yaml": "namePrefix: my-"},
		"missing.yaml":          {"kustomization.yaml": "resources: [missing.yaml]"},
	} {
		_, err := Render(t.Context(), withOverlay(t, files))
		wantError(t, err, words)
		wantError(t, err, "overlay: ")
	}
}

func TestOverlayDoesNotFollowLinks(t *testing.T) {
	outside := writeFiles(t, t.TempDir(), map[string]string{"notes": "private"})
	o := withOverlay(t, map[string]string{"kustomization.yaml": "configMapGenerator: [{name: extra, files: [notes]}]"})
	must(t, os.Symlink(filepath.Join(outside, "notes"), filepath.Join(o.Overlay, "notes")))
	_, err := Render(t.Context(), o)
	wantError(t, err, "notes")
}
