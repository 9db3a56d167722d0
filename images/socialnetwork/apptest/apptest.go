// Package apptest runs the whole socialNetwork application on loopback for a test:
// its servers in the test's process, and real stores from programs on PATH.
package apptest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"kneepoint/images/socialnetwork/internal/app"
	"kneepoint/images/socialnetwork/internal/config"
)

// App is a running application.
type App struct {
	// URL is the gateway's base URL, and MediaURL the media front end's.
	URL, MediaURL string
	// Env holds the store variables, as the stores ConfigMap would.
	Env map[string]string

	t       testing.TB
	env     map[string]string
	servers map[string]*server
}

type server struct {
	app.Server
	address, statusAddress string
	stop                   func()
}

// Start runs the application on one new mongod, redis-server and memcached, and returns
// when it is ready. Everything stops when the test ends.
func Start(t testing.TB) *App {
	t.Helper()
	a := Launch(t, StoreEnv(Mongod(t).Address, Redis(t).Address, Memcached(t).Address), nil)
	a.WaitReady()
	return a
}

// StoreEnv returns the store variables that put everything on three servers, each given as host:port.
func StoreEnv(mongodb, redis, memcached string) map[string]string {
	env := map[string]string{}
	for _, owner := range []string{"USER", "SOCIAL_GRAPH", "POST_STORAGE", "USER_TIMELINE", "URL_SHORTEN", "MEDIA"} {
		env[owner+"_MONGODB_URI"] = "mongodb://" + mongodb
	}
	for _, owner := range []string{"HOME_TIMELINE", "USER_TIMELINE", "SOCIAL_GRAPH"} {
		env[owner+"_REDIS_URL"] = "redis://" + redis
	}
	for _, owner := range []string{"USER", "POST_STORAGE"} {
		env[owner+"_MEMCACHED_ADDR"] = memcached
	}
	return env
}

// Launch runs the application on the caller's stores, with any further variables in settings.
// It does not wait, as the stores may have yet to be formed.
func Launch(t testing.TB, stores, settings map[string]string) *App {
	t.Helper()
	a := &App{Env: stores, t: t, env: map[string]string{"JWT_SECRET": "for tests only"}, servers: map[string]*server{}}
	maps.Copy(a.env, stores)
	maps.Copy(a.env, settings)

	listeners := map[string]net.Listener{}
	for _, s := range app.Servers() {
		listeners[s.Name] = listen(t, "127.0.0.1:"+FreePort(t))
		address := listeners[s.Name].Addr().String()
		a.servers[s.Name] = &server{Server: s, address: address, stop: func() {}}
		a.env[config.Variable(s.Name, "ADDR")] = address
	}
	t.Cleanup(func() {
		var stopping sync.WaitGroup
		for _, s := range a.servers {
			stopping.Go(s.stop)
		}
		stopping.Wait()
	})
	for name, s := range a.servers {
		a.run(s, listeners[name])
	}
	a.URL, a.MediaURL = "http://"+a.Address("gateway"), "http://"+a.Address("media-frontend")
	return a
}

func (a *App) run(s *server, requests net.Listener) {
	a.t.Helper()
	log := slog.New(slog.NewTextHandler(a.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	process, err := s.Open(func(name string) string { return a.env[name] }, "test", log)
	if err != nil {
		a.t.Fatalf("%s: %v", s.Name, err)
	}
	status := listen(a.t, anyPort)
	s.statusAddress = status.Addr().String()

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := process.Serve(ctx, requests, status); err != nil {
			a.t.Errorf("%s: %v", s.Name, err)
		}
	})
	s.stop = func() { cancel(); running.Wait() }
}

func (a *App) server(name string) *server {
	a.t.Helper()
	s, ok := a.servers[name]
	if !ok {
		a.t.Fatalf("the application has no server %q", name)
	}
	return s
}

// Address returns the host:port at which a server, such as "user-service", takes requests.
func (a *App) Address(name string) string { return a.server(name).address }

// StatusURL returns the base URL of a server's metrics and probes.
func (a *App) StatusURL(name string) string { return "http://" + a.server(name).statusAddress }

// Stop stops one server, as SIGTERM would.
func (a *App) Stop(name string) { a.server(name).stop() }

// Restart stops one server if it is running, starts it at the same address, and waits until it is ready.
func (a *App) Restart(name string) {
	a.t.Helper()
	s := a.server(name)
	s.stop()
	a.run(s, listen(a.t, s.address))
	a.waitFor(name)
}

// WaitReady waits until every server is ready.
func (a *App) WaitReady() {
	a.t.Helper()
	for name := range a.servers {
		a.waitFor(name)
	}
}

func (a *App) waitFor(name string) {
	a.t.Helper()
	Eventually(a.t, name+" to be ready", func() error { return a.Ready(name) })
}

// Ready returns nil if a server's readiness probe passes, or else the reason that it gives.
func (a *App) Ready(name string) error {
	response, err := http.Get(a.StatusURL(name) + "/readyz")
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reason, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return errors.New(strings.TrimSpace(string(reason)))
}
