package seed

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sort"
	"time"
)

// Eight users' keys lie on every primary of a Redis cluster of three, nine times in ten.
const witnessedUsers = 8

// recheckTime is for all the reads, once the application answers.
const recheckTime = 2 * time.Minute

const (
	homeTimeline = "home-timeline"
	userTimeline = "user-timeline"
)

// Witness is one timeline as Verify found it. Recheck needs no more than this, so it needs no graph.
type Witness struct {
	Timeline string `json:"timeline"`
	User     int    `json:"user"`
	// Friends counts the other users whose posts reach this timeline.
	Friends int `json:"friends,omitempty"`
	Posts   int `json:"posts"`
	// NewestMS is the latest post's time, by the application's own clock. A later post was composed after seeding.
	NewestMS int64 `json:"newest_ms,omitempty"`
}

// Hub returns the witness that the most authors reach.
func Hub(witnesses []Witness) Witness {
	return slices.MaxFunc(witnesses, func(a, b Witness) int { return cmp.Compare(a.Friends, b.Friends) })
}

// Recheck shows, in a few reads through the front end, that the witnesses still hold their seeded posts.
// It returns how many later posts the Hub holds.
func Recheck(ctx context.Context, config Config, witnesses []Witness) (composed int, err error) {
	// Slow replies to hundreds of reads must not add up to the step's own deadline.
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(config.Patience, defaultPatience)+recheckTime)
	defer cancel()
	c := newClient(config)
	defer c.http.GetClient().CloseIdleConnections()
	for _, w := range witnesses {
		var later int
		// A replica may lag, and an overloaded application may not answer yet.
		if err := c.persist(ctx, always, func() (err error) {
			later, err = c.recheck(ctx, w)
			return err
		}); err != nil {
			return 0, fmt.Errorf("the %s of user %d %w", w.Timeline, w.User, err)
		}
		if w == Hub(witnesses) {
			composed = later
		}
	}
	return composed, nil
}

// recheck finds where the later posts end. Timelines are newest first, so all the seeded ones must follow.
func (c *client) recheck(ctx context.Context, w Witness) (later int, err error) {
	read := func(rank int) (found, isLater bool) {
		var page []storedPost
		if err == nil {
			page, err = c.readPage(ctx, w.Timeline, w.User, rank, 1)
		}
		return len(page) > 0, len(page) > 0 && page[0].Timestamp > w.NewestMS
	}
	isLater := func(rank int) bool { _, is := read(rank); return is }

	end := 0
	for ; end < longestTimeline && isLater(end); end = 2*end + 1 {
		later = end + 1
	}
	later += sort.Search(end-later, func(i int) bool { return !isLater(later + i) })
	whole := true
	if w.Posts > 0 {
		whole, _ = read(later + w.Posts - 1)
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("could not be read: %w", err)
	case !whole:
		return 0, fmt.Errorf("no longer had its %d seeded posts", w.Posts)
	}
	return later, nil
}

// A rank is a 32-bit number.
const longestTimeline = 1 << 30

// TryCompose writes one post and reads it back, since DeathStarBench answers a compose that failed as a success.
func TryCompose(ctx context.Context, config Config) error {
	c := newClient(config)
	defer c.http.GetClient().CloseIdleConnections()
	text := rand.Text()
	err := c.write(ctx, "/wrk2-api/post/compose", url.Values{"username": {username(0)}, "user_id": {"0"}, "text": {text}, "post_type": {"0"}}, always)
	if err == nil {
		err = c.persist(ctx, always, func() error {
			page, err := c.readPage(ctx, userTimeline, 0, 0, 1)
			if err == nil && (len(page) == 0 || page[0].Text != text) {
				err = errors.New("it was answered as a success, and is not in its author's timeline")
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("a compose doesn't work: %w", err)
	}
	return nil
}
