package process

import (
	"os/exec"
	"runtime"
	"syscall"
)

// Tie has Linux send cmd a signal when kneepoint dies, even by SIGKILL. On other systems it has no effect.
//
// Linux sends the signal when the thread that started cmd ends, which Go may let happen at any time.
// So Tie holds on to the caller's thread: start cmd, wait for it and call release, all in one goroutine.
func Tie(cmd *exec.Cmd, signal syscall.Signal) (release func()) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	setDeathSignal(cmd.SysProcAttr, signal)
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
