package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/plumbing/process"
)

const mostOutputBytes = 8 << 20

// command prepares a tool. When ctx ends, the processes that it started are killed with it.
func command(ctx context.Context, words []string, folder string) (*exec.Cmd, error) {
	for name := range strings.SplitSeq(words[0], "|") {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, program, words[1:]...)
		cmd.Dir, cmd.WaitDelay = folder, 2*time.Second
		cmd.Env = append(os.Environ(), "LC_ALL=C")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		return cmd, nil
	}
	return nil, fmt.Errorf("the image has no program %s", words[0])
}

// execute runs a tool to its end, and returns all that it printed.
func execute(ctx context.Context, words []string, folder string, limit time.Duration) (string, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd, err := command(limited, words, folder)
	if err != nil {
		return "", err
	}
	var printed boundedBuffer
	cmd.Stdout, cmd.Stderr = &printed, &printed
	defer process.Tie(cmd, syscall.SIGKILL)()
	err = cmd.Run()
	output, name := printed.kept.String(), filepath.Base(cmd.Path)
	switch {
	case ctx.Err() != nil:
		return output, errors.New("its pod was stopped")
	case limited.Err() != nil:
		return output, fmt.Errorf("%s hung, and was ended after %s: %s", name, limit, suite.Excerpt(output))
	case err != nil:
		return output, fmt.Errorf("%s: %w: %s", name, err, suite.Excerpt(output))
	case printed.overflowed:
		return output, fmt.Errorf("%s printed over %d MiB: %s", name, mostOutputBytes>>20, suite.Excerpt(output))
	}
	return output, nil
}

type boundedBuffer struct {
	kept       bytes.Buffer
	overflowed bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.overflowed = b.overflowed || b.kept.Len()+len(data) > mostOutputBytes; !b.overflowed {
		b.kept.Write(data)
	}
	return len(data), nil
}

// writeFiles puts a test's or a server's files in values.Dir.
func writeFiles(files map[string]string, values nodebench.Values) error {
	expanded, failure := values.Each(files)
	for name, text := range expanded {
		failure = errors.Join(failure, os.WriteFile(filepath.Join(values.Dir, name), []byte(text), 0o644))
	}
	return failure
}
