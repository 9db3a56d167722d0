// Package promtest starts a real Prometheus for a test, which either scrapes or holds given samples.
package promtest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/observe"
	"kneepoint/images/socialnetwork/apptest"
)

// Server is a running Prometheus.
type Server struct {
	observe.Client
	URL string
}

// Serve starts a program of the Prometheus family on loopback until the test ends, and returns its address once path answers.
func Serve(t *testing.T, path, program string, args ...string) string {
	t.Helper()
	address := "127.0.0.1:" + apptest.FreePort(t)
	command := exec.CommandContext(t.Context(), program, append(args, "--web.listen-address="+address)...)
	if err := command.Start(); err != nil {
		t.Fatalf("%v: `make tools` installs it", err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	apptest.Eventually(t, program+" to start", func() error {
		response, err := http.Get("http://" + address + path)
		if err != nil {
			return err
		}
		if err := response.Body.Close(); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", path, response.Status)
		}
		return nil
	})
	return address
}

// Scraping starts a Prometheus with a configuration.
func Scraping(t *testing.T, config string) Server { return start(t, t.TempDir(), config) }

// Holding starts a Prometheus that has a history.
func Holding(t *testing.T, history *History) Server {
	t.Helper()
	folder := t.TempDir()
	samples := write(t, "samples.txt", history.text.String()+"# EOF\n")
	if output, err := exec.CommandContext(t.Context(), "promtool", "tsdb", "create-blocks-from", "openmetrics", samples, folder).CombinedOutput(); err != nil {
		t.Fatalf("promtool: %v: %s", err, output)
	}
	return start(t, folder, "")
}

func start(t *testing.T, data, config string) Server {
	t.Helper()
	url := "http://" + Serve(t, "/-/ready", "prometheus", "--config.file="+write(t, "prometheus.yaml", config), "--storage.tsdb.path="+data)
	client, err := observe.NewClient(url, http.DefaultTransport)
	if err != nil {
		t.Fatal(err)
	}
	return Server{Client: client, URL: url}
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// History is samples, at seconds from its origin.
type History struct {
	Origin time.Time
	text   strings.Builder
}

// At returns the moment of a second.
func (h *History) At(second float64) time.Time {
	return h.Origin.Truncate(time.Second).Add(time.Duration(second * float64(time.Second)))
}

// Add samples a series, written as name{label="value",...}, at the given seconds.
func (h *History) Add(series string, value func(second float64) float64, seconds []float64) {
	for _, second := range seconds {
		fmt.Fprintf(&h.text, "%s %f %.3f\n", series, value(second), float64(h.At(second).UnixMilli())/1000)
	}
}

// Every returns the seconds from first to last at an interval.
func Every(interval, first, last float64) []float64 {
	var seconds []float64
	for second := first; second <= last; second += interval {
		seconds = append(seconds, second)
	}
	return seconds
}

// Steady is a gauge that doesn't change.
func Steady(value float64) func(float64) float64 { return func(float64) float64 { return value } }

// Growing is a counter that grows at a rate between two seconds, and at five times that outside them,
// so that a sample from outside spoils a mean.
func Growing(rate, from, to float64) func(float64) float64 {
	return func(second float64) float64 {
		inside := min(max(second, from), to) - from
		return 1000*rate + rate*inside + 5*rate*(second-inside)
	}
}
