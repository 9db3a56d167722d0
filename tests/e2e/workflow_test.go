//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// workflow is a submitted Argo Workflow.
type workflow struct {
	t    testing.TB
	name string
}

// savedRun is the part of result.json that the tests read.
type savedRun struct {
	SchemaVersion        int `json:"schema_version"`
	Status, Interruption string
	Plan                 struct{ System struct{ Name string } }
	Started              time.Time
	Nodes                struct{ Measured []struct{ Name string } }
	Knee                 *knee
	Queries              map[string]string
	Notes                []string
	Resets               []struct{ Seconds float64 }
	Trials               []savedTrial
	Diagnosis            struct{ Cause, Subject, Sentence string }
	Hardware             map[string]struct {
		CPUModel     string `json:"cpu_model"`
		Threads, MTU int
	}
	Power struct {
		Source string
		Idle   struct{ Watts float64 }
	}
	Data struct {
		Graph  struct{ Users, Edges int }
		Stores struct {
			Collections []struct {
				Name      string
				Documents int
				Shards    map[string]int
			}
			Redis []struct {
				Store, Role string
				Keys, Reads int
			}
		}
	}
}

type knee struct {
	RPS        float64
	Low, High  *float64
	Confidence *float64
	Bound      string
}

type savedTrial struct {
	Rate, Due, Failed, Unanswered          int
	DurationS                              int `json:"duration_s"`
	ComposesSeen                           int `json:"composes_seen"`
	Verdict                                string
	Reasons, Restarts, Disruptions, Alerts []string
	Start, End, Recorded                   time.Time
	Usage                                  struct {
		CPUMSPerRequest float64  `json:"cpu_ms_per_request"`
		NotMeasured     []string `json:"not_measured"`
	}
	Clients []struct {
		Address     string
		RoundTripMS float64 `json:"round_trip_ms"`
		ClockSkewMS float64 `json:"clock_skew_ms"`
	}
	Power  struct{ Watts float64 }
	Traces struct {
		Traces      int
		NotMeasured []string `json:"not_measured"`
	}
}

var freeNodes = make(chan string, 3)

func init() {
	for i := range cap(freeNodes) {
		freeNodes <- fmt.Sprint("node", i+1)
	}
}

// ownNode makes a test parallel, and gives it an application node that no other parallel test uses.
func ownNode(t *testing.T) string {
	t.Parallel()
	node := <-freeNodes
	t.Cleanup(func() { freeNodes <- node })
	return node
}

func on(node string) string { return "node-selector=kubernetes.io/hostname=" + node }

// submit starts a template. Each argument is NAME=VALUE, a flag, or the name of a profile.
func submit(t testing.TB, template string, arguments ...string) workflow {
	t.Helper()
	args := []string{"submit", "--from", "workflowtemplate/" + template, "--output", "name"}
	for _, argument := range arguments {
		switch {
		case strings.HasPrefix(argument, "--"):
			args = append(args, argument)
		case strings.Contains(argument, "="):
			args = append(args, "--parameter", argument)
		default:
			args = append(args, "--parameter-file", profiles+argument+".yaml")
		}
	}
	w := workflow{t: t, name: run(t, "argo", args...)}
	t.Cleanup(func() {
		if t.Failed() {
			tree, _ := try("argo", "get", "--no-color", w.name)
			_, steps, _ := strings.Cut(tree, "\nSTEP")
			t.Logf("%s\nSTEP%s\n%s", w.name, steps, w.logs())
			_, _ = try("argo", "stop", w.name)
		}
	})
	return w
}

func (w workflow) namespace() string { return "kp-" + w.name }

func (w workflow) field(path string) string {
	w.t.Helper()
	return run(w.t, "kubectl", "get", "workflow", w.name, "--output", "jsonpath={"+path+"}")
}

func (w workflow) output(name string) string {
	w.t.Helper()
	return w.field(fmt.Sprintf(`.status.outputs.parameters[?(@.name=="%s")].value`, name))
}

func (w workflow) logs() string {
	logs, _ := try("argo", "logs", "--no-color", w.name)
	return logs
}

func (w workflow) description() string {
	return w.field(`.metadata.annotations.workflows\.argoproj\.io/description`)
}

// graph lists the names that Argo's UI gives the nodes.
func (w workflow) graph() string { return w.field(".status.nodes.*.displayName") }

// await waits for the workflow's end, exit handler included, and requires the given phase.
func (w workflow) await(phase string) {
	w.t.Helper()
	_, _ = try("argo", "wait", w.name) // its exit status only repeats the phase
	if got := w.field(".status.phase"); got != phase {
		w.t.Fatalf("workflow %s: %s, want %s", w.name, got, phase)
	}
}

// meanwhile retries until attempt returns nil, and fails if the workflow ends first.
func (w workflow) meanwhile(attempt func() error) {
	w.t.Helper()
	eventually(w.t, 15*time.Minute, func() error {
		err := attempt()
		if err != nil && w.field(".status.finishedAt") != "" {
			w.t.Fatalf("workflow %s ended first: %v", w.name, err)
		}
		return err
	})
}

// result waits for the workflow to succeed, and returns what it saved.
func (w workflow) result() savedRun {
	w.t.Helper()
	w.await("Succeeded")
	w.t.Log("\n" + run(w.t, kneepoint, "runs", "get", w.name))
	return readRun(w.t, w.name)
}

func readRun(t testing.TB, id string) savedRun {
	t.Helper()
	return decode[savedRun](t, run(t, kneepoint, "runs", "get", id, "--output", "json"))
}

// validTrials leaves out the invalid ones, which a noisy machine may cause at any time.
func (r savedRun) validTrials() []savedTrial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t savedTrial) bool { return t.Verdict == "invalid" })
}

func (r savedRun) verdicts() string {
	var verdicts []string
	for _, trial := range r.validTrials() {
		verdicts = append(verdicts, fmt.Sprintf("%d:%s", trial.Rate, trial.Verdict))
	}
	return strings.Join(verdicts, " ")
}

func (w workflow) requireNoNamespace() {
	w.t.Helper()
	if left := run(w.t, "kubectl", "get", "namespace", w.namespace(), "--ignore-not-found", "--output", "name"); left != "" {
		w.t.Errorf("%s exists", left)
	}
}
