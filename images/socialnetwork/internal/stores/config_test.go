package stores

import (
	"maps"
	"reflect"
	"strings"
	"testing"
)

func configWith(changes map[string]string) (Config, error) {
	env := map[string]string{}
	for _, known := range collections {
		env[known.variable] = "mongodb://root:hidden@mongos:27017"
	}
	for _, known := range keyspaces {
		env[known.prefix+"_REDIS_URL"] = "redis-cluster://cluster:6379"
	}
	for _, variable := range caches {
		env[variable] = "memcached:11211"
	}
	maps.Copy(env, changes)
	return FromEnv(func(name string) string { return env[name] })
}

func TestSharedServersAreListedOnce(t *testing.T) {
	c, err := configWith(map[string]string{
		"USER_TIMELINE_REDIS_URL": "redis://:word@own:6379", "USER_TIMELINE_REDIS_REPLICAS": "copies:6379",
		"MONGODB_CONFIG_SERVER": "config/c:27017", "MONGODB_SHARDS": "a/a-0:27017, b/b-0:27017",
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []Redis{
		{Keyspaces: []string{"home-timeline", "social-graph"}, Host: "cluster:6379", Cluster: true},
		{Keyspaces: []string{"user-timeline"}, Host: "own:6379", Replicas: "copies:6379", password: "word"},
	}
	if !reflect.DeepEqual(c.Redis, want) || len(c.Memcached) != 1 || len(c.Collections) != 6 {
		t.Errorf("got %#v", c)
	}
	if !reflect.DeepEqual(c.Shards, []ReplicaSet{{"a", "a-0:27017"}, {"b", "b-0:27017"}}) {
		t.Errorf("shards %v", c.Shards)
	}
}

func TestNoVariablesMeanNoStores(t *testing.T) {
	if c, err := FromEnv(func(string) string { return "" }); err != nil || !c.Empty() {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	bad := map[string]string{
		"USER_MONGODB_URI": "mongo://root:hidden@host:27017", "MEDIA_MONGODB_URI": "", "HOME_TIMELINE_REDIS_URL": "host:6379",
		"SOCIAL_GRAPH_REDIS_REPLICAS": "host", "USER_MEMCACHED_ADDR": "host:port", "MONGODB_SHARDS": "host:27017",
		"REDIS_CLUSTER_SIZE": "5", "REDIS_REPLICA_COUNT": "two", "STORES_FORM_THEMSELVES": "maybe", "MONGODB_CONFIG_SERVER": "",
	}
	_, err := configWith(bad)
	if err == nil || strings.Contains(err.Error(), "hidden") {
		t.Fatalf("got %v, want an error without the password", err)
	}
	for variable := range bad {
		if !strings.Contains(err.Error(), variable) {
			t.Errorf("%s isn't named in:\n%v", variable, err)
		}
	}
}

func TestLookUpKeepsThePort(t *testing.T) {
	if got, err := (Config{}).resolve(t.Context(), "127.0.0.1:6379"); err != nil || !reflect.DeepEqual(got, []string{"127.0.0.1:6379"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
