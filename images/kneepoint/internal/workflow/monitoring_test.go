package workflow

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestASecretIsNotSentToWhereItsServerRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server got %q", r.Header.Get("Authorization"))
	}))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer secret" {
			http.Redirect(w, r, other.URL, http.StatusFound)
		}
	}))
	defer own.Close()

	s := newSteps(t)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s"}, Data: map[string][]byte{"token": []byte("secret\n")}}
	_, err := clusterOf(s).Client.CoreV1().Secrets("home").Create(t.Context(), secret, metav1.CreateOptions{})
	must(t, err)
	prometheus, err := s.prometheus(t.Context(), planOf(t, "prometheus-url="+own.URL, "prometheus-secret=s").Monitoring)
	must(t, err)
	if err := prometheus.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "the server redirects to") {
		t.Error(err)
	}
}
