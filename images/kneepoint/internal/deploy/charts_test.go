//go:build integration

package deploy

import "testing"

// echoChart stands where Bitnami's chart would and reports the values that helm gave it. `make render-external`
// renders the real charts.
func echoChart(t *testing.T, version string) string {
	t.Helper()
	return writeFiles(t, t.TempDir(), map[string]string{
		"mongodb-sharded/Chart.yaml":  "apiVersion: v2\nname: mongodb-sharded\nversion: " + version,
		"mongodb-sharded/values.yaml": "shards: 2\nclusterDomain: cluster.local",
		"mongodb-sharded/templates/echo.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: echo, namespace: {{ .Release.Namespace }}}
data:
  host: {{ .Values.fullnameOverride }}.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
  shards: {{ .Values.shards | quote }}
  image: {{ .Values.image.repository }}
  preset: {{ .Values.shardsvr.dataNode.resourcesPreset }}
`,
	})
}

const bitnamiMongoDB = "stores=bitnami mongodb=sharded nodes=4 cluster-domain=corp.example charts="

func TestChartsGetTheRunsValues(t *testing.T) {
	r := mustRender(t, options(t, bitnamiMongoDB+echoChart(t, "9.4.12")))
	equal(t, "values", r.data["ConfigMap/echo"], map[string]string{
		"host": "mongodb-sharded.run-7.svc.corp.example", "shards": "4", "image": "bitnamilegacy/mongodb-sharded", "preset": "none",
	})
}

func TestChartsMustBeThePinnedOnes(t *testing.T) {
	_, err := Render(t.Context(), options(t, bitnamiMongoDB+echoChart(t, "9.4.14")))
	wantError(t, err, "pinned to 9.4.12")
	_, err = Render(t.Context(), options(t, bitnamiMongoDB+t.TempDir()))
	wantError(t, err, "not an unpacked chart")
}

func TestMissingHelmIsNamed(t *testing.T) {
	t.Setenv("PATH", "")
	_, err := Render(t.Context(), options(t, bitnamiMongoDB+echoChart(t, "9.4.12")))
	wantError(t, err, "needs the helm program")
}
