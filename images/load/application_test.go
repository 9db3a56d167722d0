//go:build integration

package load_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"kneepoint/images/load"
	"kneepoint/images/socialnetwork/apptest"
)

func body(t *testing.T) func(*http.Response, error) []byte {
	return func(response *http.Response, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		data, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v: %s", response.Request.URL, response.Status, err, data)
		}
		return data
	}
}

type post struct {
	Text     string `json:"text"`
	Mentions []any  `json:"user_mentions"`
	URLs     []any  `json:"urls"`
	Media    []any  `json:"media"`
}

// wholePosts counts the posts on every user's timeline, and checks that each has all its parts.
func wholePosts(t *testing.T, target, timeline string) (count int) {
	t.Helper()
	for user := range users {
		data := body(t)(http.Get(fmt.Sprintf("%s/wrk2-api/%s/read?user_id=%d&start=0&stop=500", target, timeline, user)))
		var posts []post
		if err := json.Unmarshal(data, &posts); err != nil && strings.TrimSpace(string(data)) != "{}" {
			t.Fatalf("%v: %s", err, data)
		}
		for _, p := range posts {
			if len(p.Text) < 256 || len(p.Mentions) == 0 || len(p.URLs) == 0 || len(p.Media) == 0 {
				t.Fatalf("a post lost a part: %+v", p)
			}
		}
		count += len(posts)
	}
	return count
}

// seedFewPosts gives each user three posts. User 0 is the only friend of each of the others, so
// the home timelines differ in length. It returns the settings with which reads keep to those posts.
func seedFewPosts(t *testing.T, target string) []string {
	t.Helper()
	write := func(route string, form url.Values) { body(t)(http.PostForm(target+"/wrk2-api/"+route, form)) }
	for user := range users {
		id := strconv.Itoa(user)
		write("user/register", url.Values{"user_id": {id}, "username": {"username_" + id}, "password": {"password_" + id}, "first_name": {"first"}, "last_name": {"last"}})
		if user > 0 {
			write("user/follow", url.Values{"user_id": {id}, "followee_id": {"0"}})
			write("user/follow", url.Values{"user_id": {"0"}, "followee_id": {id}})
		}
	}
	for i := range 3 * users {
		id := strconv.Itoa(i % users)
		write("post/compose", url.Values{
			"user_id": {id}, "username": {"username_" + id}, "post_type": {"0"}, "media_ids": {`["1"]`}, "media_types": {`["png"]`},
			"text": {strings.Repeat("a", 256) + " @username_0 http://example"},
		})
	}
	return []string{"KNEEPOINT_POSTS_PER_USER=3", fmt.Sprintf("KNEEPOINT_HOME_POSTS=%02x%s", 3*(users-1), strings.Repeat("03", users-1))}
}

// emptyShare sends a workload's first reads to the application, and returns the share that have no post.
func emptyShare(t *testing.T, target, workload string, settings []string) float64 {
	t.Helper()
	const reads = 200
	empty := 0
	for _, request := range record(t, workload, 1, reads, func(s script) { s.settings = settings; s.wrk(t) })[:reads] {
		if !strings.Contains(string(body(t)(http.Get(target+strings.Fields(request)[1]))), "post_id") {
			empty++
		}
	}
	return float64(empty) / reads
}

func TestWorkloadsAgainstTheApplication(t *testing.T) {
	app := apptest.Start(t)
	existing := seedFewPosts(t, app.URL)
	seededAtHome := wholePosts(t, app.URL, "home-timeline")
	for _, workload := range []string{load.ReadHomeTimeline, load.ReadUserTimeline} {
		ours, upstreams := emptyShare(t, app.URL, workload, existing), emptyShare(t, app.URL, workload, nil)
		t.Logf("%s: %.1f%% of existing pages are empty, and %.1f%% of upstream's", workload, 100*ours, 100*upstreams)
		if ours > 0 || upstreams < 0.5 {
			t.Error("no existing page should be empty, and most of upstream's should")
		}
	}
	for name, generator := range generators {
		t.Run(name, func(t *testing.T) {
			replies := func(workload string) int {
				got := script{target: app.URL, workload: workload, users: users, seed: len(name), settings: existing}.atLeast(t, 1, generator)
				if len(got.errors) > 0 {
					t.Errorf("%s got %v", workload, got.errors)
				}
				return got.replies
			}
			for _, workload := range []string{load.ReadHomeTimeline, load.ReadUserTimeline, load.Mixed} {
				replies(workload)
			}
			before := wholePosts(t, app.URL, "user-timeline")
			composed := replies(load.ComposePost)
			if after := wholePosts(t, app.URL, "user-timeline"); after < before+composed {
				t.Errorf("%d posts were composed and %d read back", composed, after-before)
			}
			if wholePosts(t, app.URL, "home-timeline") <= seededAtHome {
				t.Error("no post reached a home timeline")
			}
		})
	}
}
