// Package runner runs one node benchmark's tool inside its pod, and turns what the tool prints into scores.
package runner

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/kneepoint/internal/plumbing/poll"
)

const (
	loopback = "127.0.0.1"
	// iperf3's server opens its port anew after each client.
	settleTime   = 250 * time.Millisecond
	pollInterval = 200 * time.Millisecond
)

// Pod is one job on one node.
type Pod struct {
	Job nodebench.Job
	// Node is the one that is measured, and is empty for a test of the cluster. Topology is that of the pod's own.
	Node     string
	Topology Topology
	// Folder is empty and writable.
	Folder string
	// Kneepoint is the path of this program.
	Kneepoint string
	Log       io.Writer
}

// Run returns a score for each thread mode. One that fails or hangs doesn't stop the next.
func (p Pod) Run(ctx context.Context) []nodebench.Score {
	values, err := p.prepare(ctx)
	if err != nil {
		return nodebench.Unmeasured(p.Job, p.Node, nodebench.Failed, err.Error())
	}
	var scores []nodebench.Score
	for _, mode := range p.Job.ThreadModes() {
		s := nodebench.New(p.Job.Test, mode, p.Node)
		s.Threads, err = p.Topology.threadsFor(p.Job.Test, mode)
		if same := slices.IndexFunc(scores, func(done nodebench.Score) bool { return done.Threads == s.Threads }); same >= 0 {
			s = scores[same]
			s.Mode, s.SameAs = mode, s.Mode
		} else if err == nil {
			err = p.measure(ctx, &s, p.processes(values, s.Threads))
		}
		if err != nil {
			s.Status, s.Reason = nodebench.Failed, err.Error()
		}
		scores = append(scores, s)
	}
	return scores
}

func (p Pod) values() nodebench.Values {
	values := p.Job.Values()
	values.Dir, values.Kneepoint = p.Folder, p.Kneepoint
	return values
}

// prepare waits for the servers, and does what the test needs done once.
func (p Pod) prepare(ctx context.Context) (values nodebench.Values, err error) {
	test := p.Job.Test
	values = p.values()
	values.Threads = p.Topology.Threads
	if len(test.Servers) > 0 {
		if values, err = p.reachServers(ctx, values); err != nil {
			return values, err
		}
	}
	if err := writeFiles(test.Files, values); err != nil || len(test.Prepare) == 0 {
		return values, err
	}
	words, err := values.Command(test.Prepare)
	if err == nil {
		_, err = execute(ctx, words, p.Folder, p.Job.StartLimit())
	}
	if err != nil {
		return values, fmt.Errorf("preparing: %w", err)
	}
	return values, nil
}

// reachServers gives the command an address in place of a name, so that no look-up is ever part of a latency.
func (p Pod) reachServers(ctx context.Context, values nodebench.Values) (_ nodebench.Values, err error) {
	ctx, cancel := context.WithTimeout(ctx, p.Job.StartLimit())
	defer cancel()
	server := p.Job.Test.Servers[len(p.Job.Test.Servers)-1]
	values.Port = server.Port
	if !p.Job.Test.SharesNode() {
		values.Host = p.Job.Hosts(server, p.Node)[0]
		values.Host, err = reach(ctx, values.Address())
		return values, err
	}
	values.Host = loopback
	for _, process := range p.localServers(values) {
		if _, err := reach(ctx, process.Address()); err != nil {
			return values, err
		}
	}
	return values, nil
}

// reach waits until an address accepts a connection, and returns the IP address that did.
func reach(ctx context.Context, address string) (string, error) {
	var connection net.Conn
	err := poll.Until(ctx, pollInterval, func() (err error) {
		connection, err = (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, "tcp", address)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("the server never answered: %w", err)
	}
	_ = connection.Close()
	host, _, err := net.SplitHostPort(connection.RemoteAddr().String())
	return host, err
}

// measure keeps no figure unless every iteration gave one, since those that survive a fault are no fair sample.
func (p Pod) measure(ctx context.Context, s *nodebench.Score, processes []nodebench.Values) error {
	var values []float64
	s.Start = time.Now().UTC()
	defer func() { s.End = time.Now().UTC() }()
	for i := 1; i <= p.Job.Iterations; i++ {
		if len(p.Job.Test.Servers) > 0 {
			time.Sleep(settleTime)
		}
		value, err := p.iterate(ctx, processes)
		if err != nil {
			return fmt.Errorf("iteration %d: %w", i, err)
		}
		_, _ = fmt.Fprintf(p.Log, "%s, iteration %d of %d: %g %s\n", s.Title(), i, p.Job.Iterations, value, s.Unit)
		values = append(values, value)
	}
	s.Measure(values)
	return nil
}

// iterate runs the processes at once, and sums their figures.
func (p Pod) iterate(ctx context.Context, processes []nodebench.Values) (float64, error) {
	figures := make([]float64, len(processes))
	group, ctx := errgroup.WithContext(ctx)
	for i, values := range processes {
		group.Go(func() error {
			words, err := values.Command(p.Job.Test.Command)
			if err != nil {
				return err
			}
			output, err := execute(ctx, words, p.Folder, p.Job.IterationLimit())
			if err == nil {
				figures[i], err = suite.Figure(p.Job.Test, words, output)
			}
			return err
		})
	}
	err := group.Wait()
	return lo.Sum(figures), err
}
