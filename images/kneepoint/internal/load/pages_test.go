package load

import (
	"encoding/hex"
	"testing"

	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

func TestALargeGraphsGroupsNeverPromiseAPostThatIsMissing(t *testing.T) {
	friends := make([]int, 500_000)
	for user := range friends {
		friends[user] = 1 + user/5000 + user%7
	}
	config := spec.Load{Workload: load.Mixed, Pages: spec.ExistingPages, PostsPerUser: 2}
	config.FitToFriends(friends)
	posts, err := hex.DecodeString(config.HomePosts)
	if err != nil || len(posts) != spec.MostUserGroups || posts[0] != 2 || posts[len(posts)-1] != spec.Ranks {
		t.Fatalf("got %d groups, %v", len(posts), err)
	}
	for user, count := range friends {
		if promised := int(posts[user*len(posts)/len(friends)]); promised > 2*count {
			t.Fatalf("user %d has %d posts, not %d", user, 2*count, promised)
		}
	}
}
