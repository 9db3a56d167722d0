package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/kneepoint/internal/cluster"
	"kneepoint/images/kneepoint/internal/deploy"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Deploy renders the application, checks it against the policies, and runs it in a namespace of the run's own.
func (s Steps) Deploy(ctx context.Context, run record.Result) error {
	started, options := time.Now(), run.Plan.Deployment
	if err := deploy.CheckCPUs(run); err != nil {
		return err
	}
	var rendered deploy.Rendered
	var err error
	if options.Own == nil {
		rendered.Objects, err = s.manifests(ctx, run.Plan)
	} else if err = s.checkStillLoadable(ctx, run); err == nil {
		rendered, err = s.renderOwn(ctx, run)
	}
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, spec.Seconds(run.Plan.RolloutTimeoutS))
	defer cancel()
	if err := s.makeNamespace(ctx, run); err != nil {
		return err
	}
	for _, name := range rendered.Secrets {
		if err := s.Namespaces.CopySecret(ctx, name, options.Namespace); err != nil {
			return fmt.Errorf("deploy.secrets: in namespace %s: %w", s.Home, err)
		}
	}
	if err := s.Workloads.Apply(ctx, options.Namespace, rendered.Objects); err != nil {
		return err
	}
	if run.Plan.Outside {
		if err := s.openToClients(ctx, run, rendered.Objects); err != nil {
			return fmt.Errorf("load-from: %w", err)
		}
	}
	s.say("Applied %d objects to namespace %s; waiting for the pods", len(rendered.Objects), options.Namespace)
	if err := s.awaitApplication(ctx, run); err != nil {
		ctx := context.WithoutCancel(ctx)
		return cmp.Or(s.checkNamespace(ctx, run), s.blameNodes(ctx, run, err))
	}

	s.say("Every pod is ready after %s", time.Since(started).Round(time.Second))
	return s.notePods(ctx, run, func(*record.Result) {})
}

// fitted adds what a saved deployment leaves out.
func (s Steps) fitted(p spec.Plan) spec.Deployment {
	p.Deployment.WorkflowNamespace, p.Deployment.Barrier = s.Home, p.Load.Pods > 1 || p.Outside
	return p.Deployment
}

func (s Steps) manifests(ctx context.Context, p spec.Plan) ([]*unstructured.Unstructured, error) {
	objects, err := deploy.Render(ctx, s.fitted(p))
	if err != nil {
		return nil, err
	}
	return objects, deploy.CheckPolicies(ctx, objects)
}

func (s Steps) makeNamespace(ctx context.Context, run record.Result) error {
	options := run.Plan.Deployment
	err := s.Namespaces.CreateNamespace(ctx, options.Namespace, run.Run, run.Workflow, run.WorkflowUID, run.Plan.Keep)
	if err != nil || options.PullSecret == "" {
		return err
	}
	if err := s.Namespaces.CopySecret(ctx, options.PullSecret, options.Namespace); err != nil {
		return fmt.Errorf("pull-secret: %w", err)
	}
	return nil
}

// notePods saves the measured pods as they are now, with any other change, so that record can tell which restarted.
func (s Steps) notePods(ctx context.Context, run record.Result, change func(*record.Result)) error {
	pods, err := s.measuredPods(ctx, run.Plan.Deployment)
	if err != nil {
		return err
	}
	return s.Runs.Update(ctx, run.Run, func(saved *record.Result) {
		images := cluster.Images(pods)
		noteChangedImages(saved, images)
		saved.Images, saved.Pods = images, cluster.RestartMarks(pods)
		change(saved)
	})
}

// awaitApplication forms the stores, without which the services never become ready, and then waits for every pod.
func (s Steps) awaitApplication(ctx context.Context, run record.Result) error {
	p, namespace := run.Plan, run.Plan.Deployment.Namespace
	_, err := s.callHook(ctx, run, hook.Form, spec.MaxTime, hook.Request{})
	if err == nil {
		err = s.Workloads.AwaitReady(ctx, namespace)
	} else if unready := s.Workloads.Unready(context.WithoutCancel(ctx), namespace); unready != nil {
		// A store that can't be formed is usually a pod that can't start.
		err = errors.Join(unready, err)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the application can't become ready: %w", err)
	} else if err != nil {
		return fmt.Errorf("the application is not ready (rollout-timeout is %s): %w", spec.Seconds(p.RolloutTimeoutS), err)
	}
	return nil
}

// blameNodes puts the trouble of any measured node before a failure that it would explain.
func (s Steps) blameNodes(ctx context.Context, run record.Result, failure error) error {
	return errors.Join(s.checkNodesAreUp(ctx, run), failure)
}
