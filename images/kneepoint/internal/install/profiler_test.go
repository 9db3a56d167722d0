package install_test

import (
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/install"
)

func TestTheProfilerIsOptionalAndItsGuardAdmitsTheSitesImages(t *testing.T) {
	if plain, err := install.Manifests(install.Options{}); err != nil || strings.Contains(string(plain), "name: kneepoint-profiler") {
		t.Errorf("the default install has the profiler, or failed: %v", err)
	}
	all, err := install.Manifests(install.Options{Profiler: true, Defaults: map[string]string{
		"kneepoint-image": "example.com/kneepoint:1", "toolbox-image": "example.com/toolbox:1", "pull-secret": "registry-login",
	}})
	if err != nil {
		t.Fatal(err)
	}
	// The guard comes first, so it is applied before the rights.
	_, profiler, _ := strings.Cut(string(all), "name: kneepoint-profiler")
	for text, want := range map[string]int{
		"example.com/kneepoint:1": 2, "example.com/toolbox:1": 2, "name: registry-login": 1, "kneepoint.local": 0, "\nkind: RoleBinding": 2,
	} {
		if got := strings.Count(profiler, text); got != want {
			t.Errorf("%q appears %d times, want %d", text, got, want)
		}
	}
}
