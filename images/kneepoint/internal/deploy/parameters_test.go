package deploy

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func problemsWith(text string) []error {
	o, problems := params.ParseDeployment(nil, parameters(text))
	o.Namespace = "run-7"
	return append(problems, CheckWorkloads(o)...)
}

func TestEachBadParameterIsNamed(t *testing.T) {
	for text, words := range map[string]string{
		"app=hotel":                                           "builtin, calibration, upstream",
		"nodes=0":                                             "from 1 to 1000",
		"nodes=two":                                           "not a number",
		"nodes=99999999999 mongodb=sharded":                   "too large",
		"stores=bitnami":                                      "no standalone stores",
		"mongodb=cluster":                                     "standalone, sharded",
		"redis=sharded":                                       "standalone, cluster, one-cluster, replicated",
		"redis-replicas=0 redis=replicated":                   "from 1 to 1000",
		"memcached-count=-1 memcached=spread":                 "negative",
		"replicas=home-timline-service=2":                     "home-timeline-service",
		"replicas=mongos=2":                                   `"mongos" is not one of`,
		"replicas=user-mongodb=2":                             "use mongodb=sharded",
		"replicas=text-service":                               "not of the form",
		"replicas=text-service=0":                             "from 1 to 1000",
		"replicas=mongos=x":                                   "not a number",
		"replicas=text-service=1,text-service=2":              "given twice",
		"replicas=calibration=2 app=calibration":              "calibration-capacity",
		"replicas=text-service=2 app=calibration":             "nothing else to scale",
		"nginx-workers=many":                                  "auto",
		"nginx-workers=-4":                                    "negative",
		"resources=text-service.cpu=1":                        "WORKLOAD.requests",
		"resources=text-service.limits.cpu=a":                 "not a quantity",
		"resources=text-service.limits.cpu=0":                 "above zero",
		"resources=txt-service.limits.cpu=1":                  "text-service",
		"resources=keeper.requests.cpu=-1":                    "negative",
		"resources=keeper.requests.cpu=2,keeper.limits.cpu=1": "over its limit",
		"images=mongodb=mongo:7.0":                            "mongo, nginx",
		"images=mongo=mongo:latest":                           "not pinned",
		"images=mongo=localhost:5000/mongo":                   "not pinned",
		"images=mongo=Mongo:7":                                "not an image name",
		"registry=https://mirror.example.com":                 "no scheme",
		"registry=mirror":                                     "write a host",
		"pull-secret=My_Secret":                               "name of a Secret",
		"cluster-domain=a;b":                                  "not valid",
		"trace-sampling=150%":                                 "150%",
		"otlp-endpoint=jaeger:4318":                           "http://",
		"tolerations=a=b:Never":                               "NoSchedule",
		"tolerations==b":                                      "not valid",
		"overlay=git@example.com:team/repo":                   "https://",
		"overlay=https://me:pw@example.com/r":                 "credentials",
		"upstream-source=ftp://example.com/a":                 "https://",
		"charts=/no/such/directory":                           "local path",
	} {
		t.Run(text, func(t *testing.T) {
			problems := problemsWith(text)
			name, _, _ := strings.Cut(text, "=")
			if len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), name+": ") {
				t.Fatalf("got %v, want one problem with %s", problems, name)
			}
			wantError(t, problems[0], words)
		})
	}
}

func TestEveryProblemIsReportedAtOnce(t *testing.T) {
	equal(t, "problems", len(problemsWith("nodes=x redis=none replicas=a=1,b=2 registry=:")), 5)
}

func TestNodeNamesMatchTheCount(t *testing.T) {
	for _, names := range [][]string{{"a"}, {"a", "a"}, {"a", "b", "b"}, {"a", "b c"}} {
		o := options(t, "nodes=2")
		o.NodeNames = names
		wantError(t, errors.Join(params.CheckTarget(o)...), "node-names: ")
	}
}

func TestRenderRefusesBadOptions(t *testing.T) {
	o := options(t, "")
	o.Namespace = "a\nkind: Secret"
	wantError(t, params.CheckTarget(o), "namespace: ")
}

func TestListsMayHaveSpacesAndLines(t *testing.T) {
	o, problems := params.ParseDeployment(nil, map[string]string{"replicas": " text-service = 2 ,\r\nnginx-thrift=3,\n"})
	must(t, errors.Join(problems...))
	equal(t, "replicas", o.Replicas, map[string]int{"text-service": 2, frontend: 3})
}

func TestOptionsSurviveJSON(t *testing.T) {
	o := options(t, `otlp-endpoint=none trace-sampling=1 replicas=text-service=2 tolerations=spot,a=b:NoExecute
		resources=keeper.limits.cpu=200m images=mongo=mongo:7.0`)
	saved, err := json.Marshal(o)
	must(t, err)
	var loaded spec.Deployment
	must(t, json.Unmarshal(saved, &loaded))
	equal(t, "options", loaded, o)
}
