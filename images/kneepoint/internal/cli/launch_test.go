package cli

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestTheProgramGetsAllItsOpenFiles(t *testing.T) {
	if os.Getenv("LAUNCH") != "" {
		command := launchCommand()
		command.SetArgs([]string{"--", "sh", "-c", "ulimit -Sn"})
		t.Fatal(command.Execute())
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	again := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -Sn 256 && LAUNCH=1 exec "$0" -test.run=OpenFiles`, os.Args[0])
	output, err := again.CombinedOutput()
	if want := strconv.FormatUint(min(limit.Max, 1<<20), 10); err != nil || strings.TrimSpace(string(output)) != want {
		t.Errorf("the program's limit is %q, not %s: %v", output, want, err)
	}
}
