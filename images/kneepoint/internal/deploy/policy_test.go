package deploy

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func objects(t *testing.T, documents ...string) []*unstructured.Unstructured {
	t.Helper()
	var parsed []*unstructured.Unstructured
	for _, document := range documents {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON([]byte(document)); err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, object)
	}
	return parsed
}

const goodSecret = `{"kind": "Secret", "metadata": {"name": "good", "namespace": "run"}}`

func TestCheckPassesGoodObjects(t *testing.T) {
	if err := CheckPolicies(t.Context(), objects(t, goodSecret)); err != nil {
		t.Fatal(err)
	}
}

func TestCheckListsEveryViolation(t *testing.T) {
	err := CheckPolicies(t.Context(), objects(t, goodSecret,
		`{"kind": "Secret", "metadata": {"name": "lost"}}`,
		`{"kind": "Pod", "metadata": {"name": "careless", "namespace": "run"},
		  "spec": {"containers": [{"name": "main", "image": "redis"}]}}`,
	))
	if err == nil {
		t.Fatal("bad objects passed")
	}
	got := strings.Split(err.Error(), "\n  ")[1:]
	want := []string{"Pod/careless: container main may run as root", "Pod/careless: image redis", "Secret/lost: has no namespace"}
	if len(got) != len(want) {
		t.Fatalf("got %q, want %d violations", got, len(want))
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}
