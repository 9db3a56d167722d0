// Package perf samples every CPU of a node with Linux's perf, and makes a profile of a window that is given afterwards.
//
// perf only records. Its own naming of frames looks for an ended process's files in perf's container, where another
// libc or nginx would give wrong names, and it can't read a stripped Go program.
package perf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	mostHertz = 499
	// windowSamples bounds the memory and the time that a profile takes to make.
	windowSamples = 300_000
	// recordedSamples fit in mostRecorded even if every stack is as deep as the kernel allows.
	recordedSamples = 2_000_000
	mostRecorded    = "2G"
)

// Options say how to record.
type Options struct {
	// Program is perf's path or name, and Folder takes its data.
	Program, Folder string
	// Longest is the most that recording may last, and Window the planned length of the part that will be wanted.
	Longest, Window time.Duration
}

// Window is the part of a recording that is wanted.
type Window struct {
	Start, End time.Time
	// Workloads maps pods' UIDs to their workloads.
	Workloads map[string]string
}

// Recorder is a running perf.
type Recorder struct {
	recording recording
	stop      context.CancelFunc
	// Once ended is closed, err and recording no longer change.
	ended chan struct{}
	err   error
}

// recording is what perf wrote, and what was seen beside it.
type recording struct {
	path        string
	cpus, hertz int
	from, until time.Time
	sightings   []sighting
}

func period(hertz int) time.Duration { return time.Second / time.Duration(hertz) }

// chooseHertz gives a rate that shares no factor with 10, so that samples don't keep step with timers.
func chooseHertz(cpus int, longest, window time.Duration) int {
	allowed := func(samples float64, length time.Duration) float64 {
		return samples / float64(cpus) / max(length.Seconds(), 1)
	}
	hertz := max(1, int(min(mostHertz, allowed(windowSamples, window), allowed(recordedSamples, longest))))
	for hertz%2 == 0 || hertz%5 == 0 {
		hertz--
	}
	return hertz
}

// Start returns when perf is recording. The recording ends with ctx, if Longest or a call of Profile doesn't end it first.
func Start(ctx context.Context, options Options) (*Recorder, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, options.Longest)
	r := &Recorder{stop: stop, ended: make(chan struct{}), recording: recording{
		path: filepath.Join(options.Folder, "perf.data"), cpus: len(stat.CPU), hertz: chooseHertz(len(stat.CPU), options.Longest, options.Window),
	}}
	began := make(chan struct{})
	go func() {
		r.err = r.run(ctx, options.Program, proc, began)
		stop()
		close(r.ended)
	}()
	select {
	case <-began:
		return r, nil
	case <-r.ended:
		return nil, cmp.Or(r.err, errors.New("perf ended before it began to record"))
	}
}

func (r *Recorder) run(ctx context.Context, program string, proc procfs.FS, began chan<- struct{}) error {
	data, dataErr := os.Create(r.recording.path)
	acks, perfAcks, pipeErr := os.Pipe()
	defer func() { _, _ = data.Close(), acks.Close() }()
	// A period, unlike a frequency, is never lowered silently to suit the kernel's limit.
	cmd := exec.CommandContext(ctx, program, "record", "--all-cpus", "--event=cpu-clock", "--call-graph=fp", "--clockid=realtime",
		"--count="+strconv.Itoa(int(period(r.recording.hertz))), "--no-buildid", "--no-bpf-event", "--proc-map-timeout=5000",
		"--max-size="+mostRecorded, "--control=fd:0,3", "--output=-")
	control, controlErr := cmd.StdinPipe()
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.WaitDelay = data, &said, []*os.File{perfAcks}, 30*time.Second
	stopped := make(chan time.Time, 1)
	cmd.Cancel = func() error {
		stopped <- time.Now()
		_, err := io.WriteString(control, "stop\n")
		return err
	}
	err := cmp.Or(dataErr, pipeErr, controlErr)
	if err == nil {
		err = cmd.Start()
	}
	_ = perfAcks.Close()
	if err != nil {
		return err
	}
	finish := watchCgroups(proc)
	// perf answers only when its events are enabled. If it ends instead, Wait says why.
	_, _ = io.WriteString(control, "ping\n")
	if _, err := acks.Read(make([]byte, 1)); err == nil {
		r.recording.from = time.Now()
		close(began)
	}
	err = cmd.Wait()
	select {
	case r.recording.until = <-stopped:
	default:
		r.recording.until = time.Now()
	}
	r.recording.sightings = finish()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		// After a bad option, perf goes on to print its usage.
		return fmt.Errorf("perf failed (%w): %.600s", err, strings.Join(strings.Fields(said.String()), " "))
	}
	return nil
}

// Profile ends the recording, once the window has passed by this node's clock, and makes the window's profile.
func (r *Recorder) Profile(node string, window Window) (record.NodeProfile, error) {
	select {
	case <-time.After(min(time.Until(window.End), 10*time.Second)):
	case <-r.ended:
	}
	if err := r.Stop(); err != nil {
		return record.NodeProfile{}, err
	}
	return r.recording.profile(node, window, thisMachine())
}

// Stop ends the recording, and says whether perf failed. It can be repeated.
func (r *Recorder) Stop() error {
	r.stop()
	<-r.ended
	return r.err
}
