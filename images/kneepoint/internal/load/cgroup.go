package load

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cpuQuota is the tightest CPU limit on this process.
type cpuQuota struct {
	cores float64
	// statFile counts the periods in which that limit throttled it.
	statFile string
}

// findQuota looks in this process's cgroup and those above it, v1 or v2, under
// the file system root. In a container the path named may lie outside the
// mount, whose top is then the container's own cgroup.
func findQuota(root fs.FS) (quota cpuQuota, found bool) {
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 || (fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "cpu")) {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", fields[1], group)
			if cores, limited := quotaIn(root, folder); limited && (!found || cores < quota.cores) {
				quota, found = cpuQuota{cores, path.Join(folder, "cpu.stat")}, true
			}
			if group == "/" {
				break
			}
		}
	}
	return quota, found
}

func quotaIn(root fs.FS, folder string) (cores float64, limited bool) {
	text := readText(root, folder+"/cpu.max")
	if text == "" {
		text = readText(root, folder+"/cpu.cfs_quota_us") + " " + readText(root, folder+"/cpu.cfs_period_us")
	}
	values := numbers(text) // no limit reads "max" in v2, and -1 in v1
	if len(values) != 2 || values[0] <= 0 || values[1] <= 0 {
		return 0, false
	}
	return values[0] / values[1], true
}

// periods reads how many scheduler periods have passed, and how many were throttled.
func (q cpuQuota) periods(root fs.FS) (all, throttled float64) {
	for line := range strings.Lines(readText(root, q.statFile)) {
		name, rest, _ := strings.Cut(line, " ")
		switch values := numbers(rest); {
		case len(values) == 1 && name == "nr_periods":
			all = values[0]
		case len(values) == 1 && name == "nr_throttled":
			throttled = values[0]
		}
	}
	return all, throttled
}

// readText is empty for a file that this kernel does not offer.
func readText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return string(data)
}

// numbers is nil unless every word is a number.
func numbers(text string) (values []float64) {
	for word := range strings.FieldsSeq(text) {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}
