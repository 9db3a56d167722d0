package workflow

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/graph"
	"kneepoint/images/kneepoint/internal/keeper"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/seed"
	"kneepoint/images/kneepoint/internal/spec"
)

// Seed registers the users, and makes their follows and posts, through HTTP.
func (s Steps) Seed(ctx context.Context, run record.Result) error {
	config, err := s.seedConfig(ctx, run)
	if err != nil {
		return err
	}
	seeded, err := seed.Run(ctx, config)
	if err != nil {
		return err
	}
	s.say("Seeded %d users, %d follows and %d posts in %.0f s", seeded.Users, seeded.Follows, seeded.Posts, seeded.Seconds)
	return s.store().Update(ctx, run.Run, func(saved *record.Result) { saved.Data.Seeded = &seeded })
}

// Verify reads the seeded data back, and then has the keeper take the snapshot that resets restore.
func (s Steps) Verify(ctx context.Context, run record.Result) error {
	config, err := s.seedConfig(ctx, run)
	if err != nil {
		return err
	}
	verified, err := seed.Verify(ctx, config)
	if err != nil {
		return err
	}
	s.say("Read back %d users: %d follows, %d own posts and %d home-timeline posts are as seeded",
		verified.Users, verified.Follows, verified.UserTimelinePosts, verified.HomeTimelinePosts)

	var snapshot *keeper.Transfer
	if run.Plan.Reset {
		saving, cancel := context.WithTimeout(ctx, restoreTimeout)
		defer cancel()
		transfer, err := keeperOf(run.Plan).Save(saving)
		if err != nil {
			return fmt.Errorf("taking the snapshot: %w", err)
		}
		s.say("Took a snapshot of %d documents and %d keys", transfer.Documents, transfer.Keys)
		snapshot = &transfer
	}
	return s.store().Update(ctx, run.Run, func(saved *record.Result) { saved.Data.Verified, saved.Data.Snapshot = &verified, snapshot })
}

func (s Steps) seedConfig(ctx context.Context, run record.Result) (seed.Config, error) {
	data := run.Plan.Data
	social, err := s.loadGraph(ctx, data)
	if err == nil && social.Digest() != run.Data.Graph.Digest {
		err = fmt.Errorf("%s has changed since the run began", data.Graph)
	}
	if err != nil {
		return seed.Config{}, fmt.Errorf("graph: %w", err)
	}
	return seed.Config{
		BaseURL:      run.Plan.Load.TargetURL,
		Graph:        social,
		PostsPerUser: data.PostsPerUser,
		Concurrency:  data.Concurrency,
		Seed:         data.Seed,
		Upstream:     run.Plan.Deployment.App == spec.AppUpstream,
		Merged:       run.Plan.Deployment.MergesTimelines(),
		Progress:     s.Log,
	}, nil
}

func (s Steps) loadGraph(ctx context.Context, data spec.Data) (graph.Graph, error) {
	if data.Graph == spec.SyntheticGraph {
		return graph.Synthetic(data.Users, data.Seed)
	}
	var content []byte
	var err error
	if name, isConfigMap := strings.CutPrefix(data.Graph, spec.ConfigMapPrefix); isConfigMap {
		content, err = s.Cluster.File(ctx, name)
	} else {
		content, err = download(ctx, data.Graph)
	}
	if err != nil {
		return graph.Graph{}, err
	}
	text, err := textfile.DecodeUpTo(content, textfile.MaxEdgeListBytes)
	if err != nil {
		return graph.Graph{}, err
	}
	return graph.Parse(text)
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// A closed network should show in seconds, while a large file may take minutes.
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		ResponseHeaderTimeout: 15 * time.Second,
	}
	response, err := (&http.Client{Transport: transport, Timeout: 5 * time.Minute}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; on a closed network, give the edge list as %sNAME", err, spec.ConfigMapPrefix)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	// One byte over the limit makes Decode refuse the file, where a cut one would pass for whole.
	return io.ReadAll(io.LimitReader(response.Body, textfile.MaxEdgeListBytes+1))
}
