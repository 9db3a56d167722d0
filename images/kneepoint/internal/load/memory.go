package load

import (
	"cmp"
	"time"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/spec"
)

// What a load pod's memory goes on, with a margin over these peaks on x86-64 (transparent huge pages at madvise):
//   - k6: 52 MiB idle, 457 MiB with 4,000 mixed requests in flight, and 1,201 MiB with 17,950 calibration requests.
//   - giltene's wrk2: 9 MiB with 28 connections, and 179 MiB with 3,968 on 64 threads.
//
// The dsb fork also reserves 512 KiB of address space for each connection. Where huge pages are always on,
// more of that may become resident, which hasn't been measured.
const (
	// baseBytes holds this program and an idle generator.
	baseBytes    = 128 << 20
	k6BytesPerVU = 2 << 20
	// k6BytesPerScriptVU is for a small script. One with large modules or data needs more.
	k6BytesPerScriptVU = 1 << 20
	k6BytesInFlight    = 112 << 10

	wrk2BytesPerThread     = 1 << 20
	wrk2BytesPerConnection = 48 << 10
	// The dsb fork keeps 8 bytes of each request. This is for ten minutes of them.
	wrk2BytesPerRate = 8 * 600
)

// MemoryBytes is the memory that one load pod needs in a trial of this total rate, if the application is overloaded.
func MemoryBytes(c spec.Load, rate int) int64 {
	c.Pods = max(c.Pods, 1)
	podRate := c.PodRate(rate, 0)
	if c.Workload == spec.K6Script {
		vus, _ := scriptVUs(c, podRate)
		return baseBytes + int64(vus)*k6BytesPerScriptVU
	}
	if c.Generator == spec.K6 {
		return baseBytes + int64(k6VUs(c, podRate))*k6BytesPerVU + int64(k6InFlight(c, podRate))*k6BytesInFlight
	}
	// The fork and the trial's length aren't known here, so this takes those that need the most.
	connections, _ := podConnections(c, wrk2.DSB, rate, podRate, time.Hour)
	threads := cmp.Or(c.Threads, max(64, podRate/wrk2RatePerThread))
	return baseBytes + int64(threads)*wrk2BytesPerThread + int64(connections)*wrk2BytesPerConnection + int64(podRate)*wrk2BytesPerRate
}
