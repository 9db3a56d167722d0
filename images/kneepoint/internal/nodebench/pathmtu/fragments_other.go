//go:build !linux

package pathmtu

import (
	"errors"
	"syscall"
)

func forbidFragments(string, string, syscall.RawConn) error {
	return errors.New("a path's MTU can be measured only on Linux")
}
