package load

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func partOf(t *testing.T, book *ledger, records ...string) (part record.Part) {
	t.Helper()
	for _, record := range records {
		if err := book.enter([]byte(record)); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.fill(&part); err != nil || !book.complete() {
		t.Fatal("the ledger is not complete", err)
	}
	return part
}

func TestLedgerAccountsForEveryRequest(t *testing.T) {
	// A request is due every 100 ms, and the SLA is 200 ms.
	book := newLedger(k6Schedule{rate: 10, durationMS: 1200, vus: 1, mostInFlight: 100}, spec.SLA{LatencyMS: 200, Percentile: 99})
	part := partOf(t, book,
		`{"start":1000,"now":500,"sent":[[0,0],[1,100],[2,200],[3,450],[4,450]],"replies":[[0,5000],[1,250000],[2,1000]],"wrong":{"2":"status 500"}}`,
		// 3 is late only from when it was due; 7 hangs; 10 is young; 11 is never sent, and young.
		`{"start":1000,"now":1200,"last":true,"sent":[[5,500],[6,600],[7,700],[8,800],[9,900],[10,1000]],"wrong":{"4":"status 302","8":"wrong body"},`+
			`"replies":[[3,100000],[4,1000],[8,1000],[9,1000]],"errors":[{"id":5,"error":"connection refused"},{"id":6,"error":"request timeout"}]}`)
	part.Unserved = 0
	if want := (record.Counts{Due: 10, Late: 2, Failed: 4, Unanswered: 2}); part.Counts != want || part.Replies != 7 {
		t.Errorf("got %+v and %d replies, want %+v and 7", part.Counts, part.Replies, want)
	}
	if want := (record.Pacing{HeldBack: 1, Delayed: 1, Burst: 1, Unsent: 1}); part.Pacing != want {
		t.Errorf("got %+v, want %+v", part.Pacing, want)
	}
	if want := map[string]int64{"status 500": 1, "status 302": 1, record.WrongBody: 1, record.ConnectionError: 1}; !maps.Equal(part.Errors, want) {
		t.Errorf("got %v, want %v", part.Errors, want)
	}
}

func TestThePodsOwnFaultsAreNotTheApplications(t *testing.T) {
	for message, want := range map[string][]record.Resource{"socket: too many open files": {record.OpenFiles}, "lookup a: i/o timeout": nil} {
		book := newLedger(k6Schedule{rate: 1000, durationMS: 1, vus: 1, mostInFlight: 1}, spec.SLA{LatencyMS: 200, Percentile: 99})
		part := partOf(t, book, `{"start":1000,"now":1,"last":true,"sent":[[0,0]],"errors":[{"id":0,"error":"`+message+`"}]}`)
		if len(part.Problems) != 1 || !slices.Equal(part.RanOut, want) {
			t.Errorf("%s: got %+v", message, part)
		}
	}
}

// simulate returns what trial.js would report of one queue, whose replies take another delayMS to come and unreadMS to be read.
func simulate(t *testing.T, s k6Schedule, capacity, delayMS, unreadMS float64) string {
	report := k6Report{Start: 1000, Now: s.durationMS, Last: true, FullAt: -1}
	var readAt []float64
	var servedAt float64
	for id := int64(0); s.dueMS(id) < s.durationMS; id++ {
		sentAt, waited := s.dueMS(id), int64(0)
		if oldest := int(id) - s.mostInFlight; oldest >= 0 && readAt[oldest] > sentAt {
			sentAt, waited, report.FullAt = readAt[oldest], 1, min(readAt[oldest], s.durationMS)
		}
		if sentAt > s.durationMS {
			break
		}
		servedAt = max(servedAt, sentAt) + 1000/capacity
		readAt = append(readAt, servedAt+delayMS+unreadMS)
		report.Sent = append(report.Sent, [4]int64{id, int64(sentAt), waited})
		if readAt[id] <= s.durationMS {
			report.Replies = append(report.Replies, [3]int64{id, int64(1000 * (servedAt + delayMS - sentAt)), int64(readAt[id])})
		}
	}
	record, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	return string(record)
}

// The pod has room for under half of the requests that the SLA allows in flight. With no such limit, a server of
// 1,200/s would have its knee at 1,335/s.
func TestAServerFasterThanThePodCanFill(t *testing.T) {
	config := configFor(spec.K6, "")
	config.SLA.LatencyMS = 2000
	for name, c := range map[string]struct {
		rate                        int
		capacity, delayMS, unreadMS float64
		verdict                     record.Verdict
		ranOut                      []record.Resource
		says                        string
	}{
		"just under its knee":   {1325, 1200, 0, 0, record.Pass, nil, "waited in the load pod"},
		"just over its knee":    {1345, 1200, 0, 0, record.Fail, nil, "late"},
		"far over its knee":     {5000, 1200, 0, 0, record.Fail, nil, "unanswered"},
		"slow even when idle":   {1200, 1e6, 1500, 0, record.Invalid, []record.Resource{record.InFlight}, "use load-pods=3"},
		"late even when idle":   {1200, 1e6, 2500, 0, record.Fail, nil, "late"},
		"k6 is slow to read it": {1200, 1e6, 0, 1500, record.Invalid, []record.Resource{record.CPU}, "did not keep up"},
	} {
		t.Run(name, func(t *testing.T) {
			schedule := k6Schedule{rate: float64(c.rate), durationMS: 20_000, vus: 1, mostInFlight: 1000}
			part := partOf(t, newLedger(schedule, config.SLA), simulate(t, schedule, c.capacity, c.delayMS, c.unreadMS))
			part.Rate, part.Generator.MostInFlight = c.rate, schedule.mostInFlight
			o := judge(config, Request{Rate: c.rate, Duration: 20 * time.Second}, part)
			if expect(t, o, c.verdict, c.says); !slices.Equal(o.RanOut, c.ranOut) {
				t.Errorf("it ran out of %q, want %q", o.RanOut, c.ranOut)
			}
		})
	}
}

func TestK6sSummaryIsTurnedOffAsItsVersionAllows(t *testing.T) {
	for version, want := range map[string][2]any{"1.2.3": {true, nil}, "1.8.1": {true, nil}, "2.0.0": {nil, "disabled"}, "10.1.0": {nil, "disabled"}} {
		settings := k6{version: version}.settings("trial", k6Schedule{}, time.Time{})
		if got := [2]any{settings["K6_NO_SUMMARY"], settings["K6_SUMMARY_MODE"]}; got != want {
			t.Errorf("%s gets %v", version, got)
		}
	}
}
