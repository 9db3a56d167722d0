package traces

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const epoch = 1_800_000_000 * time.Second

func at(ms float64) time.Duration { return epoch + time.Duration(ms*1e6) }

func sampleRequest(start, end float64) Span {
	return Span{ID: "root", Service: FrontEnd, Name: "/wrk2-api/post/compose", Kind: Server, Start: at(start), End: at(end)}
}

func client(id, parent, service, peer string, start, end float64) Span {
	return Span{ID: id, Parent: parent, Service: service, Name: id + "_client", Kind: Client, Peer: peer, Start: at(start), End: at(end)}
}

func server(id, parent, service string, start, end float64) Span {
	return Span{ID: id, Parent: parent, Service: service, Name: id + "_server", Kind: Server, Start: at(start), End: at(end)}
}

func store(id, parent, service, peer string, start, end float64) Span {
	s := client(id, parent, service, peer, start, end)
	s.Store = true
	return s
}

func failed(s Span) Span {
	s.Failed = true
	return s
}

// describe gives each service's own time in ms, with its queue after a slash.
func describe(path Path) string {
	parts := map[string]string{}
	for _, part := range path.Parts {
		parts[part.Service] = fmt.Sprintf("%s=%g", part.Service, float64(part.Own)/1e6)
		if part.Queued > 0 {
			parts[part.Service] += fmt.Sprintf("/%g", float64(part.Queued)/1e6)
		}
	}
	return strings.Join(slices.Sorted(maps.Values(parts)), " ")
}

// oneCall is a call of 60 ms to a service that works for 10, 6 of them in its store, from a time by its own clock.
func oneCall(begins float64) []Span {
	return []Span{
		sampleRequest(0, 62), client("c", "root", FrontEnd, "a", 1, 61),
		server("s", "c", "a", begins, begins+10), store("d", "s", "a", "db", begins+2, begins+8),
	}
}

func TestCriticalPath(t *testing.T) {
	for name, c := range map[string]struct {
		spans []Span
		want  string
	}{
		"a throttled callee starts late":       {oneCall(50), "a=53/49 db=6 nginx-thrift=3"},
		"a throttled caller reads late":        {oneCall(2), "a=5/1 db=6 nginx-thrift=51"},
		"a clock slightly ahead":               {oneCall(53), "a=54/50 db=6 nginx-thrift=2"},
		"a clock slightly behind":              {oneCall(0), "a=4 db=6 nginx-thrift=52"},
		"a clock far ahead":                    {oneCall(5000), "a=54/50 db=6 nginx-thrift=2"},
		"a clock far behind":                   {oneCall(-5000), "a=54/50 db=6 nginx-thrift=2"},
		"every span sent twice":                {slices.Concat(oneCall(50), oneCall(50)), "a=53/49 db=6 nginx-thrift=3"},
		"a request that called nothing":        {[]Span{sampleRequest(0, 3)}, "nginx-thrift=3"},
		"a call that never reached its callee": {[]Span{sampleRequest(0, 9), failed(client("c", "root", FrontEnd, "a", 1, 8))}, "a=7/7 nginx-thrift=2"},
		"only the slower of two parallel calls": {[]Span{
			sampleRequest(0, 20), store("x", "root", FrontEnd, "quick", 1, 5), store("y", "root", FrontEnd, "slow", 2, 15), store("z", "root", FrontEnd, "after", 16, 19),
		}, "after=3 nginx-thrift=4 slow=13"},
		"background work that outlives the request": {[]Span{
			sampleRequest(0, 10), store("x", "root", FrontEnd, "db", 1, 9), store("y", "root", FrontEnd, "cache", 2, 500), store("z", "root", FrontEnd, "cache", 20, 30),
		}, "db=8 nginx-thrift=2"},
		"a callee paused after its reply": {[]Span{
			sampleRequest(0, 12), client("c", "root", FrontEnd, "a", 1, 11), server("s", "c", "a", 3, 90), store("d", "s", "a", "db", 4, 10),
		}, "a=4/2 db=6 nginx-thrift=2"},
		"a callee that outlasts its caller's patience": {[]Span{
			sampleRequest(0, 102), failed(client("c", "root", FrontEnd, "a", 1, 101)), server("s", "c", "a", 81, 131), store("d", "s", "a", "db", 82, 130),
		}, "a=81/80 db=19 nginx-thrift=2"},
		"a callee that starts after its caller gave up": {[]Span{
			sampleRequest(0, 102), failed(client("c", "root", FrontEnd, "a", 1, 101)), server("s", "c", "a", 190, 196), store("d", "s", "a", "db", 191, 195),
		}, "a=100/100 nginx-thrift=2"},
		"a callee that starts in time for its caller, but not for the request": {[]Span{
			sampleRequest(0, 102), failed(client("c", "root", FrontEnd, "a", 1, 101)), server("s", "c", "a", 21, 160), store("d", "s", "a", "db", 22, 24),
			client("c2", "s", "a", "b", 25, 159), server("s2", "c2", "b", 150, 158),
		}, "a=22/20 b=76/76 db=2 nginx-thrift=2"},
		"a callee still at its own work when the request ends": {[]Span{
			sampleRequest(0, 102), failed(client("c", "root", FrontEnd, "a", 1, 101)), server("s", "c", "a", 2, 160),
			store("d", "s", "a", "db", 120, 130), server("s2", "s", "b", 150, 158),
		}, "a=100/1 nginx-thrift=2"},
		"two clocks, each wrong": {[]Span{
			sampleRequest(0, 12), client("c", "root", FrontEnd, "a", 1, 11), server("s", "c", "a", 902, 911),
			client("c2", "s", "a", "b", 903, 910), server("s2", "c2", "b", -400, -395),
		}, "a=3/1 b=7/2 nginx-thrift=2"},
	} {
		t.Run(name, func(t *testing.T) {
			for range 10 {
				rand.Shuffle(len(c.spans), reflect.Swapper(c.spans))
				path, err := CriticalPath(FrontEnd, c.spans)
				if got := describe(path); err != nil || got != c.want || path.Request != "compose-post" {
					t.Fatalf("got %s: %s (%v), want %s", path.Request, got, err, c.want)
				}
			}
		})
	}
}

