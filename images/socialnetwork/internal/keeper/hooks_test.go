//go:build integration

package keeper

import (
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

func TestARunsHooksSaveTheFieldsThatResultsHave(t *testing.T) {
	s := storetest.Start(t, storetest.Topology{})
	server := httptest.NewServer(newHandler(t, s.Config))
	defer server.Close()
	app := apptest.Launch(t, s.Env, nil)
	app.WaitReady()
	request := hook.Request{Target: app.URL, Parameters: map[string]string{
		"graph": "synthetic", "users": "20", "posts-per-user": "2", "seed-concurrency": "4", "seed": "1", "reset": "true",
	}}
	for _, name := range []hook.Name{hook.Form, hook.Prepare, hook.Verify, hook.Retire, hook.Form, hook.Restore, hook.Check, hook.Count} {
		reply, err := hook.Call(within(t, time.Minute), server.URL, name, request, t.Output())
		if err != nil || reply.DataLoss != nil {
			t.Fatalf("%s: %v, %v", name, reply.DataLoss, err)
		}
		request.Data = reply.Data
	}
	for _, want := range []string{
		`"seeded":{"users":20,"follows":\d+,"posts":40,"retries":0,"seconds":`,
		`"snapshot":{"documents":[1-9]\d+,"keys":80,"bytes":[1-9]\d+,"seconds":`,
		`"collections":\[{"name":"user","documents":20}`,
		`"redis":\[{"store":"[^"]+","address":"[^"]+","role":"primary","keys":80,"reads":[1-9]\d*}\]`,
	} {
		if !regexp.MustCompile(want).Match(request.Data) {
			t.Errorf("%s lacks %s", request.Data, want)
		}
	}
}
