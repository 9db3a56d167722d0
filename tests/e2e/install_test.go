//go:build e2e && install

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// releaseRegistry is the REGISTRY with which `make test-install` builds the release.
const releaseRegistry = "release.kneepoint.local"

// siteKustomization is that of docs/install.md. It takes a git URL and a registry.
const siteKustomization = `
resources:
  - %s
images:
  - {name: kneepoint.local/kneepoint, newName: %s/kneepoint}
patches:
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: kneepoint.settings, namespace: kneepoint}
      data: {grafana-link: "https://grafana.example.com"}
replacements:
  - sourceValue: k6
    targets:
      - select: {name: benchmark}
        fieldPaths: ["spec.arguments.parameters.[name=^generator$].value"]
`

// idleGrafana is shaped like kube-prometheus's, and starts no pod.
const idleGrafana = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana, namespace: monitoring}
spec:
  replicas: 0
  selector: {matchLabels: {app: idle-grafana}}
  template:
    metadata: {labels: {app: idle-grafana}}
    spec:
      containers:
        - name: grafana
          image: kneepoint.local/lab/pause:pinned
          volumeMounts: [{name: nodes, mountPath: /grafana-dashboard-definitions/0/nodes}]
      volumes: [{name: nodes, emptyDir: {}}]
`

// Each stage starts from what the one before left, in an unpacked release outside the checkout.
func TestInstallFromAReleaseAndFromGitThenUninstall(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	lab := filepath.Join(checkout, "scripts/lab.sh")
	t.Cleanup(func() { run(t, lab, "up") })
	download := t.TempDir()
	t.Chdir(unpackRelease(t, filepath.Join(checkout, "dist/release"), download))
	manifests := filepath.Join(download, "install.yaml")
	installed := func() string {
		return run(t, "kubectl", "get", "--filename", manifests, "--ignore-not-found", "--output", "name")
	}

	t.Log("emptying the lab")
	writeFile(t, "grafana.yaml", idleGrafana)
	run(t, "kubectl", "apply", "--filename", "grafana.yaml")
	t.Cleanup(func() { run(t, "kubectl", "delete", "--filename", "grafana.yaml") })
	before := othersObjects(t)
	run(t, "kubectl", "patch", "deployment", "grafana", "--namespace", "monitoring",
		"--patch-file", "kustomize/monitoring/grafana-dashboards.yaml")
	run(t, "make", "--directory", checkout, "uninstall", "RESULTS=delete")
	if left := installed(); left != "" {
		t.Fatalf("make uninstall RESULTS=delete left:\n%s", left)
	}

	t.Log("installing the release")
	archives, _ := filepath.Glob(filepath.Join(download, "image-*.tar"))
	run(t, lab, append([]string{"load"}, archives...)...)
	run(t, "kubectl", "apply", "--server-side", "--filename", filepath.Join(download, "namespace.yaml"), "--filename", manifests)
	policies := filepath.Join(download, "network-policies.yaml")
	run(t, "kubectl", "apply", "--server-side", "--filename", policies)
	whole := installed()
	awaitAddOn(t)
	first := submitShortRun(t, "generator=k6")
	if _, err := try("scripts/uninstall.sh"); err == nil || !strings.Contains(err.Error(), first.name) || installed() != whole {
		t.Fatalf("uninstalling during %s must be refused, and gave: %v", first.name, err)
	}
	first.awaitKneeOfRelease()

	t.Log("uninstalling, and keeping the results")
	run(t, "scripts/uninstall.sh")
	if left := installed(); left != "" {
		t.Fatalf("uninstalling left:\n%s", left)
	}
	run(t, "kubectl", "delete", "--ignore-not-found", "--filename", manifests)
	run(t, "bin/kneepoint", "runs", "get", first.name, "--out", "kept")
	if _, err := os.Stat("kept/report.html"); err != nil {
		t.Error(err)
	}

	t.Log("installing from git")
	repository := filepath.Join(download, "kneepoint.git")
	run(t, "git", "clone", "--quiet", "--bare", checkout, repository)
	address := "file://" + repository + "//kustomize"
	run(t, "kubectl", "apply", "--server-side", "--kustomize", address)
	if got := installed(); got != whole {
		t.Fatalf("of install.yaml's objects, the last commit installs only:\n%s", got)
	}
	writeFile(t, "site/kustomization.yaml", fmt.Sprintf(siteKustomization, address, releaseRegistry))
	run(t, "kubectl", "apply", "--server-side", "--kustomize", "site")
	run(t, "kubectl", "apply", "--server-side", "--kustomize", address+"/monitoring/network-policies")
	awaitAddOn(t)
	second := submitShortRun(t)
	second.awaitKneeOfRelease()
	requireText(t, second.output("dashboard"), "https://grafana.example.com/")

	t.Log("uninstalling, and deleting the results")
	run(t, "env", "RESULTS=delete", "scripts/uninstall.sh")
	records := run(t, "kubectl", "get", "configmaps", "--all-namespaces", "--selector", "kneepoint.io/record", "--output", "name")
	if left := installed() + records; left != "" {
		t.Errorf("RESULTS=delete left:\n%s", left)
	}
	if after := othersObjects(t); after != before {
		t.Errorf("the cluster's own objects were:\n%s\nand are:\n%s", before, after)
	}
}

// unpackRelease copies a release to download, verifies it, and returns the folder of its unpacked CLI.
func unpackRelease(t *testing.T, release, download string) string {
	t.Helper()
	if err := os.CopyFS(download, os.DirFS(release)); err != nil {
		t.Fatal("run this test with `make test-install`: ", err)
	}
	run(t, "env", "--chdir", download, "sha256sum", "--check", "--strict", "SHA256SUMS")
	version := run(t, "cat", filepath.Join(download, "VERSION"))
	folder := filepath.Join(download, fmt.Sprintf("kneepoint-%s-linux-%s", version, runtime.GOARCH))
	run(t, "tar", "--extract", "--file", folder+".tar.gz", "--directory", download)
	if got := run(t, filepath.Join(folder, "bin/kneepoint"), "--version"); !strings.HasSuffix(got, version) {
		t.Errorf("the CLI of release %s says %q", version, got)
	}
	return folder
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// othersObjects describes what installing and uninstalling must leave as it was.
func othersObjects(t *testing.T) string {
	t.Helper()
	description := run(t, "kubectl", "get", "deployment", "grafana", "--namespace", "monitoring", "--output", "jsonpath={.spec}")
	for _, namespace := range []string{"argo", "monitoring"} {
		description += "\n" + run(t, "kubectl", "get", "--namespace", namespace, "--selector", "app.kubernetes.io/part-of!=kneepoint",
			"deployments,daemonsets,services,serviceaccounts,rolebindings,clusterrolebindings,servicemonitors,prometheuses", "--output", "name")
	}
	return description
}

// awaitAddOn returns once Prometheus has scraped the new Pushgateway.
func awaitAddOn(t *testing.T) {
	t.Helper()
	run(t, "kubectl", "rollout", "status", "--namespace", "monitoring", "--timeout", "3m", "deployments,daemonsets")
	ready := time.Now()
	eventually(t, 4*time.Minute, func() error {
		// A change to its pod has the kubelet deliver Prometheus's new configuration now, and not a minute later.
		run(t, "kubectl", "annotate", "pod", "prometheus-k8s-0", "--namespace", "monitoring", "--overwrite",
			fmt.Sprint("kneepoint.io/nudged=", time.Now().Unix()))
		const up = `up{job="pushgateway"}`
		if len(instantQuery(t, fmt.Sprintf("%s == 1 and timestamp(%s) > %d", up, up, ready.Unix()+1))) == 0 {
			return errors.New("the new Pushgateway has not been scraped")
		}
		return nil
	})
}

// submitShortRun leaves power out, as these installs show the exporter the host's real sensors.
func submitShortRun(t *testing.T, parameters ...string) workflow {
	t.Helper()
	return submit(t, "benchmark", append(parameters, "app=calibration", "calibration-capacity=200", "search=sweep", "rates=50,400",
		"duration=5s", "sla=1s", "warmup=0s", "reset=false", "power=none")...)
}

// awaitKneeOfRelease requires that the release's image found the knee, and that the release's CLI reads it.
func (w workflow) awaitKneeOfRelease() {
	w.t.Helper()
	w.await("Succeeded")
	saved := decode[savedRun](w.t, run(w.t, "bin/kneepoint", "runs", "get", w.name, "--output", "json"))
	if saved.Knee == nil || saved.Knee.RPS != 50 || saved.Knee.Bound != "exact" {
		w.t.Errorf("the trials are %s, and the knee is %+v", saved.verdicts(), saved.Knee)
	}
	images := run(w.t, "kubectl", "get", "pods", "--selector", "workflows.argoproj.io/workflow="+w.name, "--output", "jsonpath={..image}")
	if !strings.Contains(images, releaseRegistry+"/kneepoint:") {
		w.t.Errorf("the steps ran on %s", images)
	}
}
