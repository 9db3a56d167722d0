package workflow

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/params"
)

func planOf(t *testing.T, assignments ...string) spec.Plan {
	t.Helper()
	assignments = append(monitoredBy(awayURL), assignments...)
	// A test's own values come after its helpers', and override them.
	slices.Reverse(assignments)
	values, err := params.ParseAssignments(assignments)
	parsed, problems := params.Parse(values)
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	return parsed
}

// upcoming is the next trial of a run that is alone, or its knee.
type upcoming struct {
	record.Turn
	Knee *record.Knee
}

func upcomingTrial(run record.Result) (upcoming, error) {
	run.Status = record.Running
	coming := nextRound([]record.Result{run}, time.Now())[0]
	if coming.failure != nil || len(coming.turns) > 0 {
		return upcoming{Turn: lo.FirstOrEmpty(coming.turns)}, coming.failure
	}
	found, err := knee.Estimate(run.Plan.Search, knee.History(run))
	return upcoming{Knee: &found}, err
}

func judgeNext(t *testing.T, s Steps, run record.Result) (record.Trial, error) {
	coming, err := upcomingTrial(run)
	must(t, err)
	judged, _, err := s.judge(t.Context(), run, coming.Turn)
	return judged, err
}

// play runs a plan against a server that passes up to a capacity, and returns what the templates were told.
func play(t *testing.T, p spec.Plan, capacity int) (told []next) {
	for run := (record.Result{Plan: p}); ; {
		coming, err := upcomingTrial(run)
		must(t, err)
		if coming.Knee != nil {
			return append(told, handOverResult(run))
		}
		told = append(told, handOverTurn(p, coming.Turn))
		outcome := record.Outcome{Verdict: record.Pass, SLAPercentileMS: new(1.0)}
		if coming.Rate > capacity {
			outcome.Verdict, outcome.Lost = record.Fail, true
		}
		run.Trials = append(run.Trials, trialOf(coming.Turn, outcome))
	}
}

func TestALongSearchPausesToStayInsideArgosRecursionLimit(t *testing.T) {
	// The rest of Argo's 100 is for the branches, and for resumptions.
	if deepest := spec.MaxTrials/roundsBeforePause + roundsBeforePause; deepest > 60 {
		t.Errorf("the longest search reaches a depth of %d", deepest)
	}
	s := newSteps(t)
	deployed(t, s, "a", "node", "load")
	must(t, s.Runs.Update(t.Context(), "a", func(run *record.Result) { run.Round.Number = roundsBeforePause }))
	_, err := recordNext(t, s, "a")
	must(t, err)
	requireOutputs(t, s, map[string]string{"next": `"target":"pause"`, "label": "FAIL.100-rps"})
	must(t, doTo(t, s, "claim", "a"))
	requireOutputs(t, s, map[string]string{"next": `"name":"trial-2.deciding.200-rps","target":"next","round":"41","deploy":false`})
}

