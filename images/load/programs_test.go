//go:build integration

package load_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// script is one run of a workload. Both programs use one stream of draws.
type script struct {
	target, workload string
	users, seed      int
	seconds          int
	// settings are further variables.
	settings []string
}

func (s script) run(t *testing.T, program string, settings []string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Fatalf("this test needs %s on PATH", program)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(slices.Concat(os.Environ(), settings, s.settings),
		"KNEEPOINT_WORKLOAD="+s.workload, fmt.Sprint("KNEEPOINT_USERS=", s.users), fmt.Sprint("KNEEPOINT_SEED=", s.seed))
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, printed)
	}
	return string(printed)
}

// wrk runs the Lua under plain wrk, which sends as fast as one connection allows.
func (s script) wrk(t *testing.T) string {
	t.Helper()
	return s.run(t, "wrk", nil, "-t1", "-c1", fmt.Sprint("-d", s.seconds), "--timeout", "30", "-s", "wrk2/trial.lua", s.target)
}

// tally is the number of replies that a script saw, and of those that it found wrong, by kind.
type tally struct {
	replies int
	errors  map[string]int
}

func records[T any](t *testing.T, printed string) (all []T) {
	t.Helper()
	for line := range strings.Lines(printed) {
		if text, found := strings.CutPrefix(line, "kneepoint "); found {
			var record T
			if err := json.Unmarshal([]byte(text), &record); err != nil {
				t.Fatalf("%v: %s", err, line)
			}
			all = append(all, record)
		}
	}
	if len(all) == 0 {
		t.Fatal("no record was printed: " + printed)
	}
	return all
}

// generators run a script as `kneepoint load` does, and read its records.
var generators = map[string]func(*testing.T, script) tally{
	"wrk": func(t *testing.T, s script) tally {
		s.settings = slices.Concat(s.settings, []string{"KNEEPOINT_RUN_S=60", "KNEEPOINT_LEAD_IN_S=0", "KNEEPOINT_SLA_S=1"})
		record := records[struct {
			SocketErrors int `json:"socket_errors"`
			Errors       map[string]int
			Threads      []struct{ Replies int }
		}](t, s.wrk(t))[0]
		if record.SocketErrors > 0 {
			record.Errors["connection"] = record.SocketErrors
		}
		return tally{record.Threads[0].Replies, record.Errors}
	},
	"k6": func(t *testing.T, s script) tally {
		total := tally{errors: map[string]int{}}
		for _, record := range records[struct {
			Replies [][]int
			Wrong   map[string]string
			Errors  []any
		}](t, s.k6(t, 100)) {
			total.replies += len(record.Replies)
			for _, kind := range record.Wrong {
				total.errors[kind]++
			}
			for range record.Errors {
				total.errors["connection"]++
			}
		}
		return total
	},
}

// atLeast repeats a script for longer until it has had enough replies, as a busy machine can let a second pass without any.
func (s script) atLeast(t *testing.T, replies int, generator func(*testing.T, script) tally) (got tally) {
	t.Helper()
	for s.seconds = 1; s.seconds <= 16; s.seconds *= 2 {
		if got = generator(t, s); got.replies >= replies {
			return got
		}
	}
	t.Fatalf("%s got only %d replies", s.workload, got.replies)
	return got
}

func (s script) k6(t *testing.T, rate int) string {
	t.Helper()
	return s.run(t, "k6", []string{
		"KNEEPOINT_TARGET=" + s.target, fmt.Sprint("KNEEPOINT_RATE=", rate), fmt.Sprint("KNEEPOINT_DURATION_MS=", 1000*s.seconds),
		"KNEEPOINT_THREADS=1", "KNEEPOINT_PHASE=0", "KNEEPOINT_START_MS=0", "KNEEPOINT_TIMEOUT_MS=30000", "KNEEPOINT_MOST_IN_FLIGHT=1000",
	}, "run", "--quiet", "--no-usage-report", "--log-format=raw", "--address=", "k6/trial.js")
}
