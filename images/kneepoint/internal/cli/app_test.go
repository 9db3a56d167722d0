package cli

import (
	"strings"
	"testing"
)

func TestPlanAndRenderTakeAFolderWithNoCluster(t *testing.T) {
	const example = "../../../../workflows/examples/shop"
	for command, want := range map[string]string{
		"plan -p app=" + example:                                 "list 60%, show 30%, order 10% within 1s",
		"plan -p app=" + example + "/application.yaml":           "a CPU limit of 100m",
		"plan -p nodes=1,2 -p replicas=shop=2 -p app=" + example: "Variant      n2: nodes=2; alternates with n1",
		"plan -p app=configmap:shop -p weights=a=1":              "only the cluster has its folder",
		"plan -p app=./absent":                                   "there is no folder with an application.yaml",
		"plan -p app=shop":                                       "your own is configmap:NAME, a git URL or ./FOLDER",
		"render --app " + example:                                `kneepoint.io/measured: "true"`,
		"app push absent":                                        "there is no folder with an application.yaml",
	} {
		if got := kneepoint(t, "", strings.Fields(command)...); !strings.Contains(got.output+got.problem, want) {
			t.Errorf("%s gives %+v, want %s", command, got, want)
		}
	}
}
