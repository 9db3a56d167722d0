package seed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const progressInterval = 5 * time.Second

// Run registers the graph's users, makes friends follow each other, and writes their posts.
// The stores must be empty. It stops at the first request that fails for good.
func Run(ctx context.Context, config Config) (Summary, error) {
	c := newClient(config)
	defer c.http.GetClient().CloseIdleConnections()

	start := time.Now()
	users, edges := c.Graph.Users, slices.Clone(c.Graph.Edges)
	// In sorted order, the requests in flight would all contend for one user's document.
	rand.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	summary := Summary{Users: users, Follows: 2 * len(edges), Posts: users * c.PostsPerUser}

	if err := c.runPhase(ctx, "users", summary.Users, c.register); err != nil {
		return Summary{}, err
	}
	if err := c.runPhase(ctx, "follows", summary.Follows, func(ctx context.Context, i int) error {
		if i < len(edges) {
			return c.follow(ctx, edges[i].A, edges[i].B)
		}
		return c.follow(ctx, edges[i-len(edges)].B, edges[i-len(edges)].A)
	}); err != nil {
		return Summary{}, err
	}
	// Round by round, so that a home timeline mixes its authors as a live one does.
	// An author writes one post at a time, as two first posts would race to create the timeline.
	writing := make([]sync.Mutex, users)
	if err := c.runPhase(ctx, "posts", summary.Posts, func(ctx context.Context, i int) error {
		key := postKey{author: i % users, n: i / users}
		writing[key.author].Lock()
		defer writing[key.author].Unlock()
		return c.compose(ctx, c.post(key))
	}); err != nil {
		return Summary{}, err
	}
	summary.Retries = int(c.retries.Load())
	summary.Seconds = time.Since(start).Seconds()
	return summary, nil
}

// runPhase does the jobs 0 to total-1 with bounded concurrency, reports progress, and stops at the first failure.
func (c Config) runPhase(ctx context.Context, name string, total int, job func(ctx context.Context, i int) error) error {
	group, jobCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, c.Concurrency))
	start, reported := time.Now(), time.Now()
	for i := 0; i < total && jobCtx.Err() == nil; i++ {
		group.Go(func() error { return job(jobCtx, i) })
		if time.Since(reported) > progressInterval {
			reported = time.Now()
			_, _ = fmt.Fprintf(c.Progress, "%s: %d of %d\n", name, i, total)
		}
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	if err == nil && total > 0 {
		_, _ = fmt.Fprintf(c.Progress, "%s: %d in %.1f s\n", name, total, time.Since(start).Seconds())
	}
	return err
}

func (c *client) register(ctx context.Context, user int) error {
	id := strconv.Itoa(user)
	mayHaveArrived := false
	err := c.write(ctx, "/wrk2-api/user/register", url.Values{
		"user_id": {id}, "username": {username(user)}, "password": {password(user)},
		"first_name": {"first_name_" + id}, "last_name": {"last_name_" + id},
	}, func(err error) bool {
		mayHaveArrived = mayHaveArrived || (transient(err) && !neverSent(err))
		return transient(err)
	})
	if failure, ok := errors.AsType[*statusError](err); ok && failure.StatusCode() == http.StatusConflict {
		if mayHaveArrived {
			return nil
		}
		err = fmt.Errorf("the stores already hold it, and seeding needs empty ones: %w", err)
	}
	if err != nil {
		return fmt.Errorf("registering user %d: %w", user, err)
	}
	return nil
}

func (c *client) follow(ctx context.Context, user, followee int) error {
	form := url.Values{"user_id": {strconv.Itoa(user)}, "followee_id": {strconv.Itoa(followee)}}
	if err := c.write(ctx, "/wrk2-api/user/follow", form, transient); err != nil {
		return fmt.Errorf("making user %d follow user %d: %w", user, followee, err)
	}
	return nil
}

func (c *client) compose(ctx context.Context, p post) error {
	form := url.Values{
		"user_id": {strconv.Itoa(p.author)}, "username": {username(p.author)}, "text": {p.text}, "post_type": {"0"},
	}
	if len(p.mediaIDs) > 0 {
		form.Set("media_ids", jsonList(p.mediaIDs))
		form.Set("media_types", jsonList(slices.Repeat([]string{"png"}, len(p.mediaIDs))))
	}
	// A post that failed may still have been stored, and a second try would double it.
	if err := c.write(ctx, "/wrk2-api/post/compose", form, neverSent); err != nil {
		return fmt.Errorf("writing post %d of user %d: %w", p.n+1, p.author, err)
	}
	return nil
}

func jsonList(items []string) string {
	list, _ := json.Marshal(items) // Strings always encode.
	return string(list)
}
