package record_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report"
)

// lost returns the path of something in saved that is missing from, or differs in, reread.
func lost(path string, saved, reread any) string {
	switch saved := saved.(type) {
	case map[string]any:
		fields, _ := reread.(map[string]any)
		for name, value := range saved {
			if found := lost(path+"."+name, value, fields[name]); found != "" {
				return found
			}
		}
	case []any:
		items, _ := reread.([]any)
		if len(items) != len(saved) {
			return path
		}
		for i, value := range saved {
			if found := lost(fmt.Sprintf("%s[%d]", path, i), value, items[i]); found != "" {
				return found
			}
		}
	default:
		if saved != reread {
			return path
		}
	}
	return ""
}

// The files in testdata were saved by real runs, and must never be edited: every later release has to read them.
func TestSavedResultsOpenWhole(t *testing.T) {
	files, _ := filepath.Glob("testdata/v*.json")
	if len(files) == 0 {
		t.Fatal("there are no saved results")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		run, err := results.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		var saved, reread any
		written, _ := run.JSON()
		if json.Unmarshal(text, &saved) != nil || json.Unmarshal(written, &reread) != nil {
			t.Fatalf("%s is not JSON before or after reading", file)
		}
		if path := lost("", saved, reread); path != "" {
			t.Errorf("%s loses %s", file, path)
		}
		if run.IsNodeBenchmarks() {
			continue
		}
		if knee, err := knee.Estimate(run.Plan.Search, knee.Observations(run.Trials)); err != nil || knee.RPS != run.Knee.RPS {
			t.Errorf("%s has the knee %v, and its trials give %v: %v", file, run.Knee, knee, err)
		}
	}
}

func TestOtherFilesAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`{"schema_version": 2}`:               "use a newer kneepoint",
		`{"knee": {}}`:                        "no schema_version",
		`{"schema_version": 1, "trials": {}}`: "damaged",
		`{"schema_version": 1, "tri`:          "not a Kneepoint result",
	} {
		if _, err := results.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}

func TestWhatWasNotMeasuredIsNeverZero(t *testing.T) {
	run := record.Result{Status: record.Incomplete, Trials: []record.Trial{{
		Number: 1, Phase: record.Probe, Rate: 500, DurationS: 20, Outcome: record.Outcome{Verdict: record.Invalid, Reasons: []string{"evicted"}},
	}}}
	if table, _ := report.CSV(run); !strings.HasSuffix(string(table), "\n1,probe,500,20,invalid,,,,,,,,false,,,,,,,,,,,,,,evicted\n") {
		t.Errorf("%s", table)
	}
	if table := strings.Join(strings.Fields(report.Table(run)), " "); !strings.Contains(table, "500 - - - - invalid: evicted No knee") {
		t.Error(table)
	}
}

func TestTheLabsWattsAreNeverShownAsMeasured(t *testing.T) {
	run := record.Result{Power: &record.Meter{Source: "rapl"}, Trials: []record.Trial{{Power: &record.PowerReading{Watts: 200}}}}
	for lab, want := range map[bool]string{false: ",200,,rapl,", true: ",200,,simulated rapl,"} {
		run.Nodes.Lab = lab
		if table, _ := report.CSV(run); !strings.Contains(string(table), want) || run.ShownMeter().Estimated != lab {
			t.Errorf("in the lab: %t\n%s", lab, table)
		}
	}
}
