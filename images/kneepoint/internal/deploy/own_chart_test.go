//go:build integration

package deploy

import (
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
		"chart/Chart.yaml":         "{apiVersion: v2, name: shop, version: 1.0.0}",
		"chart/templates/all.yaml": shopService + workload("Deployment", "web", "", `args: ["{{.Release.Name}}/{{.Release.Namespace}}/{{.Values.size}}/{{required "give a colour" .Values.colour}}"]`),
		"chart/templates/job.yaml": hook("seed", "post-install") + hook("purge", "pre-delete") + hook("smoke", "test"),
	}
	rendered, _, err := renderFolder(t, files, "")
	must(t, err)
	wantText(t, rendered, []string{"my-shop/kp-run/3/red", "kneepoint.io/stage: installed"}, []string{"purge", "smoke"})

	files["app/big.yaml"] = "size: 2"
	_, _, err = renderFolder(t, files, "")
	wantError(t, err, "give a colour")
}
