package storeadmin

import (
	"fmt"
	"maps"
	"net"
	"reflect"
	"strings"
	"testing"

	"kneepoint/images/socialnetwork/internal/config"
)

func storesWith(changes map[string]string) (Stores, error) {
	env := map[string]string{}
	for _, owner := range config.MongoOwners {
		env[config.Variable(owner, "MONGODB_URI")] = "mongodb://root:hidden@mongos:27017"
	}
	for _, owner := range config.RedisOwners {
		env[config.Variable(owner, "REDIS_URL")] = "redis-cluster://cluster:6379"
	}
	for _, owner := range config.MemcachedOwners {
		env[config.Variable(owner, "MEMCACHED_ADDR")] = "memcached:11211"
	}
	maps.Copy(env, changes)
	return FromEnv(func(name string) string { return env[name] })
}

func TestSharedServersAreListedOnce(t *testing.T) {
	c, err := storesWith(map[string]string{
		"USER_TIMELINE_REDIS_URL": "redis://:word@own:6379", "USER_TIMELINE_REDIS_REPLICAS": "copies:6379",
		"MONGODB_CONFIG_SERVER": "config/c:27017", "MONGODB_SHARDS": "a/a-0:27017, b/b-0:27017",
	})
	if err != nil {
		t.Fatal(err)
	}
	if fmt.Sprint(c.Redis) != "[Redis cluster cluster:6379 Redis own:6379]" || c.Redis[1].Replicas != "copies:6379" || len(c.Memcached) != 1 {
		t.Fatalf("got %#v", c)
	}
	if got := c.Redis[1].Options("own:6379", redisLimits).Password; got != "word" {
		t.Errorf("the password is %q", got)
	}
	var collections []string
	for _, collection := range c.Collections {
		collections = append(collections, collection.Name+"."+collection.ShardKey)
	}
	const want = "user.user_id social-graph.user_id post.post_id user-timeline.user_id url-shorten.shortened_url media.media_id"
	if got := strings.Join(collections, " "); got != want {
		t.Errorf("the collections and their shard keys are %s", got)
	}
	if !reflect.DeepEqual(c.Shards, []ReplicaSet{{"a", "a-0:27017"}, {"b", "b-0:27017"}}) {
		t.Errorf("shards %v", c.Shards)
	}
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	bad := map[string]string{
		"USER_MONGODB_URI": "mongo://root:hidden@host:27017", "MEDIA_MONGODB_URI": "", "HOME_TIMELINE_REDIS_URL": "rediss://:hidden@host:6379",
		"USER_TIMELINE_REDIS_URL": "", "POST_STORAGE_MEMCACHED_ADDR": "",
		"SOCIAL_GRAPH_REDIS_REPLICAS": "host", "USER_MEMCACHED_ADDR": "host:port", "MONGODB_SHARDS": "host:27017",
		"REDIS_CLUSTER_SIZE": "5", "REDIS_REPLICA_COUNT": "two", "STORES_FORM_THEMSELVES": "maybe", "MONGODB_CONFIG_SERVER": "",
	}
	_, err := storesWith(bad)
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
	if got, err := (Stores{dns: net.DefaultResolver}).resolve(t.Context(), "127.0.0.1:6379"); err != nil || !reflect.DeepEqual(got, []string{"127.0.0.1:6379"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
