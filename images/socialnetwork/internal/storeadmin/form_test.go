//go:build integration

package storeadmin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/storeadmin"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

func writeKeys(t *testing.T, config storeadmin.Stores, count int) {
	t.Helper()
	client := config.Redis[0].Client()
	defer func() { _ = client.Close() }()
	for i := range count {
		if err := client.ZAdd(t.Context(), fmt.Sprint(i), redis.Z{Member: i}).Err(); err != nil {
			t.Fatal(err)
		}
	}
	if err := config.AwaitReplicas(t.Context(), config.Redis[0]); err != nil {
		t.Fatal(err)
	}
}

// keysByRole fails the test if any server has no key.
func keysByRole(t *testing.T, config storeadmin.Stores) (servers, keys map[string]int64) {
	t.Helper()
	found, err := config.Inspect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	servers, keys = map[string]int64{}, map[string]int64{}
	for _, server := range found.Redis {
		if server.Keys == 0 {
			t.Errorf("%+v has no keys", server)
		}
		servers[server.Role]++
		keys[server.Role] += server.Keys
	}
	return servers, keys
}

func formFor(t *testing.T, config storeadmin.Stores, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	return config.Form(ctx)
}

// awaitFailure forms with a short deadline until the error has the wanted text, as a slow start may hide it at first.
func awaitFailure(t *testing.T, config storeadmin.Stores, want string) {
	t.Helper()
	apptest.Eventually(t, "the failure "+want, func() error {
		err := formFor(t, config, 500*time.Millisecond)
		if err == nil {
			t.Fatalf("formed, though it should fail with %q", want)
		}
		if !strings.Contains(err.Error(), want) {
			return err
		}
		return nil
	})
}

func TestClusterFormsOnceAndKeepsItsData(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Cluster: true})
	s.Form(t)
	writeKeys(t, s.Config, 100)
	s.Form(t)
	servers, keys := keysByRole(t, s.Config)
	if servers[storeadmin.Primary] != 3 || servers[storeadmin.Replica] != 3 || keys[storeadmin.Primary] != 100 || keys[storeadmin.Replica] != 100 {
		t.Errorf("servers %v, keys %v; want 3 of each role, sharing 100 keys", servers, keys)
	}

	chart := s.Config
	chart.FormThemselves, chart.Clusters = true, []string{s.Redis[3].Address}
	if err := formFor(t, chart, time.Minute); err != nil {
		t.Errorf("verifying through one address: %v", err)
	}

	s.Redis[0].Restart()
	awaitFailure(t, s.Config, "holds keys of an earlier cluster")
}

func TestEmptyClusterRecoversFromAReplacedPod(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Cluster: true})
	s.Form(t)
	s.Redis[2].Restart()
	s.Form(t)
	writeKeys(t, s.Config, 100)
	if servers, _ := keysByRole(t, s.Config); servers[storeadmin.Primary] != 3 || servers[storeadmin.Replica] != 3 {
		t.Errorf("servers %v, want 3 of each role", servers)
	}
}

func TestClusterThatFormsItselfIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Cluster: true})
	s.Config.FormThemselves, s.Config.Clusters = true, []string{s.Redis[0].Address}
	awaitFailure(t, s.Config, "found 1 nodes, not 6")
}

func TestReplicasAreLinkedThoughNamesResolveLateAndWrongly(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{NoMongo: true, Replicas: 2})
	var lookups atomic.Int64
	dns, gone := s.Config.Resolver, "127.0.0.1:"+apptest.FreePort(t)
	s.Config.Resolver = func(ctx context.Context, name string) ([]string, error) {
		switch n := lookups.Add(1); {
		case n < 4:
			return nil, errors.New("no such host")
		case n < 8:
			return []string{gone}, nil
		}
		return dns(ctx, name)
	}
	s.Form(t)
	writeKeys(t, s.Config, 10)

	reader := s.Config.Redis[0].ClientAt(s.Redis[2].Address)
	defer func() { _ = reader.Close() }()
	for range 3 {
		if err := reader.Do(t.Context(), "ZREVRANGE", "1", 0, 9).Err(); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := json.Marshal([]storeadmin.RedisServer{
		{Store: s.Redis[0].Address, Address: s.Redis[0].Address, Role: storeadmin.Primary, Keys: 10},
		{Store: s.Redis[0].Address, Address: s.Redis[1].Address, Role: storeadmin.Replica, Keys: 10},
		{Store: s.Redis[0].Address, Address: s.Redis[2].Address, Role: storeadmin.Replica, Keys: 10, Reads: 3},
	})
	found, err := s.Config.Inspect(t.Context())
	if got, _ := json.Marshal(found.Redis); err != nil || string(got) != string(want) {
		t.Errorf("found %s, %v; want %s", got, err, want)
	}

	chart := s.Config
	chart.FormThemselves = true
	if servers, _ := keysByRole(t, chart); servers[storeadmin.Replica] != 2 {
		t.Errorf("the primary lists %v, want 2 replicas", servers)
	}
	s.Config.ReplicaCount = 3
	awaitFailure(t, s.Config, "has 2 of 3 replicas")
}

func TestFormNamesEveryStoreThatIsDown(t *testing.T) {
	t.Parallel()
	mongo, redis, memcached := "127.0.0.1:"+apptest.FreePort(t), "127.0.0.1:"+apptest.FreePort(t), "127.0.0.1:"+apptest.FreePort(t)
	env := apptest.StoreEnv(mongo, redis, memcached)
	env["USER_MONGODB_URI"] = "mongodb://root:hidden@" + mongo
	config, err := storeadmin.FromEnv(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	message := fmt.Sprint(formFor(t, config, 2*time.Second))
	for _, want := range []string{"MongoDB " + mongo, "Redis " + redis, "Memcached " + memcached, "connection refused"} {
		if !strings.Contains(message, want) {
			t.Errorf("%q lacks %q", message, want)
		}
	}
	if strings.Contains(message, "hidden") {
		t.Errorf("%q shows the password", message)
	}
}
