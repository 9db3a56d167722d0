package runner_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/runner"
	"kneepoint/images/kneepoint/internal/record"
)

// scripted is a pod of 8 threads on 4 cores, whose tool is a script that gets the thread count as $1.
func scripted(t *testing.T, script string) runner.Pod {
	return runner.Pod{
		Node: "node", Topology: runner.Topology{Threads: 8, Cores: 4}, Folder: t.TempDir(), Log: io.Discard,
		Job: nodebench.Job{
			Method: nodebench.Method{Modes: nodebench.Modes, Iterations: 2, HangS: 60, StartS: 60},
			Test: nodebench.Test{
				Name: "test", Scope: nodebench.OnNode, Pattern: `rate (\d+)`, Better: nodebench.More,
				Command: []string{"no-such-shell|sh", "-c", script, "sh", "{{.Threads}}"},
			},
		},
	}
}

func outline(scores []nodebench.Score) string {
	var parts []string
	for _, s := range scores {
		parts = append(parts, fmt.Sprintf("%s:%s%v%s", s.Mode, s.Status, s.Values, s.SameAs))
	}
	return strings.Join(parts, " ")
}

func TestThreadModesFollowTheTopology(t *testing.T) {
	for _, c := range []struct {
		node    record.Hardware
		allowed int
		want    string
	}{
		{record.Hardware{Threads: 8, Cores: 4}, 8, "all:measured[8 8] cores:measured[4 4] one:measured[1 1]"},
		{record.Hardware{Threads: 8, Cores: 4}, 6, "all:measured[6 6] cores:measured[3 3] one:measured[1 1]"},
		{record.Hardware{Threads: 4, Cores: 4}, 4, "all:measured[4 4] cores:measured[4 4]all one:measured[1 1]"},
		{record.Hardware{}, 4, "all:measured[4 4] cores:failed[] one:measured[1 1]"},
	} {
		pod := scripted(t, "echo rate $1")
		pod.Topology = runner.TopologyOf(c.node, c.allowed)
		if got := outline(pod.Run(t.Context())); got != c.want {
			t.Errorf("%+v with %d CPUs: %s", c.node, c.allowed, got)
		}
	}
}

func TestAProcessForEachThreadIsSummed(t *testing.T) {
	pod := scripted(t, "echo rate ${1}0")
	pod.Job.Test.ProcessPerThread = true
	if got := outline(pod.Run(t.Context())); got != "all:measured[80 80] cores:measured[40 40] one:measured[10 10]" {
		t.Error(got)
	}
}

func TestAFailedIterationLeavesItsModeWithNoFigure(t *testing.T) {
	scores := scripted(t, `echo rate 5; if [ $1 = 4 ] && ! mkdir once; then echo broken >&2; exit 3; fi`).Run(t.Context())
	if got := outline(scores); got != "all:measured[5 5] cores:failed[] one:measured[5 5]" || scores[1].Summary != nil {
		t.Error(got)
	}
	if reason := scores[1].Reason; !strings.Contains(reason, "iteration 2") || !strings.Contains(reason, "exit status 3") || !strings.Contains(reason, "broken") {
		t.Error(reason)
	}
}

func TestAHangIsEndedWithItsChildren(t *testing.T) {
	pod := scripted(t, `if [ $1 = 8 ]; then sleep 600 & echo $! >child; wait; fi; echo rate 5`)
	pod.Job.HangS = 2
	scores := pod.Run(t.Context())
	if got := outline(scores); got != "all:failed[] cores:measured[5 5] one:measured[5 5]" || !strings.Contains(scores[0].Reason, "hung") {
		t.Error(got, scores[0].Reason)
	}
	child, err := os.ReadFile(filepath.Join(pod.Folder, "child"))
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		state, err := os.ReadFile("/proc/" + strings.TrimSpace(string(child)) + "/stat")
		if err != nil || strings.Contains(string(state), ") Z ") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the child lives on: %s", state)
		}
	}
}

func TestTroubleBeforeOrAroundTheToolIsNamed(t *testing.T) {
	for want, change := range map[string]func(*nodebench.Job){
		"the image has no program absent": func(j *nodebench.Job) { j.Test.Command = []string{"absent"} },
		"preparing":                       func(j *nodebench.Job) { j.Test.Prepare = []string{"false"} },
		"printed over":                    func(j *nodebench.Job) { j.Test.Command = []string{"head", "-c", "9000000", "/dev/zero"} },
		// Nothing listens on the discard port.
		"never answered": func(j *nodebench.Job) { j.StartS, j.Test.Servers = 1, []nodebench.Server{{Port: 9}} },
	} {
		pod := scripted(t, "echo rate 5")
		pod.Job.Modes = []string{nodebench.OneThread}
		change(&pod.Job)
		if s := pod.Run(t.Context())[0]; s.Status != nodebench.Failed || !strings.Contains(s.Reason, want) {
			t.Errorf("%s: %s, %.200s", want, s.Status, s.Reason)
		}
	}
}
