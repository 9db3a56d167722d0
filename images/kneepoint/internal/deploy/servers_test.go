//go:build integration

package deploy

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"kneepoint/images/socialnetwork/apptest"
)

// isMaster is MongoDB's opening query, in its wire format.
const isMaster = "\x3a\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\xd4\x07\x00\x00\x00\x00\x00\x00admin.$cmd\x00" +
	"\x00\x00\x00\x00\xff\xff\xff\xff\x13\x00\x00\x00\x10isMaster\x00\x01\x00\x00\x00\x00"

func TestServersOutgrowTheRuntimesLimitOnOpenFiles(t *testing.T) {
	const connections = 1200
	r := mustRender(t, options(t, "nginx-workers=1"))
	for workload, server := range map[string]struct {
		port, request, reply string
		flags                []string
	}{
		"user-mongodb":        {"27017", isMaster, "ismaster", nil},
		"home-timeline-redis": {"6379", "PING\r\n", "PONG", []string{"--port", "6379", "--bind", "127.0.0.1", "-::1"}},
		"user-memcached":      {"11211", "version\r\n", "VERSION", []string{"--port=11211", "--listen=" + strings.Join(loopbacks(), ","), "--user=nobody"}},
		// No gateway runs behind it.
		frontend: {"8080", "GET / HTTP/1.1\r\nHost: any\r\n\r\n", "502 Bad Gateway", nil},
	} {
		t.Run(workload, func(t *testing.T) {
			port := startAsInAPod(t, r, workload, server.port, server.flags)
			open := func(host string) error {
				connection, err := net.Dial("tcp", net.JoinHostPort(host, port))
				if err != nil {
					return err
				}
				t.Cleanup(func() { _ = connection.Close() })
				must(t, connection.SetDeadline(time.Now().Add(30*time.Second)))
				_, _ = io.WriteString(connection, server.request) // A failure shows in the reply.
				reply := make([]byte, 4096)
				if n, err := connection.Read(reply); !strings.Contains(string(reply[:n]), server.reply) {
					return fmt.Errorf("the reply is %q (%w)", reply[:n], err)
				}
				return nil
			}
			for _, host := range loopbacks() {
				apptest.Eventually(t, "an answer at "+host, func() error { return open(host) })
			}
			for i := range connections {
				if err := open("127.0.0.1"); err != nil {
					t.Fatalf("connection %d: %v", i+1, err)
				}
			}
		})
	}
}

func loopbacks() []string {
	if addresses, _ := os.ReadFile("/proc/net/if_inet6"); strings.Contains(string(addresses), " lo\n") {
		return []string{"127.0.0.1", "::1"}
	}
	return []string{"127.0.0.1"}
}

// startAsInAPod runs a workload's command and environment under containerd's soft limit on open files. Only the
// folders and addresses are changed. It returns the port that stands for the pod's.
func startAsInAPod(t *testing.T, r rendering, workload, podPort string, flags []string) string {
	t.Helper()
	container, dir, port := r.pod(workload).Containers[0], t.TempDir(), apptest.FreePort(t)
	// The official mongo image sets this, and MongoDB 8 then refuses to start on Linux 6.19 or later.
	env := []string{"PATH=" + os.Getenv("PATH"), "GLIBC_TUNABLES=glibc.pthread.rseq=0"}
	changes := []string{
		"--bind_ip_all", "--bind_ip=" + strings.Join(loopbacks(), ","), "127.0.0.1:8081", "127.0.0.1:" + apptest.FreePort(t),
		"listen " + podPort, "listen 127.0.0.1:" + port, "[::]:" + podPort, "[::1]:" + port, podPort, port,
	}
	if len(loopbacks()) == 1 {
		changes = append(changes, "/proc/net/if_inet6", filepath.Join(dir, "absent"))
	}
	for _, variable := range container.Env {
		env, changes = append(env, variable.Name+"="+variable.Value), append(changes, "$("+variable.Name+")", variable.Value)
	}
	for _, mount := range container.VolumeMounts {
		changes = append(changes, mount.MountPath, dir)
	}
	local := strings.NewReplacer(changes...)
	for _, volume := range r.pod(workload).Volumes {
		if volume.ConfigMap != nil {
			for name, text := range r.data["ConfigMap/"+volume.ConfigMap.Name] {
				writeFiles(t, dir, map[string]string{name: local.Replace(text)})
			}
		}
	}

	command := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -Sn 1024 && exec "$@"`, "runtime")
	for _, word := range append(container.Command, flags...) {
		command.Args = append(command.Args, local.Replace(word))
	}
	var log strings.Builder
	command.Env, command.Stdout, command.Stderr = env, &log, &log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	must(t, command.Start())
	t.Cleanup(func() {
		if _ = command.Wait(); t.Failed() {
			t.Logf("the log ends with:\n%s", log.String()[max(0, log.Len()-1000):])
		}
	})
	return port
}
