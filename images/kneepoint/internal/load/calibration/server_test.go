package calibration

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func start(t *testing.T, capacity float64) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), listener, capacity) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

// pipeline sends count requests on one connection, and returns it with a function that reads one reply.
func pipeline(t *testing.T, address, path string, count int) (net.Conn, func()) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.WriteString(conn, strings.Repeat("GET "+path+" HTTP/1.1\r\nHost: a\r\n\r\n", count)); err != nil {
		t.Fatal(err)
	}
	reader := bufio.NewReader(conn)
	return conn, func() {
		t.Helper()
		response, err := http.ReadResponse(reader, nil)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("got %v, %v", response, err)
		}
		_ = response.Body.Close()
	}
}

func TestConnectionsShareOneCapacity(t *testing.T) {
	address, began := start(t, 200), time.Now()
	var reads []func()
	for range 10 {
		_, read := pipeline(t, address, "/", 10)
		reads = append(reads, read)
	}
	for i := range 100 {
		reads[i%10]()
	}
	if took := time.Since(began); took < 500*time.Millisecond {
		t.Errorf("100 requests took %s at 200/s", took)
	}
}

// A server that slept for each request would need at least a timer's tick for each, and miss the deadline.
func TestLateWakeUpsCostNoCapacity(t *testing.T) {
	_, read := pipeline(t, start(t, 100_000), "/", 50_000)
	for range 50_000 {
		read()
	}
}

func TestABacklogDelaysNeitherProbesNorTheNextTrial(t *testing.T) {
	address := start(t, 20)
	backlog, read := pipeline(t, address, "/", 2000) // 100 s of work
	read()
	_, readProbe := pipeline(t, address, "/readyz", 1)
	readProbe()
	_ = backlog.Close()
	_, readNext := pipeline(t, address, "/", 1)
	readNext()
}
