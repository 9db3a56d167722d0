package ids

import (
	"net"
	"testing"
	"time"
)

func TestReplicasNeverCollideWhateverTheClockDoes(t *testing.T) {
	now := time.Date(2051, 1, 1, 0, 0, 0, 0, time.UTC)
	seen := map[int64]bool{}
	for _, machine := range []uint16{0, 1, 65535} {
		clock := now
		g := New(machine)
		g.now = func() time.Time { return clock }
		var last int64
		for _, step := range []time.Duration{0, time.Millisecond, -time.Hour, 2 * time.Hour} {
			clock = clock.Add(step)
			for range 1000 { // More than the counter holds.
				id := g.Next()
				if id <= last || seen[id] {
					t.Fatalf("machine %d gave %d after %d (seen before: %v)", machine, id, last, seen[id])
				}
				seen[id], last = true, id
			}
		}
	}
}

func TestMachine(t *testing.T) {
	if got, err := Machine("513"); got != 513 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	for _, text := range []string{"-1", "65536", "one"} {
		if _, err := Machine(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPodsOfTheSameRankOnTwoIPv6NodesDiffer(t *testing.T) {
	if machineAt(net.ParseIP("fd00:10:244:1::2")) == machineAt(net.ParseIP("fd00:10:244:2::2")) {
		t.Error("they share a machine number")
	}
}
