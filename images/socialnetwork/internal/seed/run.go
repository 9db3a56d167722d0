package seed

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Run registers the graph's users, makes friends follow each other, and writes their posts.
// The stores must be empty. It stops at the first request that fails for good.
func Run(ctx context.Context, config Config) (Summary, error) {
	if err := config.validate(); err != nil {
		return Summary{}, err
	}
	config = config.withDefaults()
	s := &seeder{Config: config, client: newClient(config)}
	defer s.client.http.CloseIdleConnections()

	start := time.Now()
	users, edges := s.Graph.Users, slices.Clone(s.Graph.Edges)
	// In sorted order, the requests in flight would all contend for one user's document.
	rand.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	summary := Summary{Users: users, Follows: 2 * len(edges), Posts: users * s.PostsPerUser}

	if err := s.runPhase(ctx, "users", summary.Users, s.register); err != nil {
		return Summary{}, err
	}
	if err := s.runPhase(ctx, "follows", summary.Follows, func(ctx context.Context, i int) error {
		if i < len(edges) {
			return s.follow(ctx, edges[i].A, edges[i].B)
		}
		return s.follow(ctx, edges[i-len(edges)].B, edges[i-len(edges)].A)
	}); err != nil {
		return Summary{}, err
	}
	// Round by round, so that a home timeline mixes its authors as a live one does.
	// An author writes one post at a time, as two first posts would race to create the timeline.
	writing := make([]sync.Mutex, users)
	if err := s.runPhase(ctx, "posts", summary.Posts, func(ctx context.Context, i int) error {
		key := postKey{author: i % users, n: i / users}
		writing[key.author].Lock()
		defer writing[key.author].Unlock()
		return s.compose(ctx, s.post(key))
	}); err != nil {
		return Summary{}, err
	}
	summary.Retries = int(s.retries.Load())
	summary.Seconds = time.Since(start).Seconds()
	return summary, nil
}

type seeder struct {
	Config
	client  client
	retries atomic.Int64
}

func (s *seeder) write(ctx context.Context, path string, form url.Values, repeatable func(error) bool) error {
	repeats, err := persist(ctx, s.Patience, repeatable, func() error { return s.client.write(ctx, path, form) })
	s.retries.Add(int64(repeats))
	return err
}

func (s *seeder) register(ctx context.Context, user int) error {
	id := strconv.Itoa(user)
	mayHaveArrived := false
	err := s.write(ctx, "/wrk2-api/user/register", url.Values{
		"user_id": {id}, "username": {username(user)}, "password": {password(user)},
		"first_name": {"first_name_" + id}, "last_name": {"last_name_" + id},
	}, func(err error) bool {
		mayHaveArrived = mayHaveArrived || (transient(err) && !neverSent(err))
		return transient(err)
	})
	switch {
	case err == nil, hasStatus(err, http.StatusConflict) && mayHaveArrived:
		return nil
	case hasStatus(err, http.StatusConflict):
		return fmt.Errorf("registering user %d: the stores already hold it, and seeding needs empty ones: %w", user, err)
	default:
		return fmt.Errorf("registering user %d: %w", user, err)
	}
}

func (s *seeder) follow(ctx context.Context, user, followee int) error {
	form := url.Values{"user_id": {strconv.Itoa(user)}, "followee_id": {strconv.Itoa(followee)}}
	if err := s.write(ctx, "/wrk2-api/user/follow", form, transient); err != nil {
		return fmt.Errorf("making user %d follow user %d: %w", user, followee, err)
	}
	return nil
}

func (s *seeder) compose(ctx context.Context, p post) error {
	form := url.Values{
		"user_id": {strconv.Itoa(p.author)}, "username": {username(p.author)}, "text": {p.text}, "post_type": {"0"},
	}
	if len(p.mediaIDs) > 0 {
		form.Set("media_ids", jsonList(p.mediaIDs))
		form.Set("media_types", jsonList(slices.Repeat([]string{"png"}, len(p.mediaIDs))))
	}
	// A post that failed may still have been stored, and a second try would double it.
	if err := s.write(ctx, "/wrk2-api/post/compose", form, neverSent); err != nil {
		return fmt.Errorf("writing post %d of user %d: %w", p.n+1, p.author, err)
	}
	return nil
}

func jsonList(items []string) string {
	list, _ := json.Marshal(items) // Strings always encode.
	return string(list)
}
