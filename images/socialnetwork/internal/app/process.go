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

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"kneepoint/images/socialnetwork/internal/config"
	"kneepoint/images/socialnetwork/internal/retry"
	"kneepoint/images/socialnetwork/internal/store"
	"kneepoint/images/socialnetwork/internal/telemetry"
	"kneepoint/images/socialnetwork/internal/web"
)

const (
	// Every pod is replaced before a trial, so time spent starting and stopping is spent often.
	retryInterval = 100 * time.Millisecond
	shutdownGrace = time.Second
	flushTimeout  = 500 * time.Millisecond

	// readyPatience is just under a probe's default timeout and shortest period.
	readyPatience = 900 * time.Millisecond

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
	// started is closed when the stores have become ready.
	started chan struct{}
}

// Open checks the server's settings, and reports all that are wrong.
func (s Server) Open(getenv func(string) string, version string, log *slog.Logger) (*Process, error) {
	env := config.NewEnv(getenv)
	settings := env.Settings()
	if err := env.Err(); err != nil {
		return nil, err
	}
	t, err := telemetry.New(s.host, version, settings, log.With("server", s.Name))
	if err != nil {
		return nil, err
	}
	w := &wiring{env: env, settings: settings, telemetry: t, stores: map[string]store.Store{}}
	p := &Process{
		wiring: w, endpoint: s.build(w), started: make(chan struct{}),
		listenAddress: env.Address("LISTEN_ADDR", s.listen), statusAddress: env.Address("METRICS_ADDR", ":9464"),
		// Anyone who could ask for profiles could slow a trial. kubectl port-forward reaches loopback.
		profileAddress: env.Address("PROFILE_ADDR", "127.0.0.1:6060"),
	}
	if err := env.Err(); err != nil {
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
	// Servers that share a host can't all have the port, and work without it.
	if profiles, err := net.Listen("tcp", p.profileAddress); err != nil {
		p.telemetry.Log.Warn("cannot serve profiles at PROFILE_ADDR", "error", err)
	} else {
		go func() { _ = web.ServeUntil(ctx, profiles, profileRoutes()) }()
	}
	return p.Serve(ctx, requests, status)
}

// Serve waits for the stores, then answers requests until the context ends. It closes both listeners.
func (p *Process) Serve(ctx context.Context, requests, status net.Listener) error {
	// Probes and metrics outlast the context, until the last requests have been answered.
	statusCtx, stopStatus := context.WithCancel(context.WithoutCancel(ctx))
	go func() { _ = web.ServeUntil(statusCtx, status, p.statusRoutes()) }()
	defer func() { stopStatus(); _ = requests.Close() }()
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
	p.becomeReady()
	p.telemetry.Log.Info("ready", "address", requests.Addr().String())
	context.AfterFunc(ctx, func() { p.unready.Store(new("stopping")) })
	for variable, s := range p.stores {
		background.Go(func() { p.maintain(ctx, variable, s) })
	}
	return p.endpoint.Serve(ctx, requests, shutdownGrace)
}

func (p *Process) becomeReady() {
	p.unready.Store(nil)
	close(p.started)
}

// awaitStores reports whether all the stores became ready before the context ended.
func (p *Process) awaitStores(ctx context.Context) bool {
	var waits sync.WaitGroup
	for variable, s := range p.stores {
		waits.Go(func() {
			complaints := rate.Sometimes{Interval: complainInterval}
			_ = retry.Every(ctx, retryInterval, func() error {
				err := s.Prepare(ctx)
				if err != nil && ctx.Err() == nil {
					p.unready.Store(new(fmt.Sprintf("waiting for %s: %v", variable, err)))
					complaints.Do(func() { p.telemetry.Log.Info("waiting for a store", "store", variable, "error", err) })
				}
				return err
			})
		})
	}
	waits.Wait()
	return ctx.Err() == nil
}

func (p *Process) maintain(ctx context.Context, variable string, s store.Store) {
	_ = wait.Backoff{Duration: maintainInterval}.DelayFunc().Until(ctx, false, true, func(ctx context.Context) (bool, error) {
		if err := s.Maintain(ctx); err != nil && ctx.Err() == nil {
			p.telemetry.Log.Warn("cannot check a store", "store", variable, "error", err)
		}
		return false, nil
	})
}

func (p *Process) statusRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", p.telemetry.Metrics())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { web.Text(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		// A probe that is kept waiting learns of the start at once, and not a period later.
		select {
		case <-p.started:
		case <-time.After(readyPatience):
		}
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
