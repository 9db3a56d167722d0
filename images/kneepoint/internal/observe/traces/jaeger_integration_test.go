//go:build integration

package traces

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"kneepoint/images/socialnetwork/apptest"
)

type realJaeger struct {
	Jaeger
	otlpURL, udpAddress string
}

// startJaeger runs the jaeger program on loopback, with the receivers and storage that are installed.
func startJaeger(t *testing.T) realJaeger {
	t.Helper()
	loopback := func() string { return "127.0.0.1:" + apptest.FreePort(t) }
	query, otlp, udp := loopback(), loopback(), loopback()
	config := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, `
receivers:
  otlp: {protocols: {http: {endpoint: %q}}}
  jaeger: {protocols: {thrift_compact: {endpoint: %q}}}
exporters:
  jaeger_storage_exporter: {trace_storage: memory}
extensions:
  jaeger_storage: {backends: {memory: {memory: {max_traces: 20000}}}}
  jaeger_query: {storage: {traces: memory}, http: {endpoint: %q}, grpc: {endpoint: %q}}
service:
  extensions: [jaeger_storage, jaeger_query]
  telemetry: {metrics: {level: none}, logs: {level: error}}
  pipelines:
    traces: {receivers: [otlp, jaeger], exporters: [jaeger_storage_exporter]}
`, otlp, udp, query, loopback()), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("jaeger", "--config", config)
	cmd.Env, cmd.Stderr = append(os.Environ(), "OTEL_TRACES_SAMPLER=always_off"), t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatalf("this test needs jaeger on PATH: %v", err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	j := realJaeger{Jaeger{URL: "http://" + query}, "http://" + otlp, udp}
	apptest.Eventually(t, "Jaeger", func() error {
		_, err := post(j.otlpURL+"/v1/traces", "application/json", []byte("{}"))
		return err
	})
	return j
}

