package keeper

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kneepoint/images/kneepoint/hook"
	"kneepoint/images/socialnetwork/internal/graph"
	"kneepoint/images/socialnetwork/internal/seed"
)

func TestCheckFindsLostPostsAndComposes(t *testing.T) {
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

	k := keeper{drainTime: time.Nanosecond}
	// Half of a trial's 1,000 composes reach this timeline.
	witnesses := []seed.Witness{{Timeline: "home-timeline", Friends: 50, Posts: 20, NewestMS: 1000}}
	for _, c := range []struct {
		before           int
		composed, seeded int64
		loss             string
	}{
		{0, 470, 20, ""},
		{470, 700, 20, "gained 230 posts, where about 500 were due"},
		{0, 500, 19, "no longer had its 20 seeded posts"},
	} {
		composed.Store(c.composed)
		seeded.Store(c.seeded)
		asked := call{
			Request: hook.Request{Target: frontEnd.URL, Parameters: map[string]string{"workload": "compose-post"}, Trial: hook.Trial{Requests: 1000, WritesSeen: c.before}},
			data:    data{Graph: graph.Stats{Users: 100}, Verified: &seed.Verified{Witnesses: witnesses}},
		}
		err := k.check(t.Context(), &asked)
		if loss := strings.Join(asked.reply.DataLoss, "; "); err != nil || !strings.Contains(loss, c.loss) || (loss == "") != (c.loss == "") {
			t.Errorf("%+v gives the loss %q: %v", c, loss, err)
		}
	}
}
