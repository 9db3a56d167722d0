//go:build integration

package outside

import (
	"context"
	"math"
	"testing"
	"time"
)

func TestAPartIsMeasuredByK6AndTimedByTheClustersClock(t *testing.T) {
	r := newRun(t)
	Silence = time.Minute
	t.Cleanup(func() { Silence = 3 * time.Second })
	ctx, stop := context.WithCancel(t.Context())
	ended := r.serve(ctx, t, "a")
	part := <-r.parts
	if stop(); <-ended != nil || part.Due < 150 || part.Client == nil {
		t.Fatalf("got %+v", part)
	}
	const hourInMS = 3_600_000
	if client, ago := *part.Client, time.Since(part.End); math.Abs(client.ClockSkewMS-hourInMS) > 100 || client.RoundTripMS <= 0 || ago < time.Hour || ago > time.Hour+time.Minute {
		t.Errorf("the client is %+v, and its window ended %s ago", client, ago)
	}
}
