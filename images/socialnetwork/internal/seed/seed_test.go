package seed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kneepoint/images/socialnetwork/apptest"
	"kneepoint/images/socialnetwork/internal/graph"
)

func testConfig(t *testing.T, baseURL string, users, posts int) Config {
	t.Helper()
	g, err := graph.Synthetic(users, 1)
	if err != nil {
		t.Fatal(err)
	}
	return Config{BaseURL: baseURL, Graph: g, PostsPerUser: posts, Seed: 7, Concurrency: 8, Progress: io.Discard}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// expectError wants an error that contains a text, or none if the text is empty.
func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

// frontEnd answers each route, named by its last word, with the statuses scripted for it and then with success.
type frontEnd struct {
	sync.Mutex
	script      map[string][]int
	requests    map[string]int
	connections map[string]bool
}

func newFrontEnd(t *testing.T, script map[string][]int) (*frontEnd, string) {
	f := &frontEnd{script: script, requests: map[string]int{}, connections: map[string]bool{}}
	return f, serve(t, func(w http.ResponseWriter, r *http.Request) {
		f.Lock()
		defer f.Unlock()
		route := path.Base(r.URL.Path)
		f.connections[r.RemoteAddr] = true
		f.requests[route]++
		switch n := f.requests[route]; {
		case n <= len(f.script[route]):
			http.Error(w, "scripted", f.script[route][n-1])
		case route == "login":
			http.SetCookie(w, &http.Cookie{Name: "login_token", Value: "token"})
			w.WriteHeader(http.StatusFound)
		case r.Method == http.MethodGet:
			_, _ = fmt.Fprintln(w, "{}")
		default:
			_, _ = fmt.Fprintln(w, "Success!")
		}
	})
}

func TestVerifyCatchesAServerThatStoresNothing(t *testing.T) {
	f, address := newFrontEnd(t, nil)
	var progress strings.Builder
	config := testConfig(t, address, 50, 2)
	config.Concurrency, config.Progress, config.Patience = 4, &progress, time.Millisecond

	summary, err := Run(t.Context(), config)
	expectError(t, err, "")
	f.Lock()
	if f.requests["register"] != 50 || f.requests["follow"] != 2*len(config.Graph.Edges) || f.requests["compose"] != 100 ||
		summary.Follows != f.requests["follow"] || len(f.connections) > 4 {
		t.Errorf("sent %v over %d connections, and reported %+v", f.requests, len(f.connections), summary)
	}
	f.Unlock()
	if !strings.Contains(progress.String(), "posts: 100 in") {
		t.Errorf("progress: %q", progress.String())
	}

	for _, config.PostsPerUser = range []int{2, 0} {
		_, err = Verify(t.Context(), config)
		expectError(t, err, "is missing (found 0")
	}
}

func TestOnlySafeRequestsAreRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		route    string
		statuses []int
		requests int
		want     string
	}{
		"registration that failed":      {"register", []int{500}, 3, ""},
		"registration that got through": {"register", []int{504, 409}, 3, ""},
		"stores that aren't empty":      {"register", []int{409}, 1, "user 0: the stores already hold it"},
		"another server":                {"register", []int{200}, 1, `register answered 200 "scripted"`},
		"follow that failed":            {"follow", []int{502, 500}, 4, ""},
		"follow that was refused":       {"follow", []int{400}, 1, `follow user 1: POST /wrk2-api/user/follow answered 400 "scripted"`},
		"post that may be stored":       {"compose", []int{500}, 1, "writing post 1 of user 0"},
	} {
		t.Run(name, func(t *testing.T) {
			f, address := newFrontEnd(t, map[string][]int{test.route: test.statuses})
			config := testConfig(t, address, 2, 1)
			config.Concurrency = 1
			summary, err := Run(t.Context(), config)
			expectError(t, err, test.want)
			if err == nil && summary.Retries != test.requests-2 {
				t.Errorf("%d retries in %d requests, of which 2 were due", summary.Retries, test.requests)
			}
			f.Lock()
			defer f.Unlock()
			if f.requests[test.route] != test.requests {
				t.Errorf("%d requests, want %d", f.requests[test.route], test.requests)
			}
		})
	}
}

func TestRunGivesUpOnAClosedPort(t *testing.T) {
	config := testConfig(t, "http://127.0.0.1:"+apptest.FreePort(t), 2, 1)
	config.Patience = 100 * time.Millisecond
	_, err := Run(t.Context(), config)
	expectError(t, err, "connection refused")
	if !neverSent(err) {
		t.Error("a refused connection should count as never sent")
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Run(cancelled, config)
	expectError(t, err, context.Canceled.Error())
}

func TestPostsHaveTheirShapeAndNeverChange(t *testing.T) {
	config := testConfig(t, "", 100, 10)
	shape := regexp.MustCompile(`^(\w{256}|\w{248})( @username_\d+){0,5}( http://[a-z0-9]{64}){0,5}( \w{8})?$`)
	labels, digest := map[string]bool{}, sha256.New()
	var mentions, urls, media int
	for i := range 1000 {
		p := config.post(postKey{author: i / 10, n: i % 10})
		if !shape.MatchString(p.text) || slices.Contains(p.mentions, p.author) || labels[label(p.text)] {
			t.Fatalf("post %+v", p)
		}
		labels[label(p.text)] = true
		mentions, urls, media = mentions+len(p.mentions), urls+len(p.urls), media+len(p.mediaIDs)
		_, _ = fmt.Fprint(digest, p.text, p.mediaIDs)
	}
	if min(mentions, urls, media) < 2300 || max(mentions, urls, media) > 2700 {
		t.Errorf("%d mentions, %d URLs and %d media; want about 2500 of each", mentions, urls, media)
	}
	if got := fmt.Sprintf("%.8x", digest.Sum(nil)); got != "fd998016ff810188" {
		t.Errorf("the posts' digest is %s: results would no longer compare with earlier ones", got)
	}
}
