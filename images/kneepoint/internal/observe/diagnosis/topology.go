package diagnosis

import (
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
)

// serves reports whether a workload does the work of a name in the traces, where each store has its standalone name.
func serves(workload, traced string) bool {
	switch {
	case workload == traced:
		return true
	case strings.HasPrefix(workload, "mongo"):
		return strings.HasSuffix(traced, "-mongodb") && !strings.Contains(workload, "config")
	case workload == "redis-cluster":
		return strings.HasSuffix(traced, "-redis")
	case strings.HasSuffix(workload, "-mcrouter"):
		return traced == strings.TrimSuffix(workload, "-mcrouter")+"-memcached"
	}
	return isStore(traced) && strings.HasPrefix(workload, traced+"-")
}

func isStore(traced string) bool {
	return strings.HasSuffix(traced, "-mongodb") || strings.HasSuffix(traced, "-redis") || strings.HasSuffix(traced, "-memcached")
}

// reaches reports whether a service calls the workload, directly or through others.
func reaches(calls map[string][]string, service, workload string) bool {
	found := []string{service}
	for i := 0; i < len(found); i++ {
		for _, callee := range calls[found[i]] {
			if slices.Contains(found, callee) {
				continue
			}
			if serves(workload, callee) {
				return true
			}
			found = append(found, callee)
		}
	}
	return false
}

// called reports whether any request of the sample used the workload.
func called(sample *record.Traces, workload string) bool {
	return sample != nil && (workload == traces.FrontEnd || reaches(sample.Calls, traces.FrontEnd, workload))
}
