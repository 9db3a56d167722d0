// Package jaegertest makes traces in the shape of the built-in application's, for tests and the benchmark.
package jaegertest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// Work is the own time of every service call and store call, so that a request's path is known.
const Work = time.Millisecond

// Request is a tree of calls, which are made one after another.
type Request struct {
	service, name string
	calls         []Request
}

func call(service, name string, calls ...Request) Request { return Request{service, name, calls} }

var readPosts = call("post-storage-service", "read_posts",
	call("post-storage-memcached", "memcached_get"), call("post-storage-mongodb", "mongo_find"), call("post-storage-memcached", "memcached_set"))

// The workload's requests, with cold caches: 9, 10 and 31 spans.
var (
	ReadHome = call("nginx-thrift", "/wrk2-api/home-timeline/read",
		call("home-timeline-service", "read_home_timeline", call("home-timeline-redis", "redis_find"), readPosts))
	ReadUser = call("nginx-thrift", "/wrk2-api/user-timeline/read",
		call("user-timeline-service", "read_user_timeline",
			call("user-timeline-redis", "redis_find"), call("user-timeline-mongodb", "mongo_find"), readPosts))
	Compose = call("nginx-thrift", "/wrk2-api/post/compose", call("compose-post-service", "compose_post",
		call("text-service", "compose_text",
			call("url-shorten-service", "compose_urls", call("url-shorten-mongodb", "mongo_insert")),
			call("user-mention-service", "compose_user_mentions", call("user-memcached", "memcached_get"), call("user-mongodb", "mongo_find"))),
		call("user-service", "compose_creator"), call("media-service", "compose_media"), call("unique-id-service", "compose_unique_id"),
		call("post-storage-service", "store_post", call("post-storage-mongodb", "mongo_insert")),
		call("user-timeline-service", "write_user_timeline", call("user-timeline-mongodb", "mongo_update"), call("user-timeline-redis", "redis_update")),
		call("home-timeline-service", "write_home_timeline",
			call("social-graph-service", "get_followers", call("social-graph-redis", "redis_find")), call("home-timeline-redis", "redis_update"))))
)

// Mixed returns the i-th request of the mixed workload: of each ten, six read home timelines and one composes.
func Mixed(i int) Request {
	return []Request{ReadHome, ReadUser, ReadHome, ReadHome, Compose, ReadHome, ReadUser, ReadHome, ReadUser, ReadHome}[i%10]
}

// Object is a JSON object.
type Object = map[string]any

// Trace returns a request's OTLP resourceSpans, one for each service call. The id is 32 hex digits.
func (r Request) Trace(id, run string, start time.Time) []Object {
	t := &builder{id: id, run: run, now: start}
	t.serve(r, r.name, "")
	return t.resources
}

type builder struct {
	id, run   string
	now       time.Time
	resources []Object
}

func (t *builder) serve(r Request, name, parent string) {
	server := t.begin(name, parent, 2)
	spans := []Object{server}
	t.now = t.now.Add(Work)
	for _, callee := range r.calls {
		client := t.begin(callee.name+"_client", server["spanId"].(string), 3)
		if strings.HasSuffix(callee.service, "-service") {
			client["attributes"] = attributes("rpc.system", "thrift", "peer.service", callee.service)
			t.serve(callee, callee.name+"_server", client["spanId"].(string))
		} else {
			client["attributes"] = attributes("db.system", callee.service[strings.LastIndex(callee.service, "-")+1:], "peer.service", callee.service)
			t.now = t.now.Add(Work)
		}
		client["endTimeUnixNano"] = t.stamp()
		spans = append(spans, client)
	}
	server["endTimeUnixNano"] = t.stamp()
	if parent == "" {
		server["attributes"] = append(attributes("http.request.method", "GET", "http.route", name),
			Object{"key": "http.response.status_code", "value": Object{"intValue": "200"}})
	}
	t.resources = append(t.resources, Object{
		"resource": Object{"attributes": attributes(
			"host.name", r.service+"-5d8f7c9b6d-x2x4q", "kneepoint.run", t.run, "service.name", r.service, "service.version", "0.1.0")},
		"scopeSpans": []Object{{"scope": Object{"name": "socialnetwork"}, "spans": spans}},
		"schemaUrl":  "https://opentelemetry.io/schemas/1.37.0",
	})
}

func (t *builder) begin(name, parent string, kind int) Object {
	return Object{
		"traceId": t.id, "spanId": fmt.Sprintf("%016x", rand.Uint64()), "parentSpanId": parent, "flags": 257,
		"name": name, "kind": kind, "startTimeUnixNano": t.stamp(), "status": Object{},
	}
}

func (t *builder) stamp() string { return strconv.FormatInt(t.now.UnixNano(), 10) }

func attributes(pairs ...string) []Object {
	var list []Object
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, Object{"key": pairs[i], "value": Object{"stringValue": pairs[i+1]}})
	}
	return list
}

// Document is what an OTLP receiver takes.
func Document(resources []Object) []byte {
	encoded, _ := json.Marshal(Object{"resourceSpans": resources}) // It holds only strings and integers.
	return encoded
}

// Reply is what a search returns.
func Reply(resources []Object) []byte { return fmt.Appendf(nil, `{"result":%s}`, Document(resources)) }
