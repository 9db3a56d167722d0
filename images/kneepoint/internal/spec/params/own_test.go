package params

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
)

func TestWeightsAndOwnSLAs(t *testing.T) {
	list := &spec.Own{Digest: "d", Target: spec.Service{Service: "a", Port: 80}, Workload: spec.RequestList, Requests: []spec.RequestType{{Name: "a", Weight: 1}, {Name: "b", Weight: 1}}}
	script := &spec.Own{Digest: "d", Target: list.Target, Workload: spec.K6Script}
	running := &spec.Own{Digest: "d", Target: spec.Service{Service: "a", Port: 80, Namespace: "prod"}, Workload: spec.LuaScript, Reset: spec.ResetNone}
	secure, secureLua := *list, *script
	secure.Target.Scheme = "https"
	secureLua.Target, secureLua.Workload = secure.Target, spec.LuaScript
	for _, c := range []struct {
		own         *spec.Own
		given, want string
	}{
		{nil, "weights=read-home-timeline=80%,read-user-timeline=20%,compose-post=0", "mixed with existing pages (read-home-timeline 80%, read-user-timeline 20%, compose-post 0%)"},
		{nil, "request-slas=compose-post=500ms", "read-user-timeline 30%, compose-post 10% within 500ms"},
		{nil, "weights=compose-post=5", "give read-home-timeline and read-user-timeline a weight too"},
		{nil, "weights=compose=5", `"compose" is not one of`},
		{nil, "workload=compose-post weights=compose-post=1", "has no request types"},
		{nil, "request-slas=compose-post=5s search=sweep rates=100", "give sla=5s"},
		{nil, "request-slas=compose-post=20s duration=30s", "for a limit of 20s"},
		{list, "weights=a=0.3,b=0.1", "(a 75%, b 25%), from 1 wrk2"},
		{list, "weights=a=999,b=1 request-slas=b=1s start-rate=100", "use generator=k6"},
		{list, "weights=a=0,b=0", "at least one"},
		{script, "request-slas=login=1s", "k6-script (login within 1s), from 1 k6"},
		{script, "", "1000 iterations/s"},
		{&secure, "", "from 1 k6"},
		{&secure, "connections=100", "from 1 wrk2"},
		{&secureLua, "", "connections: over https"},
		{&secureLua, "connections=100", "from 1 wrk2"},
		{running, "", "max-rate: is required"},
		{running, "max-rate=50 replicas=a=2", "replicas: can't be used"},
		{running, "max-rate=50", "nothing is reset\nRates        starting at 50 requests/s"},
	} {
		given, _ := ParseAssignments(strings.Fields(c.given))
		if c.own != nil {
			given["app"] = "configmap:shop"
		}
		p, problems := ParseFor(c.own, given)
		got := problems.Error()
		if len(problems) == 0 {
			got = p.Describe()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s gives\n%s\nwant %s", c.given, got, c.want)
		}
	}
	if problems := (Arguments{{"generator", "wrk2"}}).CheckOwn(script); len(problems) != 1 {
		t.Errorf("a k6 script with wrk2 gives %v", problems)
	}
	if problems := (Arguments{{"generator", "wrk2"}}).CheckOwn(&secure); len(problems) != 1 {
		t.Errorf("https with wrk2's default connections gives %v", problems)
	}
}
