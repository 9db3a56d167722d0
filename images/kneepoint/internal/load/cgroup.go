package load

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/plumbing/sysfiles"
)

var cgroupMount = sysfiles.Tree{FS: os.DirFS("/sys/fs/cgroup")}

// cpuQuota is the tightest CPU limit on a process.
type cpuQuota struct {
	cores float64
	// statFile counts the periods in which that limit throttled the process.
	statFile string
}

// findQuota looks in a process's cgroups and those above them, v1 or v2. In a container a cgroup's
// path may lie outside the mount, whose top is then the container's own cgroup.
func findQuota(mount sysfiles.Tree, cgroups []procfs.Cgroup) (quota cpuQuota, found bool) {
	for _, cgroup := range cgroups {
		if isV1 := len(cgroup.Controllers) > 0; isV1 && !slices.Contains(cgroup.Controllers, "cpu") {
			continue
		}
		for group := path.Clean("/" + cgroup.Path); ; group = path.Dir(group) {
			folder := path.Join(".", strings.Join(cgroup.Controllers, ","), group)
			if cores, limited := quotaIn(mount, folder); limited && (!found || cores < quota.cores) {
				quota, found = cpuQuota{cores, path.Join(folder, "cpu.stat")}, true
			}
			if group == "/" {
				break
			}
		}
	}
	return quota, found
}

func quotaIn(mount sysfiles.Tree, folder string) (cores float64, limited bool) {
	text := mount.Text(path.Join(folder, "cpu.max"))
	if text == "" {
		text = mount.Text(path.Join(folder, "cpu.cfs_quota_us")) + " " + mount.Text(path.Join(folder, "cpu.cfs_period_us"))
	}
	// With no limit, the quota is "max" in v2, and -1 in v1.
	var quota, period float64
	if _, err := fmt.Sscan(text, &quota, &period); err != nil || quota <= 0 || period <= 0 {
		return 0, false
	}
	return quota / period, true
}

// periods reads how many scheduler periods have passed, and how many were throttled.
func (q cpuQuota) periods(mount sysfiles.Tree) (all, throttled float64) {
	stat := mount.Counters(q.statFile)
	return stat["nr_periods"], stat["nr_throttled"]
}
