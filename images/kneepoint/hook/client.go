package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// DefaultTimeout limits a request that gives no timeout.
	DefaultTimeout = 10 * time.Minute
	retryPause     = 200 * time.Millisecond
	// The application is told to give up this long before the caller does, so that its reason arrives.
	replyMargin = 3 * time.Second
)

// A Service without a ready pod may drop packets, so a connection attempt is cut short and repeated.
var httpClient = &http.Client{Transport: &http.Transport{
	DialContext:       (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
	DisableKeepAlives: true,
}}

// Call posts a request to a hook of the server at address, and repeats it while the server can't be reached.
// The context's deadline limits the application's work too. The application's lines go to log.
func Call(ctx context.Context, address string, name Name, request Request, log io.Writer) (last Reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return last, err
	}
	var cause error
	err = wait.PollUntilContextCancel(ctx, retryPause, true, func(ctx context.Context) (bool, error) {
		reply, err := post(ctx, address+"/"+string(name), body, log)
		if last = reply; err == nil || cause == nil || ctx.Err() == nil {
			cause = err
		}
		// Data that is half written can't be written again.
		failure, _ := errors.AsType[*net.OpError](err)
		return err == nil || (name == Prepare && (failure == nil || failure.Op != "dial")), nil
	})
	switch {
	case err != nil || cause != nil:
		return last, fmt.Errorf("no answer to the hook %s at %s: %w", name, address, cmp.Or(cause, err))
	case last.Error != "":
		return last, errors.New(last.Error)
	}
	return last, nil
}

func post(ctx context.Context, address string, body []byte, log io.Writer) (Reply, error) {
	if deadline, limited := ctx.Deadline(); limited {
		left := time.Until(deadline)
		address += fmt.Sprintf("?%s=%s", TimeoutParameter, max(left-min(replyMargin, left/4), time.Millisecond).Round(time.Millisecond))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	for lines := json.NewDecoder(response.Body); ; {
		var reply Reply
		if err := lines.Decode(&reply); err != nil {
			return reply, fmt.Errorf("the reply, of status %d, is not a hook's or was cut short: %w", response.StatusCode, err)
		}
		if reply.Log != "" {
			_, _ = fmt.Fprintln(log, reply.Log)
		}
		if reply.Done || reply.Error != "" {
			return reply, nil
		}
	}
}
