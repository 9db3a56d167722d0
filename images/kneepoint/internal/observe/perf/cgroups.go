package perf

import (
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// podInCgroup finds a pod's UID in the path of a cgroup. The systemd driver writes its hyphens as underscores.
var podInCgroup = regexp.MustCompile(`pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})`)

// sighting is the pod whose cgroup held a process at some time.
type sighting struct {
	Time int64
	PID  int32
	Pod  string
}

// watchCgroups notes each process's pod until finish is called. A process that lives too briefly to be seen is later
// given its parent's.
func watchCgroups(proc procfs.FS) (finish func() []sighting) {
	done, result := make(chan struct{}), make(chan []sighting)
	go func() {
		var seen []sighting
		looks := map[int]int{}
		for {
			processes, _ := proc.AllProcs()
			before := looks
			looks = make(map[int]int, len(before))
			for _, process := range processes {
				// A container's first process joins its cgroup only after it has started, so each is looked at twice.
				if looks[process.PID] = before[process.PID] + 1; looks[process.PID] > 2 {
					continue
				}
				if cgroups, err := process.Cgroups(); err == nil && podOf(cgroups) != "" {
					seen = append(seen, sighting{time.Now().UnixNano(), int32(process.PID), podOf(cgroups)})
				}
			}
			select {
			case <-time.After(500 * time.Millisecond):
			case <-done:
				result <- seen
				return
			}
		}
	}()
	return func() []sighting {
		close(done)
		return <-result
	}
}

func podOf(cgroups []procfs.Cgroup) string {
	for _, cgroup := range cgroups {
		if match := podInCgroup.FindStringSubmatch(cgroup.Path); match != nil {
			return strings.ReplaceAll(match[1], "_", "-")
		}
	}
	return ""
}
