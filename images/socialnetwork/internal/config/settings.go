package config

import (
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Settings are what every server is told.
type Settings struct {
	// RequestTimeout bounds a request and everything that is done for it.
	RequestTimeout time.Duration
	// ConnectionMaxAge is when a connection is renewed, which is how load reaches a new replica.
	ConnectionMaxAge time.Duration
	// PeerConnections bounds the connections to each Thrift service.
	PeerConnections int
	// StoreConnections bounds the connections to each address of a store.
	StoreConnections int
	// MaxRequests bounds the requests that the gateway holds at once.
	MaxRequests int
	// TraceEndpoint is the base URL of an OTLP/HTTP receiver, or "" for no tracing.
	TraceEndpoint string
	// TraceRatio is the share of requests that are traced.
	TraceRatio float64
}

// Settings reads the common settings.
func (e *Env) Settings() Settings {
	return Settings{
		RequestTimeout:   Read(e, "REQUEST_TIMEOUT", "10s", "a positive duration, such as 10s", parseDuration),
		ConnectionMaxAge: Read(e, "CONNECTION_MAX_AGE", "30s", "a positive duration, such as 30s", parseDuration),
		PeerConnections:  e.Count("PEER_CONNECTIONS", "512", 1),
		StoreConnections: e.Count("STORE_CONNECTIONS", "64", 1),
		MaxRequests:      e.Count("MAX_REQUESTS", "16384", 1),
		TraceEndpoint:    Read(e, "OTEL_EXPORTER_OTLP_ENDPOINT", "", "an http:// or https:// URL", parseEndpoint),
		TraceRatio:       Read(e, "OTEL_TRACES_SAMPLER_ARG", "0.1", "a number from 0 to 1", parseRatio),
	}
}

func parseDuration(text string) (time.Duration, bool) {
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration > 0
}

func parseRatio(text string) (float64, bool) {
	ratio, err := strconv.ParseFloat(text, 64)
	return ratio, err == nil && ratio >= 0 && ratio <= 1
}

func parseEndpoint(text string) (string, bool) {
	if text == "" {
		return "", true
	}
	u, err := url.Parse(text)
	return strings.TrimSuffix(text, "/"), err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