func post(address, contentType string, body []byte) ([]byte, error) {
	response, err := http.Post(address, contentType, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return reply, err
}

func (j realJaeger) await(t *testing.T, q Query, whole, partial int) (sample Sample) {
	t.Helper()
	apptest.Eventually(t, "the traces", func() error {
		if sample = j.Sample(t.Context(), q); sample.Summary.Traces != whole || sample.Summary.Partial != partial {
			return fmt.Errorf("got %+v", sample.Summary)
		}
		return nil
	})
	return sample
}

// requireReloadable gives an export to the endpoint that the UI opens files with, and to an empty Jaeger.
func requireReloadable(t *testing.T, q Query, sample Sample) {
	t.Helper()
	file, err := sample.Export(128 << 10)
	if err != nil {
		t.Fatal(err)
	}
	empty := startJaeger(t)
	var opened struct {
		Data []struct{ Spans []struct{ SpanID string } }
	}
	reply, err := post(empty.URL+"/api/transform", "application/json", file)
	if err == nil {
		err = json.Unmarshal(reply, &opened)
	}
	spans := 0
	for _, trace := range opened.Data {
		spans += len(trace.Spans)
	}
	if want := bytes.Count(file, []byte(`"spanId"`)); err != nil || len(opened.Data) != sample.Summary.Traces+sample.Summary.Partial || spans != want {
		t.Errorf("the UI would show %d traces with %d of %d spans (%v)", len(opened.Data), spans, want, err)
	}

	if _, err := post(empty.otlpURL+"/v1/traces", "application/json", file); err != nil {
		t.Fatal(err)
	}
	if again := empty.await(t, q, sample.Summary.Traces, sample.Summary.Partial); !reflect.DeepEqual(again.Summary, sample.Summary) {
		t.Errorf("loaded again, the traces give %+v, not %+v", again.Summary, sample.Summary)
	}
}

func TestTheBuiltinApplicationThroughJaeger(t *testing.T) {
	j := startJaeger(t)
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "kneepoint.run=r1")
	const delay = 40 * time.Millisecond
	stores := apptest.StoreEnv(apptest.Mongod(t).Address, apptest.Redis(t).Address, apptest.Memcached(t).Address)
	stores["HOME_TIMELINE_REDIS_URL"] = "redis://" + slowProxy(t, strings.TrimPrefix(stores["HOME_TIMELINE_REDIS_URL"], "redis://"), delay)
	app := apptest.Launch(t, stores, map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": j.otlpURL, "OTEL_TRACES_SAMPLER_ARG": "1"})
	app.WaitReady()

	q := Query{Service: FrontEnd, Run: "r1", From: time.Now(), Count: 300}
	form := url.Values{
		"username": {"username_1"}, "user_id": {"1"}, "text": {"@username_2 http://example"}, "media_ids": {"[]"}, "media_types": {"[]"}, "post_type": {"0"},
	}
	for range 5 {
		if _, err := post(app.URL+"/wrk2-api/post/compose", "application/x-www-form-urlencoded", []byte(form.Encode())); err != nil {
			t.Fatal(err)
		}
		for _, timeline := range []string{"home", "user"} {
			response, err := http.Get(app.URL + "/wrk2-api/" + timeline + "-timeline/read?user_id=1&start=0&stop=10")
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
		}
	}
	q.To = time.Now()

	sample := j.await(t, q, 15, 0)
	var names []string
	for _, request := range sample.Summary.Requests {
		names = append(names, request.Name)
		own := map[string]float64{}
		for _, part := range request.Path {
			own[part.Service] = part.MeanMS
		}
		if request.Name == "read-home-timeline" && own["home-timeline-redis"] < delay.Seconds()*1000 {
			t.Errorf("the slow store's time went elsewhere: %+v", request)
		}
	}
	if !slices.Equal(names, []string{"compose-post", "read-home-timeline", "read-user-timeline"}) {
		t.Errorf("the request types are %v", names)
	}
	if got := sample.Summary.Calls["post-storage-service"]; !slices.Contains(got, "post-storage-mongodb") {
		t.Errorf("post-storage-service calls %v", got)
	}
	requireReloadable(t, q, sample)

	q.Run = "r2"
	requireNote(t, j.Sample(t.Context(), q), "all of other runs")
	requireNote(t, j.Sample(t.Context(), minuteOf("r1", 300)), "Jaeger has none")
	requireNote(t, Jaeger{URL: j.otlpURL}.Sample(t.Context(), q), "may not be Jaeger's query API")
}

// slowProxy holds back everything that is sent to a server.
func slowProxy(t *testing.T, target string, delay time.Duration) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer func() { _ = server.Close() }()
		go func() { _, _ = io.Copy(client, server) }()
		for buffer := make([]byte, 64<<10); err == nil; {
			var n int
			if n, err = client.Read(buffer); err == nil {
				time.Sleep(delay)
				_, err = server.Write(buffer[:n])
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

func TestUpstreamSpansOverUDP(t *testing.T) {
	j := startJaeger(t)
	agent, err := net.Dial("udp", j.udpAddress)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = agent.Close() }()
	// Trace 2 loses a packet, and trace 3 is another run's. post-storage-service's clock is 3 s ahead.
	for trace, pods := range map[int64]string{1: "-ours", 2: "-ours", 3: "-theirs"} {
		for service, spans := range map[string][]udpSpan{
			UpstreamFrontEnd:        {{1, 0, "/wrk2-api/home-timeline/read", 0, 30}, {2, 1, "read_home_timeline_client", 1, 28}},
			"home-timeline-service": {{3, 2, "read_home_timeline_server", 2, 27}, {4, 3, "read_home_timeline_redis_find_client", 3, 2}},
			"post-storage-service":  {{5, 3, "post_storage_read_posts_server", 3006, 22}, {6, 5, "mongo_find_client", 3007, 20}},
		} {
			if trace == 2 && service == "post-storage-service" {
				continue
			}
			if _, err := agent.Write(emitBatch(t, trace, service, service+pods, spans)); err != nil {
				t.Fatal(err)
			}
		}
	}
	q := minuteOf("r1", 300)
	q.Service, q.Pods = UpstreamFrontEnd, []string{UpstreamFrontEnd + "-ours"}
	sample := j.await(t, q, 1, 1)
	request := sample.Summary.Requests[0]
	if top := request.Path[0]; request.Name != "read-home-timeline" || top.Service != "post-storage-mongodb" || math.Abs(top.MeanMS-20) > 0.01 {
		t.Errorf("got %+v", request)
	}
	requireReloadable(t, q, sample)
}

type udpSpan struct {
	id, parent          int64
	name                string
	startMS, durationMS int64
}

// emitBatch is the packet of Jaeger's old clients: Agent.emitBatch in compact Thrift.
func emitBatch(t *testing.T, trace int64, service, hostname string, spans []udpSpan) []byte {
	var list []fields
	for _, s := range spans {
		start := began.Add(time.Second).UnixMicro() + 1000*s.startMS
		list = append(list, fields{1: trace, 2: int64(0), 3: s.id, 4: s.parent, 5: s.name, 7: int32(1), 8: start, 9: 1000 * s.durationMS})
	}
	process := fields{1: service, 2: []fields{{1: "hostname", 2: int32(0), 3: hostname}}}
	packet := thrift.NewTMemoryBuffer()
	out := thrift.NewTCompactProtocolConf(packet, nil)
	_ = out.WriteMessageBegin(t.Context(), "emitBatch", thrift.ONEWAY, 1)
	fields{1: fields{1: process, 2: list}}.write(t, out)
	return packet.Bytes()
}

// fields is a Thrift struct, by field id.
type fields map[int16]any

// write ignores errors, as it writes to memory.
func (f fields) write(t *testing.T, out thrift.TProtocol) {
	ctx := t.Context()
	_ = out.WriteStructBegin(ctx, "")
	for id, value := range f {
		begin := func(kind thrift.TType) error { return out.WriteFieldBegin(ctx, "", kind, id) }
		switch value := value.(type) {
		case string:
			_, _ = begin(thrift.STRING), out.WriteString(ctx, value)
		case int32:
			_, _ = begin(thrift.I32), out.WriteI32(ctx, value)
		case int64:
			_, _ = begin(thrift.I64), out.WriteI64(ctx, value)
		case fields:
			_ = begin(thrift.STRUCT)
			value.write(t, out)
		case []fields:
			_, _ = begin(thrift.LIST), out.WriteListBegin(ctx, thrift.STRUCT, len(value))
			for _, element := range value {
				element.write(t, out)
			}
		}
	}
	_, _ = out.WriteFieldStop(ctx), out.WriteStructEnd(ctx)
}
