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
