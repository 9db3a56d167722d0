// Package seed fills a socialNetwork with users, follows and posts over HTTP, and reads them back.
package seed

import (
	"io"
	"time"

	"kneepoint/images/socialnetwork/internal/graph"
)

const defaultPatience = 20 * time.Second

// Config decides what is seeded. Verify needs the same Graph, PostsPerUser and Seed as Run had.
type Config struct {
	// BaseURL is the front end, such as http://nginx-thrift.NAMESPACE.svc:8080.
	BaseURL string
	Graph   graph.Graph
	// PostsPerUser is the exact number of posts that each user writes. DeathStarBench's own script writes none by
	// default, and from 0 to 20 with --compose.
	PostsPerUser int
	// Concurrency limits the requests in flight.
	Concurrency int
	// Seed is the random seed of the posts.
	Seed uint64
	// Upstream allows for DeathStarBench's images, which lose the text after a post's last URL.
	Upstream bool
	// Merged means that each of a user's two timelines shows the posts of both, as upstream's do in one Redis.
	Merged bool
	// Patience is how long a failed request is repeated, and how long Verify waits
	// for replicas to catch up. 0 means defaultPatience.
	Patience time.Duration
	// Progress receives a line every few seconds from Run and Verify.
	Progress io.Writer
}

// Summary reports what Run wrote.
type Summary struct {
	Users   int     `json:"users"`
	Follows int     `json:"follows"`
	Posts   int     `json:"posts"`
	Retries int     `json:"retries"`
	Seconds float64 `json:"seconds"`
}

// Verified reports what Verify read back and found right.
type Verified struct {
	Users             int     `json:"users"`
	Follows           int     `json:"follows"`
	UserTimelinePosts int     `json:"user_timeline_posts"`
	HomeTimelinePosts int     `json:"home_timeline_posts"`
	Seconds           float64 `json:"seconds"`
	// Witnesses are the timelines that are read again after each reset and each trial.
	Witnesses []Witness `json:"witnesses,omitempty"`
}
