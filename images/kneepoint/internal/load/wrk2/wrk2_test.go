package wrk2

import (
	"math"
	"testing"
)

func TestDueBy(t *testing.T) {
	// Ten connections at 100/s each send every 100 ms.
	for _, c := range []struct {
		thread        Thread
		seconds, want float64
	}{
		{Thread{Giltene, 100, 10, false}, -1, 0},
		{Thread{Giltene, 100, 10, false}, 0.012, 3},
		{Thread{Giltene, 100, 10, false}, 1.05, 110},
		{Thread{DSB, 100, 10, false}, 0.09, 0},
		{Thread{DSB, 100, 10, false}, 1.05, 100},
		{Thread{DSB, 100, 10, true}, 1.05, 104.55},
	} {
		if got := c.thread.DueBy(c.seconds); math.Abs(got-c.want) > 1e-6 {
			t.Errorf("%+v by %g s: %g, want %g", c.thread, c.seconds, got, c.want)
		}
	}
}
