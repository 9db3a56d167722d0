package load

import (
	"cmp"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/spec"
)

// What a load pod's memory goes on, from measurements that docs/trials.md lists, with a margin.
const (
	// baseBytes holds this program and an idle generator.
	baseBytes       = 128 << 20
	k6BytesPerVU    = 2 << 20
	k6BytesInFlight = 112 << 10

	wrk2BytesPerThread     = 1 << 20
	wrk2BytesPerConnection = 48 << 10
	// The dsb fork keeps 8 bytes of each request. This is for ten minutes of them.
	wrk2BytesPerRate = 8 * 600
)

// MemoryBytes is the memory that one load pod needs in a trial of this total rate, if the application is overloaded.
func MemoryBytes(c spec.Load, rate int) int64 {
	c.Pods = max(c.Pods, 1)
	podRate := c.PodRate(rate, 0)
	if c.Generator == spec.K6 {
		return baseBytes + int64(k6VUs(c, podRate))*k6BytesPerVU + int64(k6InFlight(c, podRate))*k6BytesInFlight
	}
	// The fork and the trial's length aren't known here, so this takes those that need the most.
	connections, _ := podConnections(c, wrk2.DSB, rate, podRate, time.Hour)
	threads := cmp.Or(c.Threads, max(64, podRate/wrk2RatePerThread))
	return baseBytes + int64(threads)*wrk2BytesPerThread + int64(connections)*wrk2BytesPerConnection + int64(podRate)*wrk2BytesPerRate
}
