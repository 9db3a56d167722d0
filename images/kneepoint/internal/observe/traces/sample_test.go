package traces

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kneepoint/tests/harness/jaegertest"
)

var began = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func minuteOf(run string, count int) Query {
	return Query{Service: FrontEnd, Run: run, From: began, To: began.Add(time.Minute), Count: count}
}

type stored struct {
	start     time.Time
	resources []jaegertest.Object
}

// load spreads requests over the minute. The function gives each one's run, or "" to leave it out.
func load(count int, runOf func(i int) string) []stored {
	var all []stored
	for i := range count {
		if run := runOf(i); run != "" {
			start := began.Add(time.Minute*time.Duration(i)/time.Duration(count) + time.Millisecond)
			id := fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
			all = append(all, stored{start, jaegertest.Mixed(i).Trace(id, run, start)})
		}
	}
	return all
}

func ours(int) string { return "r1" }

// searchIn answers as Jaeger does: the latest matches, or a 404.
func searchIn(all []stored) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from, _ := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_min"))
		to, _ := time.Parse(time.RFC3339Nano, r.FormValue("query.start_time_max"))
		left, _ := strconv.Atoi(r.FormValue("query.num_traces"))
		var found []jaegertest.Object
		for _, t := range slices.Backward(all) {
			if left > 0 && !t.start.Before(from) && !t.start.After(to) {
				found, left = append(found, t.resources...), left-1
			}
		}
		if found == nil {
			http.Error(w, `{"error":{"httpCode":404,"message":"No traces found"}}`, http.StatusNotFound)
			return
		}
		_, _ = w.Write(jaegertest.Reply(found))
	}
}

func sampleFrom(t *testing.T, handler http.HandlerFunc, q Query) Sample {
	server := httptest.NewServer(handler)
	defer server.Close()
	return Jaeger{URL: server.URL}.Sample(t.Context(), q)
}

func requireNote(t *testing.T, sample Sample, words string) {
	t.Helper()
	if notes := strings.Join(sample.Summary.NotMeasured, " "); !strings.Contains(notes, words) || (words == "") != (notes == "") {
		t.Errorf("the notes are %q, want %q", notes, words)
	}
}

func readExport(t *testing.T, file []byte) []trace {
	t.Helper()
	exported, err := decode(bytes.NewReader(fmt.Appendf(nil, `{"result":%s}`, file)))
	if err != nil {
		t.Fatal(err)
	}
	return exported
}

func TestExportFitsAndCoversTheWindow(t *testing.T) {
	const limit = 16 << 10
	sample := sampleFrom(t, searchIn(load(400, ours)), minuteOf("r1", 110))
	if sample.Summary.Traces != 110 {
		t.Errorf("%d traces were analysed", sample.Summary.Traces)
	}
	requireNote(t, sample, "")
	file, err := sample.Export(limit)
	if size := gzippedSize(file); err != nil || size > limit || size < limit/2 {
		t.Fatalf("the export has %d bytes gzipped (%v)", size, err)
	}
	tenths := map[time.Duration]bool{}
	for _, exported := range readExport(t, file) {
		path, err := CriticalPath(FrontEnd, exported.spans())
		if err != nil {
			t.Fatal(err)
		}
		tenths[path.Start.Sub(began)/(6*time.Second)] = true
	}
	if len(tenths) != 10 {
		t.Errorf("the export covers only these tenths of the window: %v", tenths)
	}
	if file, err := sample.Export(100); file != nil || err != nil {
		t.Errorf("%d bytes were exported into 100 (%v)", len(file), err)
	}
}

func TestOtherRunsAreLeftOutAndMadeUpFor(t *testing.T) {
	all := load(400, func(i int) string { return []string{"r1", "other"}[i%2] })
	sample := sampleFrom(t, searchIn(all), minuteOf("r1", 80))
	file, _ := sample.Export(1 << 20)
	if sample.Summary.Traces != 80 || bytes.Contains(file, []byte("other")) {
		t.Errorf("%d traces were analysed; the other run's are exported: %v", sample.Summary.Traces, bytes.Contains(file, []byte("other")))
	}
	requireNote(t, sampleFrom(t, searchIn(all), minuteOf("r3", 20)), "all of other runs")
}

