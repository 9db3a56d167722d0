//go:build integration

package load_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"kneepoint/images/load"
)

type reply struct {
	status int
	body   string
	// fault is the kind of failure that it must count as.
	fault string
}

const (
	// DeathStarBench's page has {} for an empty list, and escapes a slash.
	upstreamPage = `[{"media":{},"text":"http:\/\/short-url\/a","post_id":"7","urls":{}}]` + "\n"
	composed     = "Successfully upload post\n"
)

var neverRight = []reply{
	{302, "", "status 302"}, {204, "", "status 204"}, {500, composed, "status 500"},
	{200, "", "wrong body"}, {200, "<html>Back soon</html>", "wrong body"}, {200, `{"status":"maintenance"}`, "wrong body"},
	{200, `["maintenance"]`, "wrong body"}, {200, upstreamPage[:60], "wrong body"},
}

func TestOnlyTheRightReplyCounts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		workload string
		settings []string
		replies  []reply
	}{
		"calibration": {load.Calibration, nil, []reply{{200, "OK\n", ""}, {200, composed, "wrong body"}}},
		"compose":     {load.ComposePost, nil, []reply{{200, composed, ""}, {200, "[]\n", "wrong body"}, {200, upstreamPage, "wrong body"}}},
		"upstream's pages": {load.ReadUserTimeline, nil, []reply{
			{200, upstreamPage, ""}, {200, "{}\n", ""}, {200, "[]", ""}, {200, composed, "wrong body"}, {200, "OK\n", "wrong body"},
		}},
		"existing pages": {load.ReadHomeTimeline, []string{"KNEEPOINT_POSTS_PER_USER=1"}, []reply{
			{200, upstreamPage, ""}, {200, "{}\n", "empty page"}, {200, "[]\n", "empty page"},
		}},
	} {
		// Each reply is given once, and from then on the first, which is right.
		replies, want := slices.Concat(c.replies, neverRight), map[string]int{}
		for _, r := range replies {
			want[r.fault]++
		}
		delete(want, "")
		for program, generator := range generators {
			t.Run(name+"/"+program, func(t *testing.T) {
				t.Parallel()
				var served atomic.Int64
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					r := replies[0]
					if n := int(served.Add(1)); n < len(replies) {
						r = replies[n]
					}
					w.Header().Set("Location", "/login")
					w.WriteHeader(r.status)
					_, _ = io.WriteString(w, r.body)
				}))
				defer server.Close()
				s := script{target: server.URL, workload: c.workload, users: users, settings: c.settings}
				got := s.atLeast(t, 3*len(replies), func(t *testing.T, s script) tally { served.Store(0); return generator(t, s) })
				if !maps.Equal(got.errors, want) {
					t.Errorf("got %v, want %v", got.errors, want)
				}
			})
		}
	}
}

func TestAPageIsNoReplyToACompose(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, upstreamPage) }))
	defer server.Close()
	for program, generator := range generators {
		got := script{target: server.URL, workload: load.Mixed, users: users}.atLeast(t, 80, generator)
		if wrong := got.errors["wrong body"]; wrong < got.replies/30 || wrong > got.replies/5 {
			t.Errorf("%s found %d of %d replies wrong, where a tenth are", program, wrong, got.replies)
		}
	}
}
