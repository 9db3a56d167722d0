package load

import (
	"cmp"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
)

// ownFaults are the errors that come from the load pod and not from the application, with what it ran out of.
// k6 gives a script no more than an error's text.
var ownFaults = map[string]record.Resource{
	"too many open files": record.OpenFiles, "cannot assign requested address": record.Connections, "no buffer space": record.Connections,
	"cannot allocate memory": "", "lookup ": "",
}

// connectionErrors sorts the errors of requests that got no reply.
type connectionErrors struct {
	first, ownFault string
	ranOut          record.Resource
}

// isTimeout takes note of an error, and tells an unanswered request from a failed one.
func (e *connectionErrors) isTimeout(message string) bool {
	for fault, resource := range ownFaults {
		if strings.Contains(message, fault) {
			e.ownFault, e.ranOut = message, resource
			return false
		}
	}
	if strings.Contains(message, "timeout") || strings.Contains(message, "deadline exceeded") {
		return true
	}
	e.first = cmp.Or(e.first, message)
	return false
}

func (e connectionErrors) describe(part *record.Part) {
	if e.ownFault != "" {
		part.Problems = append(part.Problems, "the load pod could not make its connections; add load pods, or check its DNS and open-file limit: "+e.ownFault)
	}
	if e.ranOut != "" {
		part.RanOut = append(part.RanOut, e.ranOut)
	}
	if e.first != "" {
		part.Warnings = append(part.Warnings, "the first connection error was: "+e.first)
	}
}
