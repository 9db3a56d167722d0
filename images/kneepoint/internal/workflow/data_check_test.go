package workflow

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/seed"
)

func TestATrialThatLosesDataNeverPasses(t *testing.T) {
	var composed, seeded atomic.Int64
	frontEnd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch rank, _ := strconv.ParseInt(r.FormValue("start"), 10, 64); {
		case rank < composed.Load():
			_, _ = fmt.Fprint(w, `[{"timestamp": "2000"}]`)
		case rank < composed.Load()+seeded.Load():
			_, _ = fmt.Fprint(w, `[{"timestamp": "1000"}]`)
		default:
			_, _ = fmt.Fprint(w, `{}`)
		}
	}))
	defer frontEnd.Close()

	s := newSteps(t)
	run := deployed(t, s, "a", "node", "load", "workload=compose-post", "rates=100", "repeats=9")
	run.Plan.Load.TargetURL = frontEnd.URL
	run.Data = &record.Data{Verified: &seed.Verified{Witnesses: []seed.Witness{{Timeline: "home-timeline", Friends: 50, Posts: 20, NewestMS: 1000}}}}
	run.Data.Graph.Users = 100
	// Half of a trial's 1,000 composes reach this timeline.
	for i, c := range []struct {
		afterReset             bool
		composed, seeded, late int64
		want                   record.Verdict
		loss                   string
	}{
		{false, 470, 20, 0, record.Pass, ""},
		{false, 700, 20, 0, record.Invalid, "gained 230 posts, where about 500 were due"},
		{true, 500, 20, 0, record.Pass, ""},
		{false, 900, 0, 0, record.Invalid, "no longer had its 20 seeded posts"},
		{true, 500, 19, 0, record.Fail, "no longer had"},
		{true, 500, 19, 0, record.Invalid, "no longer had"},
		{true, 0, 0, 500, record.Fail, "no longer had"},
	} {
		if c.afterReset {
			run.Resets = append(run.Resets, record.Reset{BeforeTrial: i + 1})
		}
		composed.Store(c.composed)
		seeded.Store(c.seeded)
		offer(t, s, run, i+1, record.Counts{Due: 1000, Late: c.late})
		got, _, err := s.judge(t.Context(), run, time.Nanosecond)
		loss := strings.Join(got.DataLoss, "; ")
		if err != nil || got.Verdict != c.want || !strings.Contains(loss, c.loss) || (loss == "") != (c.loss == "") {
			t.Fatalf("trial %d is %s, with the loss %q: %v", i+1, got.Verdict, loss, err)
		}
		run.Trials = append(run.Trials, got)
		if coming, _ := upcomingTrial(run); coming.Reset != (loss != "") {
			t.Errorf("after trial %d comes %+v", i+1, coming)
		}
	}
}
