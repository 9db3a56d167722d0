package report

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/plumbing/outfile"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/tests/harness/stacks"
)

// profiled is bracket with a profile of 100 s at 100 requests/s, in which each node has the same stacks.
func profiled(t *testing.T, counts map[string]int, nodes ...string) record.Result {
	run := bracket(t)
	run.Nodes.Measured, run.Profile = nil, &record.Profile{Trial: record.Trial{
		Rate: 100, DurationS: 100, Outcome: record.Outcome{Verdict: record.Pass, AchievedRPS: new(100.0)},
	}}
	for _, name := range nodes {
		run.Nodes.Measured = append(run.Nodes.Measured, record.Node{Name: name})
		run.Profile.Nodes = append(run.Profile.Nodes, stacks.Node[record.NodeProfile](t, name, 100, counts))
	}
	return run
}

var shop = map[string]int{
	"web|user|[nginx]": 7000, "web|softirq|k:do_softirq;k:netrx": 2000, "cart|user|main;burn": 150, "cart|user|main": 50, "process kubelet|kernel|k:read": 800,
}

func TestTheReportNamesWhereCPUTimeWent(t *testing.T) {
	run := profiled(t, shop, "node1")
	requireText(t, run, "at 100 requests/s for the profile, and passed", "10 ms of CPU on each request, of which 9.2 ms", "web (77.8%)", "!Elsewhere")
	markdown, _ := Markdown(run)
	for _, want := range []string{"| node1 | 18% | 2% | 5% | 75% |", "| netrx | web | softirq | 20% | 2 | 2,000 |", "| cart | burn | 75% | 2% | 0.2 | 100% |"} {
		if !bytes.Contains(markdown, []byte(want)) {
			t.Errorf("%q is not in:\n%s", want, markdown)
		}
	}
	if html, _ := HTML(run); !bytes.Contains(html, []byte(`style="left:0.00%;width:75.00%" title="burn`)) {
		t.Error("a small workload's top function isn't drawn in a graph of its own")
	}
	if text := Table(run); !strings.Contains(text, "72% user, 8% kernel and 20% softirq; the top function is [nginx] in web, with 70%.") {
		t.Error(text)
	}
	requireText(t, bracket(t), "!Flame graphs")

	run = profiled(t, shop, "node1", "node2")
	run.Profile.Nodes[1].Pprof, run.Profile.Nodes[0].Warnings = []byte("not a gzip file"), []string{"Samples were lost."}
	requireText(t, run, "node2 is left out, as it is damaged", "node1: Samples were lost.", "only 1 of the 2", "netrx", "!ms of CPU on each")

	run.Profile = &record.Profile{NotMeasured: []string{"perf was refused."}}
	requireText(t, run, "perf was refused.", "!Top functions", "!one more trial")
}

func TestALargeProfileMakesABoundedPage(t *testing.T) {
	counts := map[string]int{}
	for i := range 80 * 40 {
		counts[fmt.Sprintf("service-%d|user|f%d;%sleaf", i%80, i/80, strings.Repeat("std::vector<Post>::push_back;", 12))] = 10
	}
	run := profiled(t, counts, "node1")
	if html, err := HTML(run); err != nil || len(html) > 2<<20 || !bytes.Contains(html, []byte("Not shown: 20 more workloads.")) {
		t.Errorf("the page has %d bytes: %v", len(html), err)
	}
}

func TestProfilesReplaceOnlyTheirRunsEarlierOnes(t *testing.T) {
	folder := t.TempDir()
	write := func(run record.Result) string {
		files, err := Files(folder, run)
		if err == nil {
			err = outfile.Write(files...)
		}
		return fmt.Sprint(err)
	}
	first := profiled(t, shop, "node1", "../Node 2")
	unprofiled := first
	unprofiled.Profile = nil
	resumed := profiled(t, map[string]int{"cart|user|main": 5}, "node1", "node3")
	resumed.Resumptions = []record.Resumption{{BeforeTrial: len(first.Trials) + 1, HadKnee: true}}
	for i, step := range []struct {
		run           record.Result
		problem, want string
	}{
		{unprofiled, "<nil>", ""},
		{first, "<nil>", "_.__ode_2_* node1.pb.gz"},
		{first, "<nil>", "_.__ode_2_* node1.pb.gz"},
		{unprofiled, "a profile that would be lost", "_.__ode_2_* node1.pb.gz"},
		{resumed, "<nil>", "node1.pb.gz node3.pb.gz"},
		{first, "a fuller copy", "node1.pb.gz node3.pb.gz"},
	} {
		problem := write(step.run)
		names, _ := fs.Glob(os.DirFS(filepath.Join(folder, "profiles")), "*")
		if matches, _ := filepath.Match(step.want, strings.Join(names, " ")); !matches || !strings.Contains(problem, step.problem) {
			t.Fatalf("step %d left %q: %s", i, names, problem)
		}
	}
	path := filepath.Join(folder, "profiles", "node1.pb.gz")
	if held, _ := os.ReadFile(path); !bytes.Equal(held, resumed.Profile.Nodes[0].Pprof) {
		t.Error("the file is not the latest profile")
	}
	if err := os.WriteFile(path, []byte("my own"), 0o644); err != nil || !strings.Contains(write(resumed), "won't replace "+path) {
		t.Error("a user's file was replaced: ", err)
	}
}
