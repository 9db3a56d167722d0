//go:build integration

package runner_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/nodebench/runner"
	"kneepoint/images/kneepoint/internal/nodebench/suite"
	"kneepoint/images/socialnetwork/apptest"
)

// useToolbox puts the programs of the toolbox image on PATH, from the packages that `make tools-dev` unpacks.
func useToolbox(t *testing.T) {
	root := filepath.Join(os.Getenv("KNEEPOINT_CACHE"), "tools", "toolbox", runtime.GOARCH, "root")
	libraries, _ := filepath.Glob(root + "/usr/lib/*-linux-gnu")
	base, _ := filepath.Glob(root + "/lib/*-linux-gnu")
	if len(libraries) == 0 {
		t.Fatalf("%s is missing: run `make test-integration`", root)
	}
	t.Setenv("PATH", root+"/usr/bin")
	t.Setenv("LD_LIBRARY_PATH", strings.Join(append(libraries, base...), ":"))
}

func podOf(t *testing.T, test nodebench.Test, modes ...string) runner.Pod {
	test.Seconds = 1
	return runner.Pod{
		Job:      nodebench.Job{Test: test, Method: nodebench.Method{Modes: modes, Iterations: 1, HangS: 120, StartS: 120}},
		Topology: runner.Topology{Threads: 4, Cores: 2}, Folder: t.TempDir(), Log: io.Discard,
	}
}

func TestSysbenchAndEveryStressorGiveAFigure(t *testing.T) {
	useToolbox(t)
	tests, err := suite.Select(suite.Builtin(), []string{"sysbench-cpu", "sysbench-memory", "stress-ng"})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		t.Run(test.Name, func(t *testing.T) {
			t.Parallel()
			s := podOf(t, test, nodebench.OneThread).Run(t.Context())[0]
			// stress-ng won't spawn as root, and exits with 0 all the same.
			refused := test.Argument == "spawn" && os.Geteuid() == 0
			if (s.Status == nodebench.Measured) == refused {
				t.Errorf("%+v", s)
			}
		})
	}
}

func TestServersInTheSamePodGetAPortForEachProcess(t *testing.T) {
	useToolbox(t)
	tests, err := suite.Select(suite.Builtin(), []string{"memtier-redis", "redis-benchmark"})
	if err != nil {
		t.Fatal(err)
	}
	// memtier is in no package, so its servers get the other client.
	test := tests[0]
	test.Command, test.Parser = tests[1].Command, tests[1].Parser
	// The second server takes the next port, which is free as a rule.
	if test.Servers[0].Port, err = strconv.Atoi(apptest.FreePort(t)); err != nil {
		t.Fatal(err)
	}

	pod := podOf(t, test, nodebench.Modes...)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- pod.Serve(ctx) }()
	scores := pod.Run(t.Context())
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
	for i, threads := range []int{2, 1, 1} {
		if s := scores[i]; s.Status != nodebench.Measured || s.Threads != threads {
			t.Errorf("%+v", s)
		}
	}
}

func TestNaglesAlgorithmHoldsUpABurst(t *testing.T) {
	useToolbox(t)
	tests, err := suite.Select(suite.Builtin(), []string{"tcp-nagle-off", "tcp-nagle-on"})
	if err != nil {
		t.Fatal(err)
	}
	// Linux delays an acknowledgement by at least 40 ms, less a tick of its clock.
	const delayedUS = 30_000
	for _, test := range tests {
		test.Scope = nodebench.OnNode
		if test.Servers[0].Port, err = strconv.Atoi(apptest.FreePort(t)); err != nil {
			t.Fatal(err)
		}
		pod := podOf(t, test, nodebench.OneThread)
		ctx, stop := context.WithCancel(t.Context())
		served := make(chan error)
		go func() { served <- pod.Serve(ctx) }()
		s := pod.Run(t.Context())[0]
		stop()
		if err := <-served; err != nil || s.Summary == nil || (s.Summary.Mean > delayedUS) != (test.Name == "tcp-nagle-on") {
			t.Errorf("%+v, %v", s, err)
		}
	}
}
