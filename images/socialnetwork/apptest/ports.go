package apptest

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"syscall"
	"testing"
)

const anyPort = "127.0.0.1:0"

var portsGiven sync.Map

// FreePort returns a loopback port that is free. It is below the range that the kernel hands
// out, so no connection takes it while its server starts.
func FreePort(t testing.TB) string {
	t.Helper()
	for range 1000 {
		port := strconv.Itoa(20000 + rand.IntN(10000))
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		if isFree(port) {
			return port
		}
	}
	t.Fatal("no loopback port is free")
	return ""
}

// isFree dials rather than listens, as a fork's copy of a listener would keep the port until it execs.
func isFree(port string) bool {
	connection, err := net.Dial("tcp", "127.0.0.1:"+port)
	if err == nil {
		_ = connection.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// listen waits for the address, as a fork may still hold the listener of a server that has stopped.
func listen(t testing.TB, address string) (listener net.Listener) {
	t.Helper()
	Eventually(t, address+" to be free", func() (err error) {
		listener, err = net.Listen("tcp", address)
		return err
	})
	return listener
}
