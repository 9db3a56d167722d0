package publish_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/transport"

	"kneepoint/images/kneepoint/internal/report/publish"
	"kneepoint/tests/harness/grafanacontract"
)

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func connect(t *testing.T, handler http.Handler, token string) publish.Grafana {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	authorised := transport.NewBearerAuthRoundTripper(token, http.DefaultTransport)
	return publish.Grafana{BaseURL: server.URL + "/", HTTP: &http.Client{Transport: authorised}}
}

func stored(t *testing.T, client publish.Grafana) []grafanacontract.Annotation {
	response, err := client.HTTP.Get(client.BaseURL + "api/annotations?limit=1000")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var found []grafanacontract.Annotation
	if err := json.NewDecoder(response.Body).Decode(&found); err != nil {
		t.Fatal(err)
	}
	return found
}

func regions(count int, text string) []publish.Annotation {
	var annotations []publish.Annotation
	for i := range count {
		from := start.Add(time.Duration(i) * time.Minute)
		annotations = append(annotations, publish.Annotation{
			Key: fmt.Sprint("trial-", i), Start: from, End: from.Add(30 * time.Second), Text: text,
		})
	}
	return annotations
}

func TestPushingTwiceAddsNothingEvenPastOnePage(t *testing.T) {
	client := connect(t, grafanacontract.NewHandler("good"), "good")
	for _, text := range []string{"first", "second"} {
		if err := client.Annotate(t.Context(), "a", regions(135, text)); err != nil {
			t.Fatal(err)
		}
	}
	found := stored(t, client)
	if len(found) != 135 {
		t.Fatalf("%d annotations, want 135", len(found))
	}
	if first := found[134]; first.Text != "second" || first.Time != start.UnixMilli() || first.TimeEnd != first.Time+30_000 {
		t.Errorf("the first region is %+v", first)
	}
}

func TestRunsKeepTheirOwnAnnotations(t *testing.T) {
	client := connect(t, grafanacontract.NewHandler("good"), "good")
	for _, run := range []string{"a", "a-2"} {
		if err := client.Annotate(t.Context(), run, regions(2, run)); err != nil {
			t.Fatal(err)
		}
	}
	if found := stored(t, client); len(found) != 4 {
		t.Errorf("%d annotations, want 4", len(found))
	}
}

func TestSurplusCopiesAreRemoved(t *testing.T) {
	client := connect(t, grafanacontract.NewHandler("good"), "good")
	doubled := append(regions(1, "x"), regions(1, "x")...)
	for i, step := range [][]publish.Annotation{doubled, regions(1, "x")} {
		if err := client.Annotate(t.Context(), "a", step); err != nil {
			t.Fatal(err)
		}
		if found := stored(t, client); len(found) != 2-i {
			t.Fatalf("%d annotations after push %d, want %d", len(found), i+1, 2-i)
		}
	}
}

func TestFailuresNameTheCause(t *testing.T) {
	page := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", status) }
	}
	for want, handler := range map[string]http.Handler{
		"401: Invalid API key (grafana-secret": grafanacontract.NewHandler("other"),
		"500: Internal Server Error":           page(http.StatusInternalServerError),
		"isn't Grafana's":                      page(http.StatusOK),
	} {
		err := connect(t, handler, "good").Annotate(t.Context(), "a", regions(1, "x"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
