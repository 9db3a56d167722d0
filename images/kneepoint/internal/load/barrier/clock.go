package barrier

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// ClockPath is where the barrier tells the time, to clients outside the cluster.
const ClockPath = "/clock"

type reading struct {
	Namespace string    `json:"namespace"`
	Now       time.Time `json:"now"`
}

// NewClock tells the time, and which run's namespace it is in.
func NewClock(namespace string, now func() time.Time) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(reading{namespace, now()}) })
}

// Skew returns how far this machine's clock is ahead of the barrier's at host:port, to within half a round trip.
// It fails unless that barrier is the namespace's, as a node's private address may be a stranger's on another network.
func Skew(ctx context.Context, address, namespace string) (skew time.Duration, err error) {
	const readings = 9
	client := newClient()
	defer client.GetClient().CloseIdleConnections()
	quickest := time.Duration(1<<63 - 1)
	for range readings {
		var told reading
		asked := time.Now()
		response, err := client.R().SetContext(ctx).Get("http://" + address + ClockPath)
		took := time.Since(asked)
		if err != nil {
			return 0, err
		}
		if json.Unmarshal(response.Body(), &told) != nil || told.Namespace != namespace {
			return 0, fmt.Errorf("what answers at %s is not this run's start barrier", address)
		}
		if took < quickest {
			quickest, skew = took, asked.Add(took/2).Sub(told.Now)
		}
	}
	return skew, nil
}
