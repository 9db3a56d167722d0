package endpoint

import (
	"strings"
	"testing"
)

func TestUsualURLsAreTaken(t *testing.T) {
	for given, want := range map[string]string{
		"http://prometheus-k8s.monitoring.svc:9090/": "http://prometheus-k8s.monitoring.svc:9090",
		"https://[2001:db8::1]:3000/grafana":         "https://[2001:db8::1]:3000/grafana",
	} {
		if got, err := Server(given); got != want || err != nil {
			t.Errorf("%s gives %q and %v", given, got, err)
		}
	}
	for _, given := range []string{
		"https://example.com/team/repo.git//tuning?ref=team/v1", "https://example.com/edges%20(1).csv?raw=true",
		"https://example.com/team/repo@v1/edges.txt", "oci://example.com/charts",
	} {
		if _, err := Download(given, "oci"); err != nil {
			t.Errorf("%s: %v", given, err)
		}
	}
}

func TestRefusalsGiveTheCauseAndNotTheText(t *testing.T) {
	for given, want := range map[string]string{
		"me:hunter2@example.com":              "starts with http://",
		"http://me:hunter2@example.com:port":  "starts with http://",
		"oci://example.com/hunter2":           "starts with http://",
		"http://hunter2@example.com":          "credentials",
		"http://me:12/hunter2@example.com":    "credentials",
		"http://example.com/?ref=a;t=hunter2": "credentials",
		"http://example.com/#hunter2":         "credentials",
		"http://example.com/?ref=hunter2":     "end before any ?",
		"http://example.com/{{hunter2}}":      "percent-encoded",
		"http://$(hunter2)":                   "percent-encoded",
	} {
		if _, err := Server(given); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q", given, err, want)
		}
	}
}
