// Package server is the keeper's side of the API that package keeper calls.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"kneepoint/images/kneepoint/internal/keeper"
	"kneepoint/images/kneepoint/internal/load/barrier"
	"kneepoint/images/kneepoint/internal/snapshot"
	"kneepoint/images/kneepoint/internal/stores"
)

const clustersPause = 250 * time.Millisecond

type server struct {
	stores stores.Config
	dir    string
	log    *slog.Logger
	// busy lets one operation at a time touch the stores. Unlike a mutex, it can be given up on.
	busy chan struct{}
	// retired is set while the stores that answer may be those that a reset is deleting.
	retired atomic.Bool
}

// NewHandler serves a keeper of the given stores, which holds their snapshot in dir.
func NewHandler(config stores.Config, dir string, log *slog.Logger) http.Handler {
	s := &server{stores: config, dir: dir, log: log, busy: make(chan struct{}, 1)}
	mux := http.NewServeMux()
	mux.Handle("POST "+keeper.FormPath, s.handle(s.alone(s.form)))
	mux.Handle("POST "+keeper.SavePath, s.handle(s.alone(s.save)))
	mux.Handle("POST "+keeper.RestorePath, s.handle(s.alone(s.restore)))
	mux.Handle("GET "+keeper.InspectPath, s.handle(s.alone(s.inspect)))
	mux.Handle("POST "+keeper.RetirePath, s.handle(s.alone(s.retire)))
	// It waits for a form, so it must not keep one out.
	mux.Handle("GET "+keeper.ClustersPath, s.handle(s.awaitClusters))
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.Handle("/gate/", barrier.NewHandler())
	return mux
}

func (s *server) form(ctx context.Context) (any, error) {
	err := s.stores.Form(ctx)
	if err == nil {
		s.retired.Store(false)
	}
	return struct{}{}, err
}

func (s *server) retire(context.Context) (any, error) {
	s.retired.Store(true)
	return struct{}{}, nil
}

// awaitClusters looks at the clusters themselves, as one may have broken since it was formed.
func (s *server) awaitClusters(ctx context.Context) (any, error) {
	for {
		err := errors.New("the stores are being replaced, and have not been formed again")
		if !s.retired.Load() {
			if err = s.stores.CheckClusters(ctx); err == nil {
				return struct{}{}, nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(clustersPause):
		}
	}
}

func (s *server) inspect(ctx context.Context) (any, error) { return s.stores.Inspect(ctx) }

func (s *server) save(ctx context.Context) (any, error) { return s.transfer(ctx, snapshot.Save) }

func (s *server) restore(ctx context.Context) (any, error) {
	if !s.stores.Empty() && !snapshot.Exists(s.dir) {
		return nil, snapshot.ErrNone
	}
	return s.transfer(ctx, func(ctx context.Context, config stores.Config, dir string) (snapshot.Totals, error) {
		// The last Form may have met pods that were on their way out. Data put into
		// unformed stores would lie unsharded, and checking costs little.
		if err := config.Form(ctx); err != nil {
			return snapshot.Totals{}, err
		}
		return snapshot.Restore(ctx, config, dir)
	})
}

func (s *server) transfer(ctx context.Context, move func(context.Context, stores.Config, string) (snapshot.Totals, error)) (any, error) {
	if s.stores.Empty() {
		return keeper.Transfer{}, nil
	}
	start := time.Now()
	totals, err := move(ctx, s.stores, s.dir)
	return keeper.Transfer{Documents: totals.Documents, Keys: totals.Keys, Bytes: totals.Bytes, Seconds: time.Since(start).Seconds()}, err
}

type operation func(context.Context) (any, error)

// handle runs an operation within the caller's time limit, and replies in JSON.
func (s *server) handle(run operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		timeout := keeper.DefaultTimeout
		if text := r.URL.Query().Get(keeper.TimeoutParameter); text != "" {
			var err error
			if timeout, err = time.ParseDuration(text); err != nil || timeout <= 0 {
				reply(w, http.StatusBadRequest, keeper.Failure{Error: fmt.Sprintf("the timeout %q is not a duration such as 90s", text)})
				return
			}
		}
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()

		start := time.Now()
		result, err := run(ctx)
		log := s.log.With("path", r.URL.Path, "took", time.Since(start).Round(time.Millisecond))
		if err == nil {
			log.Info("done")
			reply(w, http.StatusOK, result)
			return
		}
		log.Error("failed", "error", err)
		if errors.Is(err, snapshot.ErrNone) {
			reply(w, http.StatusConflict, keeper.Failure{Error: err.Error(), NoSnapshot: true})
			return
		}
		reply(w, http.StatusInternalServerError, keeper.Failure{Error: err.Error()})
	}
}

func (s *server) alone(run operation) operation {
	return func(ctx context.Context) (any, error) {
		select {
		case s.busy <- struct{}{}:
			defer func() { <-s.busy }()
			return run(ctx)
		case <-ctx.Done():
			return nil, errors.New("an earlier request is still at work on the stores")
		}
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
