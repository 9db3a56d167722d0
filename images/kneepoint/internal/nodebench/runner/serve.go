package runner

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/plumbing/process"
)

// Serve runs the servers of a test that shares its node with them, until ctx ends or one of them does.
// Those of every thread mode start at once, as an idle one costs nothing.
func (p Pod) Serve(ctx context.Context) error {
	if !p.Job.Test.SharesNode() {
		return fmt.Errorf("the test %s has no server in its own pod", p.Job.Test.Name)
	}
	server := p.Job.Test.Servers[0]
	values := p.values()
	values.Host, values.Port = loopback, server.Port
	if err := writeFiles(server.Files, values); err != nil {
		return err
	}
	group, serving := errgroup.WithContext(ctx)
	for _, process := range p.localServers(values) {
		group.Go(func() error { return p.serveOne(serving, server, process) })
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (p Pod) localServers(values nodebench.Values) (all []nodebench.Values) {
	for _, threads := range p.threadCounts() {
		all = append(all, p.processes(values, threads)...)
	}
	return lo.UniqBy(all, func(process nodebench.Values) int { return process.Port })
}

func (p Pod) serveOne(ctx context.Context, server nodebench.Server, values nodebench.Values) error {
	words, commandErr := values.Command(server.Command)
	settings, envErr := values.Each(server.Env)
	if err := errors.Join(commandErr, envErr); err != nil {
		return err
	}
	cmd, err := command(ctx, words, p.Folder)
	if err != nil {
		return err
	}
	for name, value := range settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdout, cmd.Stderr = p.Log, p.Log
	// SIGTERM lets a server such as nginx end its workers too.
	defer process.Tie(cmd, syscall.SIGTERM)()
	err = cmd.Run()
	return errors.Join(fmt.Errorf("%s on port %d has ended", server.Name, values.Port), err)
}
