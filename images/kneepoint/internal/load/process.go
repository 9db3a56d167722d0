package load

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/spec"
)

// startUpLimit is how long a generator may take to start and to end, beyond its run.
const startUpLimit = 45 * time.Second

// HasGenerator reports whether the PATH has a program that can be used as that generator.
func HasGenerator(ctx context.Context, name string) bool {
	_, err := exec.LookPath(name)
	if name == spec.WRK2 {
		_, _, _, err = findWrk2(ctx)
	}
	return err == nil
}

// command prepares a generator, which is killed when ctx ends. It goes straight
// to the application, whatever proxy or k6 options the image's environment names.
func command(ctx context.Context, program string, args []string, settings map[string]any) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasSuffix(name, "_PROXY") || strings.HasPrefix(name, "K6_") || strings.HasPrefix(name, secretPrefix)
	})
	for name, value := range settings {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%v", name, value))
	}
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// fileLimit is the number of files that a generator may open.
func fileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 1024
	}
	return int(min(limit.Cur, 1<<20))
}
