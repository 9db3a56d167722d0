package apptest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

const patience = 90 * time.Second

// Store is a store's process, which is killed when the test ends.
type Store struct {
	// Address is its host:port.
	Address string

	t       testing.TB
	program string
	args    func(port, dir string) []string
	kill    func()
}

// Mongod starts a mongod. Like the other stores, it may not be listening yet.
func Mongod(t testing.TB, extra ...string) *Store {
	t.Helper()
	return startStore(t, "mongod", func(port, dir string) []string {
		return append([]string{
			"--bind_ip", "127.0.0.1", "--port", port, "--dbpath", dir, "--nounixsocket", "--quiet",
			"--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false",
		}, extra...)
	})
}

// Mongos starts a router for the configuration servers at replset/host:port.
func Mongos(t testing.TB, configServers string) *Store {
	t.Helper()
	return startStore(t, "mongos", func(port, _ string) []string {
		return []string{"--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket", "--quiet", "--configdb", configServers}
	})
}

// Redis starts a redis-server that saves nothing.
func Redis(t testing.TB, extra ...string) *Store {
	t.Helper()
	return startStore(t, "redis-server", func(port, dir string) []string {
		return append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", "", "--repl-diskless-sync-delay", "0"}, extra...)
	})
}

// Memcached starts a memcached.
func Memcached(t testing.TB) *Store {
	t.Helper()
	return startStore(t, "memcached", func(port, _ string) []string {
		// It refuses to run as root, and ignores -u otherwise.
		return []string{"-l", "127.0.0.1", "-p", port, "-u", "nobody"}
	})
}

func startStore(t testing.TB, program string, args func(port, dir string) []string) *Store {
	t.Helper()
	s := &Store{Address: net.JoinHostPort("127.0.0.1", FreePort(t)), t: t, program: program, args: args, kill: func() {}}
	s.Restart()
	return s
}

// Kill ends the process at once.
func (s *Store) Kill() { s.kill() }

// Restart replaces the process with an empty one at the same address, as a new pod would.
func (s *Store) Restart() {
	s.t.Helper()
	s.kill()
	path, err := exec.LookPath(s.program)
	if err != nil {
		s.t.Fatalf("this test needs %s on PATH: %v", s.program, err)
	}
	logPath := filepath.Join(s.t.TempDir(), "log")
	log, err := os.Create(logPath)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = log.Close() }()

	_, port, _ := net.SplitHostPort(s.Address)
	cmd := exec.Command(path, s.args(port, s.t.TempDir())...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, dieWithParent()
	if err := cmd.Start(); err != nil {
		s.t.Fatalf("starting %s: %v", s.program, err)
	}
	s.kill = sync.OnceFunc(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait() // Being killed is reported as an error.
		if cmd.ProcessState.Exited() {
			output, _ := os.ReadFile(logPath)
			s.t.Errorf("%s ended by itself, with %v:\n%s", s.program, cmd.ProcessState, output[max(0, len(output)-2000):])
		}
	})
	s.t.Cleanup(s.kill)
}

// Eventually waits until check returns nil, and fails the test with its last error if it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Since(began) > patience {
			t.Fatalf("waited %v for %s: %v", patience, what, err)
		}
	}
}
