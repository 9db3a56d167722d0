//go:build integration

package seed

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/snapshot"
	"kneepoint/images/socialnetwork/internal/storeadmin/storetest"
)

// distort serves the application through a function that may change the request's path and the reply's body.
func distort(t *testing.T, appURL string, path, body func(string) string) string {
	t.Helper()
	target, _ := url.Parse(appURL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = path(r.URL.Path)
		recorded := httptest.NewRecorder()
		proxy.ServeHTTP(recorded, r)
		w.Header()["Set-Cookie"] = recorded.Header()["Set-Cookie"]
		w.WriteHeader(recorded.Code)
		_, _ = w.Write([]byte(body(recorded.Body.String())))
	})
}

func unchanged(text string) string { return text }

func TestSeedVerifyAndRestoreTheRealApplication(t *testing.T) {
	t.Parallel()
	s := storetest.Start(t, storetest.Topology{})
	s.Form(t)
	app := apptest.Launch(t, s.Env, nil)
	app.WaitReady()
	config := testConfig(t, app.URL, sampledUsers, 10)

	summary, err := Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	verified, err := Verify(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	if verified.Users != sampledUsers || verified.UserTimelinePosts != summary.Posts || verified.Follows != 2*summary.Follows {
		t.Errorf("wrote %+v and verified %+v", summary, verified)
	}
	if hub := Hub(verified.Witnesses); hub.Posts <= pageSize {
		t.Errorf("the longest home timeline has %d posts, too few to test paging", hub.Posts)
	}

	hasty := config
	hasty.Patience = time.Nanosecond
	afterLastURL := regexp.MustCompile(`(short-url/\w+) \w+"`)
	asUpstream := distort(t, app.URL, unchanged, func(body string) string {
		return strings.NewReplacer("[]", "{}", "/", `\/`).Replace(afterLastURL.ReplaceAllString(body, `$1"`))
	})
	for name, test := range map[string]struct {
		change func(*Config)
		want   string
	}{
		"another seed":  {func(c *Config) { c.Seed++ }, "doesn't belong there"},
		"missing posts": {func(c *Config) { c.PostsPerUser++ }, "has 10 of its 11 posts"},
		"extra posts":   {func(c *Config) { c.PostsPerUser = 0 }, "doesn't belong there"},
		"extra follow":  {func(c *Config) { c.Graph.Edges, c.Concurrency = c.Graph.Edges[1:], 1 }, "followers of user 0"},
		"lost text":     {func(c *Config) { c.BaseURL = asUpstream }, "reads"},
		"upstream":      {func(c *Config) { c.BaseURL, c.Upstream = asUpstream, true }, ""},
		"merged timelines": {func(c *Config) {
			c.BaseURL = distort(t, app.URL, strings.NewReplacer("user-timeline", "home-timeline").Replace, unchanged)
		}, "share a Redis"},
		"timelines that should be merged": {func(c *Config) { c.Merged = true }, "has 10 of its"},
		"lagging replica": {func(c *Config) {
			var replies atomic.Int64
			c.Patience, c.BaseURL = time.Minute, distort(t, app.URL, unchanged, func(body string) string {
				if strings.Contains(body, "post_id") && replies.Add(1) < 4 {
					return "[]"
				}
				return body
			})
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			changed := hasty
			test.change(&changed)
			_, err := Verify(t.Context(), changed)
			expectError(t, err, test.want)
		})
	}

	_, err = Run(t.Context(), config)
	expectError(t, err, "seeding needs empty ones")

	dir := t.TempDir()
	saved, err := snapshot.Save(t.Context(), s.Config, dir)
	expectError(t, err, "")
	extra := newClient(config)
	expectError(t, extra.compose(t.Context(), config.post(postKey{author: 0, n: 99})), "")
	_, err = Verify(t.Context(), hasty)
	expectError(t, err, "doesn't belong there")

	s.Replace()
	expectError(t, s.Config.Form(t.Context()), "")
	expectError(t, snapshot.Restore(t.Context(), s.Config, dir), "")
	if saved.Keys != 4*sampledUsers {
		t.Errorf("saved %+v", saved)
	}
	_, err = Verify(t.Context(), config)
	expectError(t, err, "")

	expectError(t, TryCompose(t.Context(), config), "")
	before, err := Recheck(t.Context(), config, verified.Witnesses)
	expectError(t, err, "")
	friend := config.Graph.Friends()[Hub(verified.Witnesses).User][0]
	composeSome := func() {
		for n := range 11 {
			expectError(t, extra.compose(t.Context(), config.post(postKey{author: friend, n: 100 + n})), "")
		}
	}
	composeSome()
	if after, err := Recheck(t.Context(), config, verified.Witnesses); err != nil || after != before+11 {
		t.Errorf("11 composes took the count from %d to %d: %v", before, after, err)
	}
	for _, redis := range s.Redis {
		redis.Kill()
		redis.Restart()
	}
	apptest.Eventually(t, "a compose", func() error { return TryCompose(t.Context(), hasty) })
	composeSome()
	_, err = Recheck(t.Context(), hasty, verified.Witnesses)
	expectError(t, err, "the home-timeline of user 0 no longer had its")

	hasty.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(map[string]string{http.MethodPost: "Successfully upload post", http.MethodGet: "{}"}[r.Method]))
	})
	expectError(t, TryCompose(t.Context(), hasty), "answered as a success")
}

func TestSeedWithoutPosts(t *testing.T) {
	t.Parallel()
	config := testConfig(t, apptest.Start(t).URL, 2, 0)
	_, err := Run(t.Context(), config)
	expectError(t, err, "")
	verified, err := Verify(t.Context(), config)
	if verified.Seconds, verified.Witnesses = 0, nil; err != nil || !reflect.DeepEqual(verified, Verified{Users: 2, Follows: 4}) {
		t.Errorf("verified %+v, %v", verified, err)
	}
}
