package keeper

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"kneepoint/images/socialnetwork/internal/graph"
	"kneepoint/images/socialnetwork/internal/seed"
	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/storeadmin"
)

// data is what a run's result saves for the keeper, which holds nothing between calls but the snapshot.
type data struct {
	Graph    graph.Stats           `json:"graph,omitzero"`
	Seeded   *seed.Summary         `json:"seeded,omitempty"`
	Verified *seed.Verified        `json:"verified,omitempty"`
	Snapshot *snapshot.Totals      `json:"snapshot,omitempty"`
	Stores   *storeadmin.Inventory `json:"stores,omitempty"`
}

// composeShare is the share of each request mix's requests that are composes.
var composeShare = map[string]float64{"mixed": 0.1, "compose-post": 1}

// Chance leaves a count this many standard deviations short in fewer than one trial in a million.
const shortfallDeviations = 5

// seedConfig reads the graph, which must be the one that the run began with.
func (c *call) seedConfig() (config seed.Config, err error) {
	number := func(parameter string) int {
		value, numberErr := strconv.Atoi(c.Parameters[parameter])
		err = errors.Join(err, numberErr)
		return value
	}
	upstream, users := c.Parameters["app"] == "upstream", number("users")
	config = seed.Config{
		BaseURL: c.Target, PostsPerUser: number("posts-per-user"), Concurrency: number("seed-concurrency"), Seed: uint64(number("seed")),
		Upstream: upstream, Merged: upstream && c.Parameters["redis"] == "one-cluster", Progress: c,
	}
	if err != nil {
		return config, err
	}
	if c.Parameters["graph"] == "synthetic" {
		config.Graph, err = graph.Synthetic(users, config.Seed)
	} else {
		config.Graph, err = graph.Parse(c.File)
	}
	if was := c.data.Graph.Digest; err == nil && was != "" && was != config.Graph.Digest() {
		err = fmt.Errorf("%s has changed since the run began", c.Parameters["graph"])
	}
	if err != nil {
		return config, fmt.Errorf("graph: %w", err)
	}
	return config, nil
}

// prepare registers the users, and makes their follows and posts, through HTTP.
func (k *keeper) prepare(ctx context.Context, c *call) error {
	config, err := c.seedConfig()
	if err != nil {
		return err
	}
	c.data.Graph = config.Graph.Stats()
	c.say("Graph        %s", c.data.Graph)
	seeded, err := seed.Run(ctx, config)
	if err != nil {
		return err
	}
	c.say("Wrote %d users, %d follows and %d posts in %.0f s", seeded.Users, seeded.Follows, seeded.Posts, seeded.Seconds)
	c.data.Seeded = &seeded
	for _, friends := range config.Graph.Friends() {
		c.reply.Friends = append(c.reply.Friends, len(friends))
	}
	return nil
}

func (k *keeper) verify(ctx context.Context, c *call) error {
	config, err := c.seedConfig()
	if err != nil {
		return err
	}
	verified, err := seed.Verify(ctx, config)
	if err != nil {
		return err
	}
	c.say("Read back %d users: %d follows, %d own posts and %d home-timeline posts are as written",
		verified.Users, verified.Follows, verified.UserTimelinePosts, verified.HomeTimelinePosts)
	if c.data.Verified = &verified; c.Parameters["reset"] != "true" {
		return nil
	}
	totals, err := snapshot.Save(ctx, k.stores, k.dir)
	if err != nil {
		return fmt.Errorf("taking the snapshot: %w", err)
	}
	c.say("Took a snapshot of %d documents and %d keys", totals.Documents, totals.Keys)
	c.data.Snapshot = &totals
	return nil
}

// restore brings the snapshot back, and then shows that the front end returns the restored data, and stores a new post.
func (k *keeper) restore(ctx context.Context, c *call) error {
	if !snapshot.Exists(k.dir) || c.data.Verified == nil {
		return snapshot.ErrNone
	}
	// The last form may have met pods that were on their way out. Data put into
	// unformed stores would lie unsharded, and checking costs little.
	if err := k.stores.Form(ctx); err != nil {
		return err
	}
	if err := snapshot.Restore(ctx, k.stores, k.dir); err != nil {
		return err
	}
	config := seed.Config{BaseURL: c.Target}
	if _, err := seed.Recheck(ctx, config, c.data.Verified.Witnesses); err != nil {
		return err
	}
	return seed.TryCompose(ctx, config)
}

// check reports a loss if posts that were written before the trial have gone, or its composes were answered and not stored.
// It reads a few timelines, so it finds a store that was emptied or stopped taking writes, and not a few lost posts.
func (k *keeper) check(ctx context.Context, c *call) error {
	if c.data.Verified == nil || len(c.data.Verified.Witnesses) == 0 {
		return nil
	}
	witnesses := c.data.Verified.Witnesses
	seen, err := seed.Recheck(ctx, seed.Config{BaseURL: c.Target, Patience: k.drainTime}, witnesses)
	if err != nil {
		c.reply.DataLoss = []string{"after the trial " + err.Error()}
		return nil
	}
	c.reply.WritesSeen = &seen
	// Authors are drawn evenly, so a known share of the composes reaches the hub. Every lost request may have been one of them.
	hub := seed.Hub(witnesses)
	due := float64(c.Trial.Requests) * composeShare[c.Parameters["workload"]] * float64(hub.Friends) / float64(c.data.Graph.Users)
	least := due - shortfallDeviations*math.Sqrt(due) - float64(c.Trial.Lost)
	if gained := seen - c.Trial.WritesSeen; float64(gained) < least {
		c.reply.DataLoss = []string{fmt.Sprintf("composes were answered and not stored: the home timeline of user %d gained %d posts, "+
			"where about %.0f were due", hub.User, gained, due)}
	}
	return nil
}

func (k *keeper) count(ctx context.Context, c *call) error {
	inventory, err := k.stores.Inspect(ctx)
	c.data.Stores = &inventory
	return err
}
