package record_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/intake/results"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/plumbing/textfile"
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

// savedResults returns the texts, by path, that real runs saved. They must never be edited: every later release has to read them.
func savedResults(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"testdata/v*.json", "../cli/testdata/runs/*.json.gz"} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			t.Fatalf("there are no saved results in %s", pattern)
		}
		for _, file := range files {
			text, err := textfile.Read(file)
			if err != nil {
				t.Fatal(err)
			}
			texts[file] = text
		}
	}
	return texts
}

func TestSavedResultsOpenWhole(t *testing.T) {
	for file, text := range savedResults(t) {
		opened, err := results.ParseAny([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		var saved, reread any
		written, _ := record.JSON(opened)
		if json.Unmarshal([]byte(text), &saved) != nil || json.Unmarshal(written, &reread) != nil {
			t.Fatalf("%s is not JSON before or after reading", file)
		}
		if path := lost("", saved, reread); path != "" {
			t.Errorf("%s loses %s", file, path)
		}
		run, isSearch := opened.(record.Result)
		if !isSearch {
			continue
		}
		if knee, err := knee.Estimate(run.Plan.Search, knee.Observations(run.Trials)); err != nil || knee.RPS != run.Knee.RPS {
			t.Errorf("%s has the knee %v, and its trials give %v: %v", file, run.Knee, knee, err)
		}
	}
}

func TestAnEditedFileMayHaveTooFewOrTooManyCodes(t *testing.T) {
	for file, text := range savedResults(t) {
		for _, codes := range [][]record.Code{{record.NoteLab}, {record.NoteLab, record.NoteSearch, record.NoteNoPower}} {
			opened, _ := results.ParseAny([]byte(text))
			run, noted := opened.Common(), record.Noted{Notes: []string{"One.", "Two."}, NoteCodes: codes}
			if run.Noted = noted; run.Knee != nil {
				run.Knee.Noted = noted
				run.Trials[0].Reasons, run.Trials[0].ReasonCodes = noted.Notes, codes
			}
			edited, _ := record.JSON(opened.With(run))
			reopened, err := results.ParseAny(edited)
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			if _, err := report.Files(t.TempDir(), reopened); err != nil || len(reopened.Common().CodedNotes()) != 2 {
				t.Errorf("%s with the codes %v has the notes %v: %v", file, codes, reopened.Common().CodedNotes(), err)
			}
			// A reader that decodes the JSON itself gets no migration.
			if noted.Note(record.NoteRestart, "Three."); noted.NoteOf(record.NoteRestart) != "Three." || noted.NoteOf(record.NoteNoPower) != "" {
				t.Errorf("with the codes %v, the notes become %v", codes, noted.CodedNotes())
			}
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
