// Package bench times the analysis of 10,000 and 100,000 traces, from the bytes of Jaeger's replies to the summary
// and the export, and checks the targets.
//
// On 2 AMD EPYC cores, 10,000 compose traces took 1.78 s and 275 MiB, and 100,000 mixed ones 5.25 s and 505 MiB.
package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/tests/harness/jaegertest"
)

const (
	baseCount   = 10_000
	mostSeconds = 5
	mostMiB     = 500
	// mostGrowth is ten times, with room for the noise of one measurement.
	mostGrowth = 12.5
	perReply   = 500
	// idPrefix begins every trace id in the prepared reply, and is replaced so that no trace repeats.
	idPrefix = "abcdef0123456789"
)

type measurement struct {
	Seconds, CPUSeconds, PeakMiB, JSONMB float64
}

var (
	tracesFlag  = flag.Int("traces", 0, "measure only this many traces, a multiple of 10,000, and print JSON")
	composeFlag = flag.Bool("compose", false, "with -traces, use only the largest request type")
)

// TestMain makes a single measurement when inOwnProcess starts the test's program.
func TestMain(m *testing.M) {
	flag.Parse()
	if *tracesFlag == 0 {
		m.Run()
	} else if err := measure(*tracesFlag, *composeFlag); err != nil {
		log.Fatal(err)
	}
}

func BenchmarkAnalysis(b *testing.B) {
	for b.Loop() {
		if err := compare(); err != nil {
			b.Fatal(err)
		}
	}
}

func compare() error {
	fmt.Printf("%-9s %8s %8s %8s %8s %9s\n", "workload", "traces", "JSON MB", "seconds", "CPU s", "peak MiB")
	mixed, mixedErr := inOwnProcess("mixed", baseCount)
	compose, composeErr := inOwnProcess("compose", baseCount)
	tenfold, tenfoldErr := inOwnProcess("mixed", 10*baseCount)
	if err := errors.Join(mixedErr, composeErr, tenfoldErr); err != nil {
		return err
	}
	slower, larger := tenfold.Seconds/mixed.Seconds, tenfold.PeakMiB/mixed.PeakMiB
	fmt.Printf("Ten times the traces took %.1f times the time and %.1f times the memory, on %d CPUs.\n", slower, larger, runtime.NumCPU())
	switch {
	case max(mixed.Seconds, compose.Seconds) > mostSeconds || max(mixed.PeakMiB, compose.PeakMiB) > mostMiB:
		return fmt.Errorf("%d traces may take at most %d s and %d MiB", baseCount, mostSeconds, mostMiB)
	case max(slower, larger) > mostGrowth:
		return errors.New("the growth is more than linear")
	}
	return nil
}

// inOwnProcess gives each measurement a peak memory of its own.
func inOwnProcess(workload string, count int) (m measurement, err error) {
	self, err := os.Executable()
	if err != nil {
		return m, err
	}
	cmd := exec.Command(self, "-traces", strconv.Itoa(count), "-compose="+strconv.FormatBool(workload == "compose"))
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &m)
	}
	if err == nil {
		fmt.Printf("%-9s %8d %8.0f %8.2f %8.2f %9.0f\n", workload, count, m.JSONMB, m.Seconds, m.CPUSeconds, m.PeakMiB)
	}
	return m, err
}

func measure(count int, composeOnly bool) error {
	if count < 0 || count%baseCount != 0 {
		return fmt.Errorf("-traces must be a multiple of %d", baseCount)
	}
	start := time.Now()
	var resources []jaegertest.Object
	for i := range perReply {
		request := jaegertest.Mixed(i)
		if composeOnly {
			request = jaegertest.Compose
		}
		resources = append(resources, request.Trace(fmt.Sprintf("%s%016x", idPrefix, i), "bench", start.Add(time.Second))...)
	}
	replies := &replayer{reply: jaegertest.Reply(resources)}
	runtime.GC()

	began := time.Now()
	sample := traces.Jaeger{URL: "http://127.0.0.1", Transport: replies}.Sample(context.Background(),
		traces.Query{Service: traces.FrontEnd, Run: "bench", From: start, To: start.Add(time.Minute), Count: count})
	export, err := sample.Export(128 << 10)
	took := time.Since(began)
	if err != nil {
		return err
	}
	if sample.Summary.Traces != count || export == nil {
		return fmt.Errorf("%d of %d traces were analysed, and %d bytes exported", sample.Summary.Traces, count, len(export))
	}
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		return err
	}
	peak := float64(used.Maxrss) / (1 << 10)
	if runtime.GOOS == "darwin" { // It counts bytes, where Linux counts KiB.
		peak /= 1 << 10
	}
	return json.NewEncoder(os.Stdout).Encode(measurement{
		Seconds: took.Seconds(), CPUSeconds: time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds(),
		PeakMiB: peak, JSONMB: float64(replies.sent.Load()) * float64(len(replies.reply)) / 1e6,
	})
}

// replayer answers every search from memory, so that Jaeger's own time is left out.
type replayer struct {
	reply []byte
	sent  atomic.Int64
}

func (r *replayer) RoundTrip(*http.Request) (*http.Response, error) {
	body := bytes.ReplaceAll(r.reply, []byte(idPrefix), fmt.Appendf(nil, "%016x", r.sent.Add(1)))
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}
