//go:build integration

package keeper

import (
	"testing"
	"time"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

func TestServicesWaitForTheirOwnTrialsCluster(t *testing.T) {
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Cluster: true})
	client := clientOf(t, newHandler(t, s.Config))
	held := func(when string) {
		t.Helper()
		if err := client(within(t, 500*time.Millisecond), AwaitClusters); err == nil {
			t.Fatal("a service may start", when)
		}
	}
	releasedByForm := func() {
		t.Helper()
		released := make(chan error, 1)
		go func() {
			err := client(within(t, time.Minute), AwaitClusters)
			if err == nil {
				err = s.Config.CheckClusters(t.Context())
			}
			released <- err
		}()
		if err := client(within(t, time.Minute), hook.Form); err != nil {
			t.Fatal(err)
		}
		if err := <-released; err != nil {
			t.Fatal(err)
		}
	}

	held("before the cluster is formed")
	releasedByForm()
	if err := client(t.Context(), hook.Retire); err != nil {
		t.Fatal(err)
	}
	held("on the cluster that a reset is about to delete")
	s.Replace()
	releasedByForm()
}
