package spec

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"

	"kneepoint/images/load"
)

// The draws of the timeline pages that reads ask for.
const (
	// ExistingPages is upstream's draw, less the pages that start past a timeline's last seeded post.
	ExistingPages = "existing"
	// UpstreamPages is DeathStarBench's draw, which takes no account of the data.
	UpstreamPages = "upstream"
)

const (
	// Ranks is the number of places at which upstream's draw starts a read: 0 to 100.
	Ranks = 101
	// MostUserGroups keeps Config.HomePosts small enough for a ConfigMap and an environment variable.
	MostUserGroups = 16384
)

// PageDraw is ExistingPages or UpstreamPages, or empty for a workload without reads.
func (c Load) PageDraw() string {
	switch {
	case !load.Reads(c.Workload):
		return ""
	case c.Pages == "":
		return UpstreamPages
	}
	return c.Pages
}

// FitToFriends tells the load the graph that is seeded, as each user's number of friends.
// A home timeline holds at least the posts of its owner's friends.
func (c *Load) FitToFriends(friends []int) {
	c.Users, c.HomePosts = len(friends), ""
	if c.PageDraw() != ExistingPages {
		return
	}
	fewest := bytes.Repeat([]byte{Ranks}, min(c.Users, MostUserGroups))
	for user, count := range friends {
		group := user * len(fewest) / c.Users
		fewest[group] = byte(min(int(fewest[group]), count*c.PostsPerUser))
	}
	c.HomePosts = hex.EncodeToString(fewest)
}

func (c Load) validatePages() (problems []error) {
	if c.Pages != "" && c.Pages != ExistingPages && c.Pages != UpstreamPages {
		return []error{fmt.Errorf("pages: must be %s or %s, not %q", ExistingPages, UpstreamPages, c.Pages)}
	}
	if c.PageDraw() != ExistingPages {
		return nil
	}
	if c.PostsPerUser < 1 {
		problems = append(problems, fmt.Errorf("posts-per-user: with none, every read of the seeded data would be empty; "+
			"give at least 1, or pages=%s to read empty pages as DeathStarBench does", UpstreamPages))
	}
	if posts, err := hex.DecodeString(c.HomePosts); err != nil || slices.Contains(posts, 0) {
		problems = append(problems, fmt.Errorf("home_posts: must be pairs of hex digits, none of them 00, as pages=%s needs a post on every timeline", ExistingPages))
	}
	return problems
}
