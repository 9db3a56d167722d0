package main

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func TestItPushesOnlyWhenAskedAndPrintsTheDigest(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/true:1")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-name", tag.String(), "-out", t.TempDir(), "-compress", "/bin/true:/bin/true"}

	if err := run(t.Context(), args, io.Discard); err != nil {
		t.Fatal(err)
	}
	if _, err := remote.Head(tag); err == nil {
		t.Error("it pushed without -push")
	}

	var out strings.Builder
	if err := run(t.Context(), append([]string{"-push"}, args...), &out); err != nil {
		t.Fatal(err)
	}
	pushed, err := remote.Head(tag)
	if err != nil {
		t.Fatal(err)
	}
	if out.String() != pushed.Digest.String()+"\n" {
		t.Errorf("it printed %q, and pushed %s", out.String(), pushed.Digest)
	}
}

func TestBadArgumentsNameTheCause(t *testing.T) {
	for want, args := range map[string][]string{
		"-out is required":      {"-name", "kneepoint.local/a:1", "/bin/true:/a"},
		"not REGISTRY/NAME:TAG": {"-name", "server", "-out", t.TempDir(), "/bin/true:/a"},
		"not SOURCE:/TARGET":    {"-name", "kneepoint.local/app:1", "-out", t.TempDir(), "/bin/true"},
		"not NAME:ID":           {"-name", "kneepoint.local/app:1", "-out", t.TempDir(), "-account", "redis", "/bin/true:/a"},
		"not NAME=VALUE":        {"-env", "HOME"},
		"needs a program":       {"-name", "kneepoint.local/app:1", "-out", t.TempDir()},
	} {
		if err := run(t.Context(), args, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
