package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"sync"
	"sync/atomic"
	"time"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/store"
	"kneepoint/images/socialnetwork/internal/telemetry"
	"kneepoint/images/socialnetwork/internal/web"
)

const (
	// Every pod is replaced before a trial, so time spent starting and stopping is spent often.
	retryInterval = 100 * time.Millisecond
	shutdownGrace = time.Second
	flushTimeout  = 500 * time.Millisecond

	maintainInterval = 3 * time.Second
	// complainInterval spaces out the log lines about a store that is not ready.
	complainInterval = 5 * time.Second
)

// Process is a server whose settings have been checked.
type Process struct {
	*wiring
	endpoint                                     endpoint
	listenAddress, statusAddress, profileAddress string

	// unready is why requests should not be sent here, or nil.
	unready atomic.Pointer[string]
}

// Open checks the server's settings, and reports all that are wrong.
func (s Server) Open(env config.Env, version string, log *slog.Logger) (*Process, error) {
	settings, err := env.Settings()
	if err != nil {
		return nil, err
	}
	t, err := telemetry.New(s.host, version, settings, log.With("server", s.Name))
	if err != nil {
		return nil, err
	}
	w := &wiring{env: env, settings: settings, telemetry: t, stores: map[string]store.Store{}}
	p := &Process{
		wiring: w, endpoint: s.build(w),
		listenAddress: w.address("LISTEN_ADDR", s.listen), statusAddress: w.address("METRICS_ADDR", ":9464"),
		// Anyone who could ask for profiles could slow a trial. kubectl port-forward reaches loopback.
		profileAddress: w.address("PROFILE_ADDR", "127.0.0.1:6060"),
	}
	if err := errors.Join(w.problems...); err != nil {
		p.close()
		return nil, err
	}
	p.unready.Store(new("starting"))
	return p, nil
}

// Run serves at the addresses in the environment until the context ends.
func (p *Process) Run(ctx context.Context) error {
	requests, err := net.Listen("tcp", p.listenAddress)
	if err != nil {
		return fmt.Errorf("LISTEN_ADDR: %w", err)
	}
	status, err := net.Listen("tcp", p.statusAddress)
	if err != nil {
		return errors.Join(fmt.Errorf("METRICS_ADDR: %w", err), requests.Close())
	}
	profiles := &http.Server{Addr: p.profileAddress, Handler: profileRoutes(), ReadHeaderTimeout: 10 * time.Second}
	defer func() { _ = profiles.Close() }()
	go func() {
		// Servers that share a host can't all have the port, and work without it.
		if err := profiles.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
			p.telemetry.Log.Warn("cannot serve profiles at PROFILE_ADDR", "error", err)
		}
	}()
	return p.Serve(ctx, requests, status)
}

// Serve waits for the stores, then answers requests until the context ends. It closes both listeners.
func (p *Process) Serve(ctx context.Context, requests, status net.Listener) error {
	statusServer := &http.Server{Handler: p.statusRoutes(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = statusServer.Serve(status) }() // It ends when it is closed.
	defer func() { _, _ = statusServer.Close(), requests.Close() }()
	defer p.close()

	if !p.awaitStores(ctx) {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()

	// Readiness does not follow the stores from here on: taking a pod out of
	// service because it is overloaded would change what is being measured.
	p.unready.Store(nil)
	p.telemetry.Log.Info("ready", "address", requests.Addr().String())
	background.Go(func() {
		<-ctx.Done()
		p.unready.Store(new("stopping"))
	})
	for variable, s := range p.stores {
		background.Go(func() { p.maintain(ctx, variable, s) })
	}
	return p.endpoint.Serve(ctx, requests, shutdownGrace)
}

// awaitStores reports whether all the stores became ready before the context ended.
func (p *Process) awaitStores(ctx context.Context) bool {
	var waits sync.WaitGroup
	for variable, s := range p.stores {
		waits.Go(func() {
			var complained time.Time
			for {
				err := s.Prepare(ctx)
				if err == nil || !sleep(ctx, retryInterval) {
					return
				}
				p.unready.Store(new(fmt.Sprintf("waiting for %s: %v", variable, err)))
				if time.Since(complained) > complainInterval {
					complained = time.Now()
					p.telemetry.Log.Info("waiting for a store", "store", variable, "error", err)
				}
			}
		})
	}
	waits.Wait()
	return ctx.Err() == nil
}

func (p *Process) maintain(ctx context.Context, variable string, s store.Store) {
	for sleep(ctx, maintainInterval) {
		if err := s.Maintain(ctx); err != nil && ctx.Err() == nil {
			p.telemetry.Log.Warn("cannot check a store", "store", variable, "error", err)
		}
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

func (p *Process) statusRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", p.telemetry.Metrics())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { web.Text(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if reason := p.unready.Load(); reason != nil {
			web.Text(w, http.StatusServiceUnavailable, *reason)
			return
		}
		web.Text(w, http.StatusOK, "ok")
	})
	return mux
}

func profileRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return mux
}

// close says goodbye to the stores, peers and trace receiver, but does not wait long: they may be gone too.
func (p *Process) close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	var closing sync.WaitGroup
	for _, peer := range p.peers {
		closing.Go(peer.Close)
	}
	for _, s := range p.stores {
		closing.Go(s.Close)
	}
	closing.Go(func() {
		if err := p.telemetry.Close(ctx); err != nil {
			p.telemetry.Log.Warn("the last spans were not sent", "error", err)
		}
	})
	go func() { closing.Wait(); cancel() }()
	<-ctx.Done()
}
