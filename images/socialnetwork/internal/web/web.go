// Package web is what the two HTTP servers share: deadlines, load shedding,
// telemetry, and the statuses of failures.
package web

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"

	"kneepoint/images/socialnetwork/internal/fault"
	"kneepoint/images/socialnetwork/internal/telemetry"
)

// idleTimeout outlasts NGINX's keep-alive, so that NGINX is the one that closes a connection.
const idleTimeout = 10 * time.Minute

// Handler answers a request with the status that it returns, or returns an error having written nothing.
type Handler func(ctx context.Context, w http.ResponseWriter, r *http.Request) (status int, err error)

// Server routes requests to handlers.
type Server struct {
	mux         *http.ServeMux
	timeout     time.Duration
	maxRequests int64
	requests    atomic.Int64
	telemetry   *telemetry.Telemetry
}

// NewServer returns a server that gives each request the timeout, and refuses those beyond maxRequests at once.
func NewServer(timeout time.Duration, maxRequests int, t *telemetry.Telemetry) *Server {
	return &Server{mux: http.NewServeMux(), timeout: timeout, maxRequests: int64(maxRequests), telemetry: t}
}

// Handle adds a route. The failure text starts the body of an answer that reports a fault.
func (s *Server) Handle(method, path, failure string, handler Handler) {
	s.mux.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		began := s.telemetry.Begin()
		status := http.StatusInternalServerError
		defer func() { s.telemetry.Finish(path, strconv.Itoa(status), began) }()
		ctx, span := s.telemetry.StartRequest(r.Context(), path, propagation.HeaderCarrier(r.Header))

		answered, err := s.admit(ctx, handler, w, r)
		if status = answered; err != nil {
			status = report(w, failure, err)
		}
		if status < http.StatusInternalServerError {
			err = nil // The client's mistake.
		} else if err != nil {
			s.telemetry.LogFailure(path, err)
		}
		if span.Sampled() {
			span.Set(attribute.String("http.request.method", method), attribute.String("http.route", path),
				attribute.Int("http.response.status_code", status))
			span.End(err)
		}
	})
}

// HandleBrowser adds a route that pages of any origin may call.
func (s *Server) HandleBrowser(method, path, failure string, handler Handler) {
	s.Handle(method, path, failure, func(ctx context.Context, w http.ResponseWriter, r *http.Request) (int, error) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		return handler(ctx, w, r)
	})
	s.mux.HandleFunc("OPTIONS "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", method+", OPTIONS")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) admit(ctx context.Context, handler Handler, w http.ResponseWriter, r *http.Request) (int, error) {
	defer s.requests.Add(-1)
	if s.requests.Add(1) > s.maxRequests {
		return 0, fault.New(fault.Overloaded, "%d requests are in progress already", s.maxRequests)
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	return handler(ctx, w, r)
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Serve answers requests until the context ends. Those in progress then have the grace period to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener, grace time.Duration) error {
	server := &http.Server{
		Handler: s, ReadTimeout: s.timeout, WriteTimeout: 3 * s.timeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(s.telemetry.Log.Handler(), slog.LevelWarn),
	}
	defer func() { _ = server.Close() }()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	graceful, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	_ = server.Shutdown(graceful) // What is left when the time is up is cut off.
	return nil
}

// ServeUntil serves routes that are not measured, such as probes, and stops at once when the context ends.
func ServeUntil(ctx context.Context, listener net.Listener, routes http.Handler) error {
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
