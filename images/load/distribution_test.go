//go:build integration

package load_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"kneepoint/images/load"
)

const users = 20

// record returns at least count requests that a program made, each as "METHOD URI TYPE BODY".
func record(t *testing.T, workload string, seed, count int, run func(script)) []string {
	t.Helper()
	for seconds := 1; seconds <= 16; seconds *= 2 {
		var mu sync.Mutex
		var requests []string
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if body, err := io.ReadAll(r.Body); err == nil {
				mu.Lock()
				defer mu.Unlock()
				requests = append(requests, fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Content-Type"), body))
			}
		}))
		run(script{target: server.URL, workload: workload, users: users, seed: seed, seconds: seconds})
		server.Close()
		if len(requests) >= count {
			return requests
		}
	}
	t.Fatalf("%s never made %d requests", workload, count)
	return nil
}

func recordWrk(t *testing.T, workload string, seed, count int) []string {
	t.Helper()
	return record(t, workload, seed, count, func(s script) { s.wrk(t) })[:count]
}

// uniform checks that draws cover low to high, evenly to within five standard deviations.
func uniform(t *testing.T, what string, draws []int, low, high int) {
	t.Helper()
	counts := map[int]float64{}
	for _, draw := range draws {
		counts[draw]++
	}
	mean := float64(len(draws)) / float64(high-low+1)
	for value := low; value <= high; value++ {
		if math.Abs(counts[value]-mean) > 5*math.Sqrt(mean) {
			t.Errorf("%s: %d came %g times, want about %.0f", what, value, counts[value], mean)
		}
	}
	if slices.Min(draws) != low || slices.Max(draws) != high {
		t.Errorf("%s: from %d to %d, want %d to %d", what, slices.Min(draws), slices.Max(draws), low, high)
	}
}

func atoi(text string) int {
	value, _ := strconv.Atoi(text)
	return value
}

var (
	readForm    = regexp.MustCompile(`^GET /wrk2-api/(home|user)-timeline/read\?user_id=(\d+)&start=(\d+)&stop=(\d+)  $`)
	composeForm = regexp.MustCompile(`^POST /wrk2-api/post/compose application/x-www-form-urlencoded username=username_(\d+)&user_id=(\d+)` +
		`&text=[[:alnum:]]{256}((?: @username_\d+)+)((?: http://[[:alnum:]]{64})+)&media_ids=\[((?:"\d{18}",?)+)\]&media_types=\[((?:"png",?)+)\]&post_type=0$`)
)

func TestComposeDistribution(t *testing.T) {
	t.Parallel()
	var authors, mentioned, mentions, urls, media []int
	for _, request := range recordWrk(t, load.ComposePost, 1, 1500) {
		m := composeForm.FindStringSubmatch(request)
		if m == nil || m[1] != m[2] || strings.Count(m[5], ",") != strings.Count(m[6], ",") {
			t.Fatalf("not a compose: %s", request)
		}
		names := strings.Split(m[3], " @username_")[1:]
		if slices.Contains(names, m[1]) {
			t.Fatalf("the author is mentioned: %s", request)
		}
		authors, mentioned, mentions = append(authors, atoi(m[1])), append(mentioned, atoi(names[0])), append(mentions, len(names))
		urls, media = append(urls, strings.Count(m[4], " ")), append(media, strings.Count(m[6], "png"))
	}
	uniform(t, "authors", authors, 0, users-1)
	uniform(t, "mentioned users", mentioned, 0, users-1)
	uniform(t, "mentions", mentions, 1, 6)
	uniform(t, "URLs", urls, 1, 6)
	uniform(t, "media", media, 1, 5)
}

func TestReadDistribution(t *testing.T) {
	t.Parallel()
	for workload, timeline := range map[string]string{load.ReadHomeTimeline: "home", load.ReadUserTimeline: "user"} {
		var readers, starts []int
		for _, request := range recordWrk(t, workload, 1, 1500) {
			m := readForm.FindStringSubmatch(request)
			if m == nil || m[1] != timeline || atoi(m[4]) != atoi(m[3])+10 {
				t.Fatalf("not a read of the %s timeline: %s", timeline, request)
			}
			readers, starts = append(readers, atoi(m[2])), append(starts, atoi(m[3]))
		}
		uniform(t, "readers", readers, 0, users-1)
		uniform(t, "starts", starts, 0, 100)
	}
}

// twoGroups gives the first half of the users 4 posts on their home timelines, and the second half 30.
var twoGroups = []string{"KNEEPOINT_POSTS_PER_USER=2", "KNEEPOINT_HOME_POSTS=041e"}

func TestExistingPagesCoverTheSeededPosts(t *testing.T) {
	t.Parallel()
	starts := map[string][]int{}
	for _, request := range record(t, load.Mixed, 1, 2000, func(s script) { s.settings = twoGroups; s.wrk(t) })[:2000] {
		if m := readForm.FindStringSubmatch(request); m != nil {
			group := fmt.Sprint(m[1], atoi(m[2])/(users/2))
			starts[group] = append(starts[group], atoi(m[3]))
		}
	}
	for group, posts := range map[string]int{"user0": 2, "user1": 2, "home0": 4, "home1": 30} {
		uniform(t, group, starts[group], 0, posts-1)
	}
}

func TestMixedShares(t *testing.T) {
	t.Parallel()
	all := strings.Join(recordWrk(t, load.Mixed, 1, 2000), "\n")
	for route, share := range map[string]float64{"/home-timeline/": 0.6, "/user-timeline/": 0.3, "/compose": 0.1} {
		if got := float64(strings.Count(all, route)) / 2000; math.Abs(got-share) > 0.03 {
			t.Errorf("%s has a share of %g, want %g", route, got, share)
		}
	}
}

func TestASeedReplays(t *testing.T) {
	t.Parallel()
	first := recordWrk(t, load.Mixed, 7, 200)
	if !slices.Equal(first, recordWrk(t, load.Mixed, 7, 200)) || slices.Equal(first[:5], recordWrk(t, load.Mixed, 8, 5)) {
		t.Error("the requests do not follow from the seed")
	}
}

// Making the very same requests, k6 has the distributions and the replay that are shown above for the Lua.
func TestK6MakesTheSameRequests(t *testing.T) {
	scripts := map[string]script{"existing pages": {workload: load.Mixed, settings: twoGroups}}
	for _, workload := range load.Workloads() {
		scripts[workload] = script{workload: workload}
	}
	for name, c := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const seed = 4_000_000_000
			fromK6 := record(t, c.workload, seed, 100, func(s script) { s.settings = c.settings; s.k6(t, 200) })
			fromLua := record(t, c.workload, seed, len(fromK6), func(s script) { s.settings = c.settings; s.wrk(t) })[:len(fromK6)]
			// k6 has many requests in flight, so they can arrive in another order.
			slices.Sort(fromK6)
			slices.Sort(fromLua)
			if !slices.Equal(fromK6, fromLua) {
				t.Errorf("the requests differ; the first are\n%s\n%s", fromK6[0], fromLua[0])
			}
		})
	}
}
