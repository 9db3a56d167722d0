package load

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

// settle waits for the backlog of the warm-up or of an earlier trial to drain.
// A request waits behind that backlog, so it is gone once replies are quick or
// have stopped getting quicker. An application that is down is left for the trial to fail.
func (j job) settle(ctx context.Context) (warning string, err error) {
	patience := min(max(2*j.request.Warmup, j.request.Duration, 2*time.Second), 30*time.Second)
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	client := j.client()
	defer client.CloseIdleConnections()

	quick := min(j.SLA.Latency()/4, 100*time.Millisecond)
	var previous time.Duration
	for quickInARow, steadyInARow := 0, 0; quickInARow < 2 && steadyInARow < 4; {
		began := time.Now()
		_, _, err := j.send(waiting, client, j.cheapRequest())
		took := time.Since(began)
		var dnsError *net.DNSError
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.As(err, &dnsError):
			return "", fmt.Errorf("the load pod cannot resolve the application's name: %w", dnsError)
		case waiting.Err() != nil:
			return fmt.Sprintf("the application was still slow to answer after %s without load", patience), nil
		case err != nil:
			return fmt.Sprintf("the application was not answering before the trial: %v", err), nil
		}
		quickInARow, steadyInARow = quickInARow+1, steadyInARow+1
		if took > quick {
			quickInARow = 0
		}
		if took < previous*9/10 {
			steadyInARow = 0
		}
		previous = took
	}
	*j.settled = previous
	return "", nil
}
