package diagnosis

import (
	"slices"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// reaches reports whether a service calls the workload, directly or through others.
func reaches(app spec.Application, calls map[string][]string, service, workload string) bool {
	found := []string{service}
	for i := 0; i < len(found); i++ {
		for _, callee := range calls[found[i]] {
			if slices.Contains(found, callee) {
				continue
			}
			if app.Traces.Serves(workload, callee) {
				return true
			}
			found = append(found, callee)
		}
	}
	return false
}

// called reports whether any request of the sample used the workload.
func called(app spec.Application, sample *record.Traces, workload string) bool {
	return sample != nil && (workload == app.Target.Service || reaches(app, sample.Calls, app.Target.Service, workload))
}