// Whether the callee starts just before the timeout, long after it, or has yet to report, the request waited for it.
func TestATimeoutIsTheCalleesHoweverLateItStarts(t *testing.T) {
	waiting := []Span{
		sampleRequest(0, 100), failed(client("c", "root", FrontEnd, "a", 0, 100)), failed(server("s", "c", "a", 0, 100)), failed(client("c2", "s", "a", "b", 0, 100)),
	}
	cases := map[string][]Span{"never": waiting}
	for _, begins := range []float64{50, 99, 100, 101, 500} {
		cases[fmt.Sprint(begins, " ms")] = append(slices.Clone(waiting), server("s2", "c2", "b", begins, begins+70))
	}
	for name, spans := range cases {
		if path, err := CriticalPath(FrontEnd, spans); err != nil || len(path.Parts) != 1 || path.Parts[0].Service != "b" {
			t.Errorf("%s: got %s (%v)", name, describe(path), err)
		}
	}
}

func TestPartialTraces(t *testing.T) {
	whole := oneCall(50)
	for name, spans := range map[string][]Span{
		"no spans":                  nil,
		"no root":                   whole[1:],
		"only a service's spans":    whole[2:],
		"a callee not yet flushed":  whole[:2],
		"a lost span in the middle": {whole[0], whole[1], whole[3]},
		"two roots":                 {whole[0], server("other", "", FrontEnd, 0, 1)},
		"a cycle":                   {whole[0], server("x", "y", "a", 1, 2), server("y", "x", "a", 1, 2)},
		"its own parent":            {whole[0], server("x", "x", "a", 1, 2)},
		"a root within a cycle":     {server("x", "y", FrontEnd, 1, 2), server("y", "x", FrontEnd, 1, 2)},
		"one id for two spans":      {whole[0], sampleRequest(0, 5)},
		"an end before the start":   {sampleRequest(5, 1)},
		"no start":                  {{ID: "root", Service: FrontEnd, End: at(1)}},
	} {
		if path, err := CriticalPath(FrontEnd, spans); err == nil {
			t.Errorf("%s: analysed as %s", name, describe(path))
		}
	}
}

func TestUpstreamSpans(t *testing.T) {
	plain := func(id, parent, service, name string, start, end float64) Span {
		return Span{ID: id, Parent: parent, Service: service, Name: name, Start: at(start), End: at(end)}
	}
	spans := []Span{
		plain("1", "", UpstreamFrontEnd, "/wrk2-api/user-timeline/read", 0, 50),
		plain("2", "1", UpstreamFrontEnd, "/wrk2-api/user-timeline/read", 0, 50.001),
		plain("3", "2", UpstreamFrontEnd, "ReadUserTimeline", 1, 49),
		plain("4", "3", "user-timeline-service", "read_user_timeline_server", 2, 48),
		plain("5", "4", "user-timeline-service", "read_user_timeline_redis_find_client", 3, 5),
		plain("6", "4", "post-storage-service", "post_storage_read_posts_server", 35, 47),
		plain("7", "6", "post-storage-service", "post_storage_mmc_mget_client", 36, 37),
		plain("8", "6", "post-storage-service", "mongo_find_client", 38, 46),
	}
	path, err := CriticalPath(FrontEnd, spans)
	want := "nginx-thrift=3 post-storage-memcached=1 post-storage-mongodb=8 post-storage-service=33/30 user-timeline-redis=2 user-timeline-service=3/1"
	if got := describe(path); err != nil || got != want || path.Request != "read-user-timeline" {
		t.Errorf("got %s: %s (%v), want %s", path.Request, got, err, want)
	}
	for _, lostFrom := range []int{3, 5} {
		if path, err := CriticalPath(FrontEnd, spans[:lostFrom]); err == nil {
			t.Errorf("without the packet of %s: analysed as %s", spans[lostFrom].Service, describe(path))
		}
	}
	if got := plain("", "", "user-mention-service", "compose_user_mentions_memcached_get_client", 0, 1).normalised(); got.Peer != "user-memcached" {
		t.Errorf("user-mention-service's cache is %q", got.Peer)
	}
}

func TestOwnTimesSumToTheRequestWhateverTheSpans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		spans := []Span{sampleRequest(0, 100)}
		for i := range random.IntN(12) {
			parent, start := spans[random.IntN(len(spans))], random.Float64()*160-30
			span := server(fmt.Sprint(i), parent.ID, []string{parent.Service, "a", "b"}[random.IntN(3)], start, start+random.Float64()*70)
			span.Failed = random.IntN(5) == 0
			spans = append(spans, span)
		}
		path, err := CriticalPath(FrontEnd, spans)
		var sum time.Duration
		for _, part := range path.Parts {
			sum += part.Own
		}
		if err != nil || sum != 100*time.Millisecond {
			t.Fatalf("%v sum to %v (%v): %+v", describe(path), sum, err, spans)
		}
	}
}
