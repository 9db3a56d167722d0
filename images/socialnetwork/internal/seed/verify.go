package seed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// A page of a timeline is a hundred uncached posts, and many pages at once time out on a small cluster.
const maxReaders = 4

const sampledUsers = 50

// Verify reads back a sample of the users that Run wrote: their logins, followers, followees
// and both timelines. It must come before any other post is written.
func Verify(ctx context.Context, config Config) (Verified, error) {
	config.Concurrency = min(config.Concurrency, maxReaders)
	c := newClient(config)
	defer c.http.GetClient().CloseIdleConnections()

	start := time.Now()
	sample := config.expectations()
	err := config.runPhase(ctx, "users verified", len(sample), func(ctx context.Context, i int) error {
		// Any mismatch may be a replica that lags, so all are tried again.
		return c.persist(ctx, always, func() error { return c.verifyUser(ctx, sample[i]) })
	})
	if err != nil {
		return Verified{}, fmt.Errorf("the application doesn't return what was seeded: %w", err)
	}

	verified := Verified{Users: len(sample), Seconds: time.Since(start).Seconds()}
	for _, e := range sample[:min(len(sample), witnessedUsers)] {
		verified.Witnesses = append(verified.Witnesses, e.found[:]...)
	}
	for _, e := range sample {
		verified.Follows += 2 * len(e.friends)
		verified.UserTimelinePosts += len(e.own)
		verified.HomeTimelinePosts += len(e.home)
	}
	return verified, nil
}

// expectation is what the application must hold for one user.
type expectation struct {
	user      int
	friends   []int
	own, home []postKey
	// found is the two timelines, once they are verified.
	found [2]Witness
}

// sampleUsers picks the first user, the last, the best connected, and others at random.
func (c Config) sampleUsers(friends [][]int) []int {
	hub := 0
	for user := range friends {
		if len(friends[user]) > len(friends[hub]) {
			hub = user
		}
	}
	r := newRandom(c.Seed, math.MaxUint64)
	var sample []int
	first := []int{0, c.Graph.Users - 1, hub}
	for i := 0; len(sample) < min(sampledUsers, c.Graph.Users); i++ {
		user := r.below(c.Graph.Users)
		if i < len(first) {
			user = first[i]
		}
		if !slices.Contains(sample, user) {
			sample = append(sample, user)
		}
	}
	return sample
}

func (c Config) expectations() []*expectation {
	friends := c.Graph.Friends()
	var sample []*expectation
	sampled := make([]*expectation, c.Graph.Users)
	for _, user := range c.sampleUsers(friends) {
		sampled[user] = &expectation{user: user, friends: friends[user]}
		sample = append(sample, sampled[user])
	}
	for author := range c.Graph.Users {
		for n := range c.PostsPerUser {
			key := postKey{author, n}
			if e := sampled[author]; e != nil {
				e.own = append(e.own, key)
			}
			mentions, _ := c.mentionsOf(key)
			for _, reader := range append(mentions, friends[author]...) {
				// A friend who is also mentioned gets the post once.
				if e := sampled[reader]; e != nil && (len(e.home) == 0 || e.home[len(e.home)-1] != key) {
					e.home = append(e.home, key)
				}
			}
		}
	}
	if c.Merged {
		for _, e := range sample {
			e.home = append(e.home, e.own...)
			e.own = e.home
		}
	}
	return sample
}

func (c *client) verifyUser(ctx context.Context, e *expectation) error {
	cookie, err := c.login(ctx, e.user)
	if err != nil {
		return fmt.Errorf("user %d can't log in: %w", e.user, err)
	}
	for _, relation := range []string{"follower", "followee"} {
		if err := c.verifyFriends(ctx, relation, cookie, e.friends); err != nil {
			return fmt.Errorf("the %ss of user %d: %w", relation, e.user, err)
		}
	}
	e.found = [2]Witness{{Timeline: userTimeline, User: e.user}, {Timeline: homeTimeline, User: e.user, Friends: len(e.friends)}}
	for i, want := range [][]postKey{e.own, e.home} {
		witness := &e.found[i]
		got, err := c.readTimeline(ctx, witness.Timeline, e.user, len(want))
		if err == nil {
			err = c.compareTimeline(got, want)
		}
		if err != nil {
			return fmt.Errorf("the %s of user %d: %w", witness.Timeline, e.user, err)
		}
		if witness.Posts = len(got); len(got) > 0 {
			witness.NewestMS = got[0].Timestamp
		}
	}
	return nil
}

func (c *client) login(ctx context.Context, user int) (*http.Cookie, error) {
	r, err := c.send(ctx, "/api/user/login", url.Values{"username": {username(user)}, "password": {password(user)}}, http.StatusFound)
	if err != nil {
		return nil, err
	}
	for _, cookie := range r.Cookies() {
		if cookie.Name == "login_token" {
			return cookie, nil
		}
	}
	return nil, errors.New("POST /api/user/login set no login_token cookie")
}

func (c *client) verifyFriends(ctx context.Context, relation string, cookie *http.Cookie, friends []int) error {
	entries, err := getList[map[string]string](ctx, c, "/api/user/get_"+relation, cookie)
	if err != nil {
		return err
	}
	var got []string
	for _, entry := range entries {
		got = append(got, entry[relation+"_id"])
	}
	for _, id := range idStrings(friends) {
		if !slices.Contains(got, id) {
			return fmt.Errorf("user %s is missing (found %d, expected %d)", id, len(got), len(friends))
		}
	}
	if len(got) != len(friends) {
		return fmt.Errorf("found %d, expected %d", len(got), len(friends))
	}
	return nil
}
