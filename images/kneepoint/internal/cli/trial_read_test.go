package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

func expectTrialRead(t *testing.T, stdin, commandLine string, says ...string) {
	t.Helper()
	ended := kneepoint(t, stdin, append([]string{"trial", "read"}, strings.Fields(commandLine)...)...)
	printed := strings.Join(strings.Fields(ended.output+ended.problem), " ")
	for _, words := range says {
		if !strings.Contains(printed, words) {
			t.Errorf("%s: %q is not in: %s", commandLine, words, printed)
		}
	}
}

func TestTrialReadOfReports(t *testing.T) {
	for commandLine, says := range map[string][]string{
		"k6-closed-loop.txt --rate 57 --sla 500ms":            {"verdict invalid", "closed-loop"},
		"k6-connect-time.txt --rate 20 --sla 500ms":           {"verdict fail", "p99 3000.00 ms", "waiting for a connection"},
		"k6-checks-failed.txt --rate 40 --sla 500ms":          {"verdict fail", "161 due: 0 late, 161 failed"},
		"k6-late-invented.txt --rate 100 --sla 500ms":         {"verdict pass", "2001 due: 0 late, 6 failed, 0 unanswered"},
		"k6-no-p99.json --rate 200":                           {"verdict pass", "p99 unknown"},
		"wrk2-late-start.txt --rate 1000 --error-budget 0.5%": {"verdict pass", "0 unanswered", "starting late"},
		"wrk2-hash-stripped.txt --rate 2000":                  {"verdict pass", "p99 6.20 ms"},
		"wrk2-hash-stripped.txt":                              {"--rate: is required"},
	} {
		expectTrialRead(t, "", "testdata/"+commandLine, says...)
	}
}

// savedPart is a pod's 10 s at 100/s, in which 30 replies took 300 ms and the rest 10 ms.
func savedPart(t *testing.T, index int, spec record.TrialSpec) []byte {
	t.Helper()
	latencies := knee.NewHistogram()
	latencies.Record(10*time.Millisecond, 970)
	latencies.Record(300*time.Millisecond, 30)
	histogram, err := latencies.Encode()
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(record.Part{
		Index: index, Spec: spec, Generator: record.Generator{Name: "k6"}, Rate: 100, Start: time.Unix(100, 0), End: time.Unix(110, 0),
		Counts: record.Counts{Due: 1000, Late: 30}, Replies: 1000, Histogram: histogram,
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTrialReadOfParts(t *testing.T) {
	spec := record.TrialSpec{Rate: 200, DurationS: 10, Pods: 2, SLA: spec.SLA{LatencyMS: 200, Percentile: 99}}
	folder := t.TempDir()
	save := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	expectTrialRead(t, "", folder, "holds no result.json and no part")

	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(savedPart(t, 1, spec)); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	second := save("b.json.gz", zipped.Bytes())
	expectTrialRead(t, "", folder, "verdict fail (p99 within 200ms)", "1000 due: 30 late", "load pod 1's share")
	expectTrialRead(t, "", second+" --sla 1s --rate 100", "verdict pass (p99 within 1s)")
	expectTrialRead(t, "", second+" --sla 1s --rate 200", "verdict invalid", "is 100/s, not the 200/s")

	save("a.json", savedPart(t, 0, spec))
	expectTrialRead(t, "", folder, "verdict fail", "offered 200/s", "2000 due: 60 late")
	expectTrialRead(t, "", folder+" --percentile 95", "verdict pass (p95 within 200ms)")
	save("c.json", savedPart(t, 0, spec))
	expectTrialRead(t, "", folder, "more than one trial")

	withoutSLA := string(savedPart(t, 0, record.TrialSpec{}))
	expectTrialRead(t, withoutSLA, "- --rate 100 --sla 200ms", "verdict fail", "30 late")
	expectTrialRead(t, withoutSLA, "- --sla 5ms", "verdict fail", "1000 late")
	expectTrialRead(t, withoutSLA, "-", "verdict pass (p99 within 2s)")
	expectTrialRead(t, strings.Replace(withoutSLA, `"late":30`, `"late":-30`, 1), "-", "damaged")
	expectTrialRead(t, withoutSLA[:100], "-", "the JSON is cut short")
}

func TestTrialReadOfASavedRun(t *testing.T) {
	expectTrialRead(t, "", "testdata/runs/cheap.json.gz", "--run N")
	expectTrialRead(t, "", "testdata/runs/cheap.json.gz --run 1", "verdict pass")
	expectTrialRead(t, "", "testdata/runs/cheap.json.gz --run 1 --sla 1ms", "verdict fail (p99 within 1ms)")
}
