package load

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// wrk2Report is what ticks.lua writes when a thread enters a new tick. Times are Unix seconds, and counts run from the thread's start.
type wrk2Report struct {
	// tick is when everything since the thread's last report happened. The thread has nothing to add to the ticks before next.
	thread, tick, next          int
	started, stopped, firstSent float64
	sent, replies, wrong        float64
	// latencies holds pairs of microseconds and count.
	latencies []float64
}

// readReports calls enter for each report, until the stream ends. The latencies last only for the call.
func readReports(stream io.Reader, enter func(wrk2Report)) {
	const headerNumbers, mostNumbers = 10, 512
	raw, numbers := make([]byte, 8*mostNumbers), make([]float64, mostNumbers)
	read := func(into []float64) bool {
		_, err := io.ReadFull(stream, raw[:8*len(into)])
		for i := range into {
			into[i] = math.Float64frombits(binary.NativeEndian.Uint64(raw[8*i:]))
		}
		return err == nil
	}
	for n := numbers; read(n[:headerNumbers]); {
		size := headerNumbers + 2*int(n[9])
		if size < headerNumbers || size > mostNumbers || !read(n[headerNumbers:size]) {
			break
		}
		enter(wrk2Report{
			thread: int(n[0]), tick: int(n[1]), next: int(n[2]), started: n[3], stopped: n[4], firstSent: n[5],
			sent: n[6], replies: n[7], wrong: n[8], latencies: n[headerNumbers:size],
		})
	}
	_, _ = io.Copy(io.Discard, stream) // A full pipe would stop wrk2.
}

// pipeReports gives a command a pipe for its reports, as file 3. drain is for after the command has ended.
func pipeReports(cmd *exec.Cmd, enter func(wrk2Report)) (drain func(), err error) {
	// os.Pipe would join Go's poller, which every report would then wake.
	var ends [2]int
	syscall.ForkLock.RLock()
	if err = syscall.Pipe(ends[:]); err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	from, to := os.NewFile(uintptr(ends[0]), "reports"), os.NewFile(uintptr(ends[1]), "reports")
	cmd.ExtraFiles = []*os.File{to}
	done := make(chan struct{})
	go func() {
		defer close(done)
		readReports(bufio.NewReaderSize(&batchingReader{Reader: from}, 64<<10), enter)
	}()
	return func() {
		_ = to.Close()
		select {
		case <-done:
		case <-time.After(cmd.WaitDelay): // A process that a user's script started still holds the pipe.
		}
		_ = from.Close()
	}, nil
}

// batchingReader lets reports gather while they are few, which saves most of the wake-ups.
type batchingReader struct {
	io.Reader
	last int
}

func (b *batchingReader) Read(into []byte) (n int, err error) {
	if b.last < 16<<10 {
		time.Sleep(10 * time.Millisecond)
	}
	b.last, err = b.Reader.Read(into)
	return b.last, err
}
