package cli

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
)

const processRole = "KNEEPOINT_TEST_PROCESS"

// TestProcess is the program that the tests of this file start.
func TestProcess(t *testing.T) {
	switch os.Getenv(processRole) {
	case "":
		t.Skip("it runs only as another test's process")
	case "with a full disk":
		outMust(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 6000, Max: 6000}))
	case "cleaning up":
		ctx := process.WatchSignals()
		process.HoldSignals()
		fmt.Println("working")
		<-ctx.Done()
		fmt.Println("cleaning up")
		select {}
	}
	os.Args = os.Args[slices.Index(os.Args, "--"):]
	os.Exit(int(Run("test")))
}

func asProcess(t *testing.T, role string, args ...string) *exec.Cmd {
	t.Helper()
	program := exec.CommandContext(t.Context(), os.Args[0], append([]string{"-test.run=^TestProcess$", "--"}, args...)...)
	program.Env = append(os.Environ(), processRole+"="+role)
	return program
}

// interruptWhileReading signals a command that waits for the rest of its input, and returns how it ended.
func interruptWhileReading(t *testing.T, signal syscall.Signal, args ...string) *os.ProcessState {
	t.Helper()
	program := asProcess(t, "as it is", args...)
	stdin, err := program.StdinPipe()
	outMust(t, err)
	outMust(t, program.Start())
	// This is more than a pipe holds, so the command has begun to read when it returns.
	_, err = stdin.Write(make([]byte, 2<<20))
	outMust(t, err)
	outMust(t, program.Process.Signal(signal))
	_ = program.Wait()
	return program.ProcessState
}

// endedBy allows for the status of a background job, in which Ctrl-C's signal is ignored by default.
func endedBy(state *os.ProcessState, signal syscall.Signal) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	return status.Signal() == signal || status.ExitStatus() == 128+int(signal)
}

func TestASignalEndsACommandThatWaitsForInput(t *testing.T) {
	for signal, args := range map[syscall.Signal][]string{syscall.SIGINT: {"analyze", "-"}, syscall.SIGTERM: {"search", "next"}} {
		if state := interruptWhileReading(t, signal, args...); !endedBy(state, signal) {
			t.Errorf("%v ended with %v after %v", args, state, signal)
		}
	}
}

func TestACancelledComparisonLeavesNoEarlierVerdict(t *testing.T) {
	folder := t.TempDir()
	outWrite(t, folder, "", "compare", outOther, outOther, "--fail-on-regression", "20%")
	state := interruptWhileReading(t, syscall.SIGTERM, "compare", "-", "--out", folder)
	if left := outContents(t, folder); !endedBy(state, syscall.SIGTERM) || len(left) != 1 {
		t.Errorf("it ended with %v, and left %d files", state, len(left))
	}
}

func TestOnlyASecondSignalEndsACleanUp(t *testing.T) {
	program := asProcess(t, "cleaning up")
	stdout, err := program.StdoutPipe()
	outMust(t, err)
	outMust(t, program.Start())
	lines := bufio.NewScanner(stdout)
	for _, want := range []string{"working", "cleaning up"} {
		if !lines.Scan() || lines.Text() != want {
			t.Fatalf("got %q, want %q", lines.Text(), want)
		}
		outMust(t, program.Process.Signal(syscall.SIGINT))
	}
	if _ = program.Wait(); !endedBy(program.ProcessState, syscall.SIGINT) {
		t.Errorf("it ended with %v", program.ProcessState)
	}
}

func TestAFullDiskLeavesTheOldFilesWhole(t *testing.T) {
	priced := filepath.Join(t.TempDir(), "result.json")
	outMust(t, os.WriteFile(priced, []byte(outEdited(t, outBracket, func(r *record.Result) { r.Plan.System.PricePerHour = 2 })), 0o600))
	for _, command := range []string{"report", "compare"} {
		folder := t.TempDir()
		outWrite(t, folder, "", command, outBracket)
		before := outContents(t, folder)
		printed, err := asProcess(t, "with a full disk", command, priced, "--out", folder).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "file too large") || !maps.Equal(before, outContents(t, folder)) {
			t.Errorf("%s changed the folder, or ended with %v: %s", command, err, printed)
		}
	}
}

func TestNothingThatIsPrintedCanSteerATerminal(t *testing.T) {
	const steering = "\x1b]0;title\a\u009b2J\r"
	named := outEdited(t, outBracket, func(r *record.Result) {
		r.Run, r.Plan.System.Name, r.Notes, r.Trials[0].Reasons = steering, steering, []string{steering}, []string{steering}
	})
	for _, args := range [][]string{{"report", "-"}, {"report", "-", "-o", "html"}, {"compare", "-", "-o", "json"}, {"report", steering + strings.Repeat("x", 9000)}} {
		program := asProcess(t, "as it is", args...)
		program.Stdin = strings.NewReader(named)
		printed, err := program.CombinedOutput()
		if text := string(printed); !strings.Contains(text, "title") || strings.ContainsAny(text, "\x1b\a\u009b\r") || (err != nil && len(text) > 500) {
			t.Errorf("%.40q printed %.600q", args, text)
		}
	}
}