func TestTheGraphsNamesSayWhatWasTriedAndFound(t *testing.T) {
	for capacity, want := range map[int]string{
		50:   "trial-1.deciding.100-rps trial-2.deciding.1000000-rps knee.below.100-rps",
		1000: "trial-1.deciding.100-rps trial-2.deciding.1000000-rps knee.100-rps",
		1e6:  "trial-1.deciding.100-rps trial-2.deciding.1000000-rps knee.at-least.1000000-rps",
	} {
		var names []string
		for _, n := range play(t, planOf(t, "search=sweep", "rates=100,1000000"), capacity) {
			names = append(names, n.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("a capacity of %d gives %s", capacity, got)
		}
	}
	for verdict, want := range map[record.Verdict]string{record.Pass: "pass.70-rps", record.Fail: "FAIL.70-rps", record.Invalid: "INVALID.70-rps"} {
		if got := verdictsLabel([]record.Trial{{Rate: 70, Outcome: record.Outcome{Verdict: verdict}}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	pair := []record.Trial{{Rate: 70, Outcome: record.Outcome{Verdict: record.Pass}}, {Rate: 80, Outcome: record.Outcome{Verdict: record.Fail}}}
	if few, many := verdictsLabel(pair), verdictsLabel(slices.Repeat(pair, 8)); few != "pass.70-rps.FAIL.80-rps" || many != "8-pass.8-FAIL" {
		t.Errorf("two trials give %s, and sixteen %s", few, many)
	}
}

func TestDecidingTrialsAndProbesAfterAFailureStartAfresh(t *testing.T) {
	told := play(t, planOf(t, "generator=k6", "start-rate=1000", "deciding-trials=4"), 2500)
	var start []string
	for _, n := range told[:4] {
		start = append(start, fmt.Sprintf("%s/%t/%s", n.Rate, n.Reset, n.Warmup))
	}
	if got := strings.Join(start, " "); !strings.HasPrefix(got, "1000/false/30s 2000/false/0s 4000/false/0s ") || !strings.HasSuffix(got, "/true/30s") {
		t.Errorf("the search starts with %s", got)
	}
	for _, n := range told {
		if n.Duration == "300s" && (!n.Reset || n.Warmup != "30s") {
			t.Errorf("a deciding trial is %+v", n)
		}
	}
	for _, n := range play(t, planOf(t, "reset=false"), 2500) {
		if n.Reset || (n.Duration == "300s" && n.Warmup != "30s") {
			t.Errorf("with reset=false: %+v", n)
		}
	}
}

func TestArmNodesRefuseAMD64ImagesAndNameTheAlternative(t *testing.T) {
	arm, x86 := record.Node{Name: "a", Architecture: "arm64"}, record.Node{Name: "x", Architecture: "amd64"}
	allArm := record.Placement{Measured: []record.Node{arm}, Load: []record.Node{arm}}
	_, problems := checkArchitecture(planOf(t, "app=upstream"), allArm)
	if text := params.Problems(problems).Error(); !strings.Contains(text, "app=builtin") || !strings.Contains(text, "generator=k6") {
		t.Error(text)
	}
	if _, problems := checkArchitecture(planOf(t, "generator=k6"), allArm); len(problems) > 0 {
		t.Error(problems)
	}
	allArm.Load = append(allArm.Load, x86)
	if chosen, problems := checkArchitecture(planOf(t), allArm); len(problems) > 0 || len(chosen.Load) != 1 || chosen.Load[0] != x86 {
		t.Error(chosen, problems)
	}
}

func created(t *testing.T, s Steps, p spec.Plan, uid string) record.Result {
	run := record.Result{SchemaVersion: record.SchemaVersion, WorkflowUID: uid, Plan: p, Status: record.Running}
	run, err := create(t.Context(), s.Runs, run, runIDs(cluster.Workflow{Name: "nightly.v2", UID: uid}, longestRunID))
	must(t, err)
	return run
}

func TestAReusedWorkflowNameKeepsTheEarlierResult(t *testing.T) {
	s := newSteps(t)
	first, second := created(t, s, planOf(t), "aaaaaaaa"), created(t, s, planOf(t), "bbbbbbbb")
	if first.Run != "nightly-v2" || second.Run != "nightly-v2-bbbbb" || second.Plan.Deployment.Namespace != "kp-"+second.Run {
		t.Errorf("the runs are %s and %s", first.Run, second.Run)
	}
	if err := s.tearDown(t.Context(), leaveKept, second); err != nil {
		t.Fatal(err)
	}
	saved, _, err := s.Runs.List(t.Context(), "")
	if err != nil || len(saved) != 2 || saved[0].Common().Status != record.Running || saved[1].Common().Status != record.Incomplete {
		t.Errorf("%+v %v", saved, err)
	}
}

func TestAMissingLoadPodIsInvalidAndRecordCanBeRepeated(t *testing.T) {
	s := newSteps(t)
	id := created(t, s, planOf(t, "generator=k6", "search=sweep", "rates=100,200", "duration=10s", "load-pods=2"), "aaaaaaaa").Run
	beginRound(t, s, id)
	histogram := knee.NewHistogram()
	histogram.Record(time.Millisecond, 500)
	encoded, _ := histogram.Encode()

	for _, c := range []struct {
		number, parts int
		verdict       record.Verdict
		nextRate      string
	}{{1, 1, record.Invalid, "100"}, {1, 2, record.Invalid, "100"}, {2, 2, record.Pass, "200"}} {
		for index := range c.parts {
			now := time.Now()
			part, _ := json.Marshal(record.Part{
				Index: index, Rate: 50, Start: now, End: now.Add(10 * time.Second), Counts: record.Counts{Due: 500}, Replies: 500, Histogram: encoded,
			})
			if err := s.Runs.In("kp-"+id).SavePart(t.Context(), c.number, index, part); err != nil {
				t.Fatal(err)
			}
		}
		run, err := s.Runs.Get(t.Context(), id)
		if err == nil {
			err = s.Record(t.Context(), []record.Result{run}, c.number)
		}
		if err != nil {
			t.Fatal(err)
		}
		run, _ = s.Runs.Get(t.Context(), id)
		output, _ := os.ReadFile(filepath.Join(s.OutputFolder, "next"))
		if len(run.Trials) != c.number || run.Trials[c.number-1].Verdict != c.verdict || !strings.Contains(string(output), `"rate":"`+c.nextRate+`"`) {
			t.Fatalf("%+v saved %+v and output %s", c, run.Trials, output)
		}
	}
}
