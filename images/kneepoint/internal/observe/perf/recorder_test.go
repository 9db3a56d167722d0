package perf

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestTheRateFallsAsTheNodeAndTheTrialGrow(t *testing.T) {
	for _, c := range []struct {
		cpus            int
		longest, window time.Duration
		want            int
	}{
		{2, 5 * time.Minute, 30 * time.Second, 499},
		{64, 5 * time.Minute, time.Minute, 77},
		{64, time.Hour, time.Minute, 7},
		{256, 5 * time.Hour, 4 * time.Hour, 1},
		{2, 0, 0, 499},
	} {
		if got := chooseHertz(c.cpus, c.longest, c.window); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestAPerfThatCannotRecordIsQuoted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("recording needs /proc")
	}
	folder := t.TempDir()
	program := filepath.Join(folder, "perf")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho 'No permission to enable cpu-clock event.' >&2; exit 255\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Start(t.Context(), Options{program, folder, time.Minute, time.Second}); err == nil || !strings.Contains(err.Error(), "No permission") {
		t.Errorf("got %v", err)
	}
}
