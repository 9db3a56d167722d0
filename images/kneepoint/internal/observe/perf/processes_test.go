package perf

import (
	"testing"

	"github.com/prometheus/procfs"
)

func TestAPodIsFoundUnderEitherCgroupDriver(t *testing.T) {
	const uid = "0b7c5a1e-3f2d-4c6b-9a8e-1d2c3b4a5f60"
	for path, want := range map[string]string{
		"/kubepods/burstable/pod" + uid + "/9f1c": uid,
		"/../../pod" + uid + "/9f1c":              uid,
		"/kubepods.slice/kubepods-pod0b7c5a1e_3f2d_4c6b_9a8e_1d2c3b4a5f60.slice/cri-containerd-9f1c.scope": uid,
		"/system.slice/kubelet.service": "",
	} {
		// On cgroup v1, some hierarchies hold no pods.
		if got := podOf([]procfs.Cgroup{{Path: "/"}, {Path: path}}); got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestAReusedIDKeepsNeitherThePodNorTheCodeOfItsLastProcess(t *testing.T) {
	program := mapping{start: 100, end: 200, file: fileID{path: "/server"}}
	h := newHistory([]event{
		{kind: forkEvent, time: 30, pid: 3, tid: 3, parent: 1},
		{kind: commEvent, pid: 1, tid: 1, name: "init"},
		{kind: forkEvent, time: 10, pid: 2, tid: 2, parent: 1},
		{kind: mmapEvent, time: 11, pid: 2, mapped: program},
		{kind: forkEvent, time: 20, pid: 3, tid: 3, parent: 2},
		{kind: commEvent, time: 25, pid: 3, tid: 3, name: "tool", isExec: true},
	}, []sighting{{40, 2, "pod"}})
	for time, want := range map[int64]struct {
		name, pod  string
		hasProgram bool
	}{20: {"init", "pod", true}, 25: {"tool", "pod", false}, 30: {"init", "", false}} {
		if got := h.at(3, time); got.name != want.name || got.process.podUID() != want.pod || (got.code.find(150) != nil) != want.hasProgram {
			t.Errorf("at %d: got %+v in the pod %q, want %+v", time, got, got.process.podUID(), want)
		}
	}
}
