package load

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test runs itself again as the wrapper, which its stand-in for wrk2 then kills.
func TestWrk2DiesWithAWrapperThatIsKilled(t *testing.T) {
	if os.Getenv("PID_FILE") != "" {
		runStandIn(t, "giltene", `echo $$ >"$PID_FILE"; kill -KILL $PPID; exec sleep 120`, 100, nil)
		return
	}
	folder := t.TempDir()
	wrapper := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	wrapper.Env = append(os.Environ(), "PID_FILE="+filepath.Join(folder, "pid"), "TMPDIR="+folder)
	printed, ending := wrapper.CombinedOutput()
	text, _ := os.ReadFile(filepath.Join(folder, "pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || ending == nil {
		t.Fatalf("the wrapper ended with %v, and printed %s", ending, printed)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if state, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); err != nil || strings.Contains(string(state), ") Z ") {
			return
		}
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	t.Error("wrk2 outlived its wrapper")
}

func TestCPUTimesAgreeWithTheKernelsOwnTotal(t *testing.T) {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for before < 200*time.Millisecond {
		before = used()
	}
	// The user's and the system's time are each rounded down to 10 ms.
	if got, known := cpuSoFar(os.Getpid()); !known || got < before-20*time.Millisecond || got > used()+time.Millisecond {
		t.Errorf("got %s, %t, want about %s", got, known, before)
	}
	if _, known := cpuSoFar(-1); known {
		t.Error("a process that doesn't exist has a CPU time")
	}
	if _, err := os.Stat("/proc/self/schedstat"); err != nil {
		t.Skip(err)
	}
	watch := schedulerWatch{pids: []int{os.Getpid(), -1}, runnable: map[int]time.Duration{}, sampled: before}
	watch.sample()
	if share := watch.runnableShare(1); share == nil || *share < 0.5 || len(watch.runnable) < 2 {
		t.Errorf("the threads were runnable for %v, and ran for %s", watch.runnable, before)
	}
}
