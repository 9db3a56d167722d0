// Package seed fills a socialNetwork with users, follows and posts over HTTP, and reads them back.
package seed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"kneepoint/images/socialnetwork/internal/graph"
)

// Defaults and limits of a Config.
const (
	DefaultConcurrency = 32
	DefaultSample      = 50
	DefaultPatience    = 20 * time.Second
)

// Config decides what is seeded. Verify needs the same Graph, PostsPerUser and Seed as Run had.
type Config struct {
	// BaseURL is the front end, such as http://nginx-thrift.NAMESPACE.svc:8080.
	BaseURL string
	Graph   graph.Graph
	// PostsPerUser is the exact number of posts that each user writes. It may be 0.
	PostsPerUser int
	// Concurrency limits the requests in flight. 0 means DefaultConcurrency.
	Concurrency int
	Seed        uint64
	// Sample is the number of users that Verify reads back. 0 means DefaultSample.
	Sample int
	// Upstream allows for DeathStarBench's images, which lose the text after a post's last URL.
	Upstream bool
	// Merged means that each of a user's two timelines shows the posts of both, as upstream's do in one Redis.
	Merged bool
	// Patience is how long a failed request is repeated, and how long Verify waits
	// for replicas to catch up. 0 means DefaultPatience.
	Patience time.Duration
	// Progress, if set, receives a line every few seconds.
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

func (c Config) validate() error {
	var problems []error
	if u, err := url.Parse(c.BaseURL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		problems = append(problems, fmt.Errorf("the front end's address %q is not like http://host:8080", c.BaseURL))
	}
	if c.Graph.Users < graph.MinUsers {
		problems = append(problems, fmt.Errorf("the graph has %d users, and needs at least %d", c.Graph.Users, graph.MinUsers))
	}
	if c.Sample < 0 {
		problems = append(problems, fmt.Errorf("the number of users to verify must be positive, not %d", c.Sample))
	}
	return errors.Join(problems...)
}

func (c Config) withDefaults() Config {
	c.Concurrency = cmp.Or(c.Concurrency, DefaultConcurrency)
	c.Sample = cmp.Or(c.Sample, DefaultSample)
	c.Patience = cmp.Or(c.Patience, DefaultPatience)
	if c.Progress == nil {
		c.Progress = io.Discard
	}
	return c
}
