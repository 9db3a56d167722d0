//go:build integration

package deploy

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOverlayFromGit(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatalf("this test serves a repository with git: %v", err)
	}
	root := t.TempDir()
	repository := filepath.Join(root, "tuning.git")
	git := func(args ...string) string {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = repository
		command.Env = []string{"HOME=" + root, "EMAIL=test@example.com", "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test"}
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	commit := func(replicas string) string {
		writeFiles(t, repository, map[string]string{
			"lab/big/kustomization.yaml": "components: [../../common]",
			"bench/application.yaml":     "name: shop\ndeploy: {manifests: ../shop.yaml}\n" + shopRest,
			"shop.yaml":                  shop + "# " + replicas,
			"common/kustomization.yaml":  "kind: Component\nreplicas: [{name: calibration, count: " + replicas + "}]",
		})
		git("add", ".")
		git("commit", "-m", "Scale")
		return git("rev-parse", "HEAD")
	}
	must(t, os.Mkdir(repository, 0o755))
	git("init", "--initial-branch=main")
	first := commit("2")
	commit("3")
	git("tag", "--annotate", "v1", "-m", "v1")
	commit("4")
	git("branch", "team/trial")
	commit("5")

	server := httptest.NewServer(&cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	// The step's image has no git.
	t.Setenv("PATH", "")

	for ref, want := range map[string]int{"?ref=" + first: 2, "?ref=" + first[:9]: 2, "?ref=v1": 3, "?ref=team/trial": 4, "": 5} {
		r := mustRender(t, options(t, "app=calibration overlay="+server.URL+"/tuning.git//lab/big"+ref))
		equal(t, "replicas at "+ref, r.replicas("calibration"), want)
	}
	own, err := ReadOwn(t.Context(), server.URL+"/tuning.git//bench?ref="+first[:9], nil)
	must(t, err)
	equal(t, "an application's commit and files", append(own.Files, own.Commit), []string{"../shop.yaml", "application.yaml", first})
	for location, words := range map[string]string{
		"/tuning.git//lab/big?ref=v2":      "no such branch or tag",
		"/tuning.git//lab/big?ref=abcdef0": "fetching abcdef0",
		"/tuning.git//lab/big?raw=true":    "is ref",
		"/tuning.git//lab/small":           "no kustomization.yaml",
		"/other.git":                       "not found",
	} {
		d := options(t, "app=calibration")
		d.Overlay = server.URL + location
		_, err := Render(t.Context(), d)
		wantError(t, err, words)
	}

	pinned := options(t, "app=calibration overlay="+server.URL+"/tuning.git//lab/big?ref=main")
	must(t, PinOverlay(t.Context(), &pinned))
	equal(t, "pinned commit", pinned.OverlayCommit, git("rev-parse", "HEAD"))
	commit("6")
	equal(t, "replicas once the branch has moved on", mustRender(t, pinned).replicas("calibration"), 5)
	git("reset", "--hard", first)
	_, err = Render(t.Context(), pinned)
	wantError(t, err, "fetching the run's commit "+pinned.OverlayCommit)
}
