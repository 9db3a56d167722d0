//go:build integration

package deploy

import (
	"slices"
	"strings"
	"testing"
)

func TestAChartIsRenderedWithItsValuesAndInstallHooks(t *testing.T) {
	hook := func(name, when string) string {
		return strings.Replace(workload("Job", name, "", ""), "{name: "+name+"}", "{name: "+name+", annotations: {helm.sh/hook: "+when+"}}", 1)
	}
	files := map[string]string{
		"app/application.yaml":     "name: My Shop\ndeploy: {helm: {chart: ../chart, values: [big.yaml, {size: 3}]}}\n" + shopRest,
		"app/big.yaml":             "size: 2\ncolour: red",
		"chart/Chart.yaml":         "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: common, version: 1.0.0, repository: 'file://../common'}]}",
		"chart/.helmignore":        "# Not for upload\nsecrets-*.yaml",
		"chart/secrets-prod.yaml":  "password: hunter2",
		"common/Chart.yaml":        "{apiVersion: v2, name: common, version: 1.0.0}",
		"common/templates/a.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: from-common}}",
		"chart/templates/all.yaml": shopService + workload("Deployment", "web", "", `args: ["{{.Release.Name}}/{{.Release.Namespace}}/{{.Values.size}}/{{required "give a colour" .Values.colour}}"]`),
		"chart/templates/job.yaml": hook("seed", "post-install") + hook("purge", "pre-delete") + hook("smoke", "test"),
	}
	rendered, own, err := renderFolder(t, files, "")
	must(t, err)
	equal(t, "an ignored file is packed", slices.Contains(own.Files, "../chart/secrets-prod.yaml"), false)
	wantText(t, rendered, []string{"my-shop/kp-run/3/red", "Job/seed: as a hook it has no order", "from-common"}, []string{"purge", "smoke"})

	files["app/big.yaml"] = "size: 2"
	_, _, err = renderFolder(t, files, "")
	wantError(t, err, "give a colour")
}
