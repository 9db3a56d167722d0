package summary

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/record"
)

// The recording is a load pod's log of two processes and a healthy server, less the script's records and wrk2's calibration lines.
func TestThreadsThatWereHeldBackLeaveNothingUnanswered(t *testing.T) {
	log, options := sample(t, "dsb-load-pod.txt"), Options{Rate: 225, Run: 2, SLA: twoSeconds}
	if o, err := Read(log, options); err != nil || o.Verdict != record.Pass || o.Unanswered > 0 {
		t.Errorf("got %s with %+v, %v", o.Summary(), o.Counts, err)
	}
	if o, _ := Read(strings.ReplaceAll(log, "Threads ran", ""), options); o.Unanswered == 0 {
		t.Error("the recording doesn't show what the line on the threads is for")
	}
}
