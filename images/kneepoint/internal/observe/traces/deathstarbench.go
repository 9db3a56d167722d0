package traces

import (
	"cmp"
	"strings"
)

// DeathStarBench's spans predate OpenTelemetry's conventions, and this file reads them as if they followed those.
// They come over UDP, so a busy node may lose some, and their traces then count as partial.

// FrontEnd is the workload of socialNetwork that receives every request.
const FrontEnd = "nginx-thrift"

// UpstreamFrontEnd is what DeathStarBench's tracer calls it.
const UpstreamFrontEnd = "nginx-web-server"

var upstreamStores = []struct{ word, suffix string }{
	{"mongo", "-mongodb"}, {"redis", "-redis"}, {"mmc", "-memcached"}, {"memcached", "-memcached"},
}

// normalised gives DeathStarBench's spans, which have only names, the kind and peer that the built-in ones state.
func (s Span) normalised() Span {
	if s.Service == UpstreamFrontEnd {
		s.Service = FrontEnd
	}
	// The misspelling and the odd one out are upstream's.
	named := strings.HasSuffix(s.Name, "_client") || strings.HasSuffix(s.Name, "_cilent") || s.Name == "ReadUserTimeline"
	if s.Kind != NoKind || !named {
		return s
	}
	s.Kind = Client
	for _, store := range upstreamStores {
		if strings.Contains(s.Name, store.word) {
			// user-mention-service reads user-service's stores.
			owner := strings.TrimSuffix(strings.TrimSuffix(s.Service, "-service"), "-mention")
			s.Store, s.Peer = true, owner+store.suffix
		}
	}
	return s
}

// callsOut reports whether a whole trace has another service's span under this one.
func (s Span) callsOut() bool {
	if s.Kind == NoKind {
		// Upstream's timeline reads always call post-storage-service, and open no client span for it.
		return s.Name == "read_home_timeline_server" || s.Name == "read_user_timeline_server"
	}
	return s.Kind == Client && !s.Store
}

// requestName turns the route /wrk2-api/post/compose into compose-post.
func requestName(route string) string {
	path, isWorkload := strings.CutPrefix(route, "/wrk2-api/")
	if object, verb, found := strings.Cut(path, "/"); isWorkload && found {
		return verb + "-" + object
	}
	return cmp.Or(route, "unnamed")
}
