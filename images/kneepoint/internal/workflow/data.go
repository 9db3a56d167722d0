package workflow

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	prepareTimeout = 24 * time.Hour
	// prepareJobsTimeout ends before the step's own deadline, so that the step can name the Job.
	prepareJobsTimeout = 170 * time.Minute
	restoreTimeout     = 30 * time.Minute
	// checkTimeout lets an overloaded application work off its backlog, and then answer hundreds of reads.
	checkTimeout = 4 * time.Minute
	countTimeout = 30 * time.Second
)

// Prepare has the application write its data, and fits the load to what it wrote.
func (s Steps) Prepare(ctx context.Context, run record.Result) error {
	if run.Plan.Deployment.Own != nil {
		ctx, cancel := context.WithTimeout(ctx, prepareJobsTimeout)
		defer cancel()
		return s.runJobs(ctx, run, spec.PrepareStage)
	}
	return s.saveData(ctx, run, hook.Prepare, prepareTimeout)
}

// Verify has the application read its data back, and take the snapshot that resets restore.
func (s Steps) Verify(ctx context.Context, run record.Result) error {
	if run.Plan.Deployment.Own != nil {
		return s.verifyOwn(ctx, run)
	}
	return s.saveData(ctx, run, hook.Verify, restoreTimeout)
}

func (s Steps) saveData(ctx context.Context, run record.Result, name hook.Name, timeout time.Duration) error {
	file, err := s.hookFile(ctx, run.Plan)
	if err != nil {
		return err
	}
	reply, err := s.callHook(ctx, run, name, timeout, hook.Request{File: file})
	var data record.Data
	if err == nil {
		err = json.Unmarshal(reply.Data, &data)
	}
	if err != nil {
		return err
	}
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		if saved.Data = &data; reply.Friends != nil {
			saved.Plan.Load.FitToFriends(reply.Friends)
		}
	})
}

// callHook completes a request from the run. An application that has no data has no hooks, and nothing to do.
func (s Steps) callHook(ctx context.Context, run record.Result, name hook.Name, timeout time.Duration, request hook.Request) (hook.Reply, error) {
	p, application := run.Plan, run.Plan.Deployment.Application()
	if !application.HasData() {
		return hook.Reply{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request.Target, request.Parameters = p.Load.TargetURL, maps.Clone(p.Parameters)
	maps.Copy(request.Parameters, map[string]string{
		"users": fmt.Sprint(p.Data.Users), "posts-per-user": fmt.Sprint(p.Data.PostsPerUser),
		"seed-concurrency": fmt.Sprint(p.Data.Concurrency), "seed": fmt.Sprint(p.Data.Seed),
	})
	var err error
	if request.Data, err = json.Marshal(run.Data); err != nil {
		return hook.Reply{}, err
	}
	return s.Hooks(ctx, application.Hooks.URL(p.Deployment.Namespace), name, request, s.Log)
}

// restore brings back the data that the first trial had. If the snapshot was lost with its pod, the data is written again.
func (s Steps) restore(ctx context.Context, run record.Result) error {
	reply, err := s.callHook(ctx, run, hook.Restore, restoreTimeout, hook.Request{})
	if !reply.NoSnapshot {
		return err
	}
	s.say("Warning: %v; writing the data again", err)
	if err := s.Prepare(ctx, run); err != nil {
		return err
	}
	if run, err = s.Runs.Get(ctx, run.Run); err != nil {
		return err
	}
	return s.Verify(ctx, run)
}

// checkDataAfter sets a trial's DataLoss if the application has lost data, or answered writes and not stored them.
func (s Steps) checkDataAfter(ctx context.Context, run record.Result, t *record.Trial) error {
	load := hook.Trial{Requests: t.Due, Lost: t.Failed + t.Unanswered, WritesSeen: writesSeenBefore(run)}
	reply, err := s.callHook(ctx, run, hook.Check, checkTimeout, hook.Request{Trial: load})
	t.DataLoss, t.WritesSeen = reply.DataLoss, reply.WritesSeen
	return err
}

// writesSeenBefore is the latest count since the data was last written or restored.
func writesSeenBefore(run record.Result) int {
	for _, t := range slices.Backward(run.SinceResumption()) {
		if slices.ContainsFunc(run.Resets, func(reset record.Reset) bool { return reset.Lane == t.Lane && reset.BeforeTrial > t.Number }) {
			break
		}
		if t.WritesSeen != nil {
			return *t.WritesSeen
		}
	}
	return 0
}

// countData notes where the data lies after the last trial.
func (s Steps) countData(ctx context.Context, run *record.Result) {
	reply, err := s.callHook(ctx, *run, hook.Count, countTimeout, hook.Request{})
	if err == nil && reply.Data != nil {
		err = json.Unmarshal(reply.Data, &run.Data)
	}
	if err != nil {
		s.say("Warning: the stores could not be counted: %v", err)
	}
}