func TestOverwrittenTracesAreNotedAndMadeUpFor(t *testing.T) {
	all := load(400, ours)
	sample := sampleFrom(t, searchIn(all[300:]), minuteOf("r1", 60))
	if sample.Summary.Traces != 60 {
		t.Errorf("%d traces were analysed", sample.Summary.Traces)
	}
	requireNote(t, sample, "the first 75% of the window")
}

func TestPartialTracesAreCounted(t *testing.T) {
	all := load(30, ours)
	for i := range all[:7] {
		all[i].resources = all[i].resources[1:]
	}
	if got := sampleFrom(t, searchIn(all), minuteOf("r1", 300)).Summary; got.Traces != 23 || got.Partial != 7 {
		t.Errorf("%d were whole and %d partial", got.Traces, got.Partial)
	}
	requireNote(t, sampleFrom(t, searchIn(all[:7]), minuteOf("r1", 300)), "all 7 that were found lack spans")
}

func TestATraceCountsOnceAndOnlyInItsWindow(t *testing.T) {
	reply := jaegertest.Reply(slices.Concat(
		jaegertest.Compose.Trace("0a", "r1", began.Add(time.Second)), jaegertest.ReadHome.Trace("0b", "r1", began.Add(-time.Millisecond))))
	got := sampleFrom(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }, minuteOf("r1", 300)).Summary
	if got.Traces != 1 || got.Requests[0].Name != "compose-post" {
		t.Errorf("got %+v", got)
	}
}

func TestTroubleBecomesASentence(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for _, c := range []struct {
		handler http.HandlerFunc
		words   string
	}{
		{searchIn(nil), "Jaeger has none for the window"},
		{http.NotFound, "404 Not Found, and may not be Jaeger's query API"},
		{answer(500, `{"error":{"httpCode":500,"message":"search depth must be greater than 0"}}`), "search depth"},
		{answer(200, "<!doctype html>"), "answers with a web page"},
		{answer(200, `{"data":[]}`), "not a list of traces"},
		{answer(200, ""), "not a list of traces"},
		{answer(200, `{"result":{"resourceSpans":[{"resou`), "unexpected EOF"},
	} {
		sample := sampleFrom(t, c.handler, minuteOf("r1", 20))
		requireNote(t, sample, c.words)
		if file, _ := sample.Export(1 << 20); file != nil || sample.Summary.Traces != 0 {
			t.Errorf("%s: there are traces", c.words)
		}
	}
	requireNote(t, sampleFrom(t, searchIn(nil), Query{Count: 300}), "no window")
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		_, err := io.WriteString(w, `{"result":{}}`)
		for more := strings.Repeat(" ", 1<<20) + `{"result":{}}`; err == nil; {
			_, err = io.WriteString(w, more)
		}
	}
	requireNote(t, sampleFrom(t, endless, minuteOf("r1", 1)), "over the limit of 128 MiB")
}

func TestAFailedSliceLeavesTheRest(t *testing.T) {
	search := searchIn(load(40, ours))
	sample := sampleFrom(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("query.start_time_min") == began.Format(time.RFC3339Nano) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		search(w, r)
	}, minuteOf("r1", 300))
	if sample.Summary.Traces != 38 {
		t.Errorf("%d traces were analysed", sample.Summary.Traces)
	}
	requireNote(t, sample, "1 of the window's 20 slices")
}

func TestASilentJaegerIsGivenUpOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer server.Close()
	requireNote(t, Jaeger{URL: server.URL}.Sample(ctx, minuteOf("r1", 300)), "jaeger-url: context canceled")
}
