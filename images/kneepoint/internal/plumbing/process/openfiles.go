package process

import (
	"fmt"
	"syscall"
)

// mostOpenFiles is far more than a server needs. Some runtimes allow a billion, and some programs size tables by their limit.
const mostOpenFiles = 1 << 20

// RaiseFileLimit sets the soft limit on open files to what the hard limit allows. Go raises its own, but hands the programs that it starts the
// runtime's, which may be 1,024, unless the limit is set explicitly.
func RaiseFileLimit() error {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	if err == nil {
		limit.Cur = min(limit.Max, mostOpenFiles)
		err = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
	if err != nil {
		return fmt.Errorf("raising the limit on open files: %w", err)
	}
	return nil
}
