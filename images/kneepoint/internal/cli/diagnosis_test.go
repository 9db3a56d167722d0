package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReportMakesTheDiagnosisAgain(t *testing.T) {
	for run, phrases := range map[string][]string{
		"cheap": {
			"The CPU of node1 limits throughput: 93% to 99% busy.", "4 of the 4 failing trials near the knee: trials 4, 5, 7 and 8.",
			"machine was 99% busy in trials 7 and 8",
		},
		"cheap-again": {"The CPU of node1 limits throughput: 89% to 99% busy.", "5 of the 5 failing trials near the knee"},
		"dear": {
			"The CPU of node2 limits throughput: 96% to 97% busy.",
			"3 of the 4 failing trials near the knee: trials 5, 7 and 11. CPU figures are missing in trial 4.",
		},
	} {
		folder := t.TempDir()
		if ended := kneepoint(t, "", "report", "testdata/runs/"+run+".json.gz", "--out", folder); ended.problem != "" {
			t.Fatal(ended.problem)
		}
		report, err := os.ReadFile(filepath.Join(folder, "report.md"))
		if err != nil {
			t.Fatal(err)
		}
		for _, phrase := range phrases {
			if !strings.Contains(string(report), phrase) {
				t.Errorf("the report of %s lacks %q", run, phrase)
			}
		}
		if doubted := strings.Contains(string(report), "may have lowered the knee"); doubted != (run == "cheap") {
			t.Errorf("the report of %s doubts the machine: %t", run, doubted)
		}
	}
}
