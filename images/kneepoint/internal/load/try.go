package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/kneepoint/internal/spec/folder"
)

// tryPatience lets a pod with no readiness probe finish starting. It is a variable so that tests need not wait.
var tryPatience = time.Minute

// unanswered is a try that may succeed later, unlike one whose script doesn't load.
type unanswered struct{ error }

// A scriptTrier can run a user's script a few times, to see that it works.
type scriptTrier interface {
	tryScript(ctx context.Context, part *record.Part) error
}

func (j job) onlyTries() bool { return j.IsOwn() && j.request.Trial == 0 }

// try waits until a user's application answers its requests rightly with no load. One that doesn't has no knee to find:
// a path or a token is wrong, or a reset has lost its data.
func (j job) try(ctx context.Context, generator driver, part *record.Part) (failure error) {
	if j.own == nil {
		return nil
	}
	attempt := func() error { return j.tryList(ctx) }
	if j.Workload != spec.RequestList {
		attempt = func() error { return generator.(scriptTrier).tryScript(ctx, part) }
	}
	patience, cancel := context.WithTimeout(ctx, tryPatience)
	defer cancel()
	_ = poll.Until(patience, 2*time.Second, func() error {
		failure = attempt()
		if _, mayPass := errors.AsType[unanswered](failure); mayPass {
			return failure
		}
		return nil
	})
	if _, gaveUp := errors.AsType[unanswered](failure); gaveUp {
		return fmt.Errorf("with no load, after %s of trying: %w", tryPatience, failure)
	}
	return failure
}

func (j job) tryList(ctx context.Context) error {
	client := j.client()
	defer client.CloseIdleConnections()
	for i, template := range j.own.list.Requests {
		if j.Requests[i].Weight == 0 {
			continue
		}
		waiting, cancel := context.WithTimeout(ctx, k6Timeout(j.Load))
		status, body, err := j.send(waiting, client, template)
		cancel()
		if err == nil {
			err = checkReply(template.Expect, status, body)
		}
		if err != nil {
			return unanswered{fmt.Errorf("the request %s failed: %w", template.Name, err)}
		}
	}
	return nil
}

// checkReply has the rule of the scripts' list.js and list.lua.
func checkReply(expect folder.Expect, status int, body string) error {
	got := "an empty body"
	if strings.TrimSpace(body) != "" {
		got = fmt.Sprintf("the body %.120q", brief(body))
	}
	switch {
	case len(expect.Status) > 0 && !slices.Contains(expect.Status, status):
		return fmt.Errorf("it got status %d, not %s, with %s", status, strings.Trim(fmt.Sprint(expect.Status), "[]"), got)
	case len(expect.Status) == 0 && (status < 200 || status > 299):
		return fmt.Errorf("it got status %d, with %s", status, got)
	case !strings.Contains(body, expect.Contains):
		return fmt.Errorf("it got %s, which doesn't contain %q", got, expect.Contains)
	}
	return nil
}
