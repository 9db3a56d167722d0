// Package load holds the workload scripts for wrk2 and k6. Both take their
// settings from the environment, and for one seed both make the same requests.
// They send a built-in workload or a user's list of requests, or run a user's own script.
package load

import "embed"

// Scripts holds wrk2/*.lua and k6/*.js.
//
//go:embed wrk2/*.lua k6/*.js
var Scripts embed.FS

// The workloads.
const (
	ComposePost      = "compose-post"
	ReadHomeTimeline = "read-home-timeline"
	ReadUserTimeline = "read-user-timeline"
	Mixed            = "mixed"
	// Calibration is plain GET /.
	Calibration = "calibration"
)

// Reads reports whether a workload reads timelines.
func Reads(workload string) bool {
	return workload == ReadHomeTimeline || workload == ReadUserTimeline || workload == Mixed
}

// Workloads lists the values of KNEEPOINT_WORKLOAD.
func Workloads() []string {
	return []string{ComposePost, ReadHomeTimeline, ReadUserTimeline, Mixed, Calibration}
}

// CheapPath is a read that shows how quickly the application of a request mix answers, and changes nothing.
func CheapPath(workload string) string {
	if workload == Calibration {
		return "/"
	}
	return "/wrk2-api/home-timeline/read?user_id=0&start=0&stop=1"
}
