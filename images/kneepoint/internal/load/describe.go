package load

import (
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Describe says how a part went, judged as if it were the whole trial. An invalid one comes with the generator's output.
func Describe(config spec.Load, request Request, part record.Part) string {
	if len(part.Problems) > 0 {
		return fmt.Sprintf("%strial %d, pod %d: invalid: %s", part.Log, request.Trial, request.Part, strings.Join(part.Problems, "; "))
	}
	if request.Trial == 0 && config.IsOwn() {
		return "With no load, the application answers the requests rightly"
	}
	part.Index = 0
	outcome := knee.Judge(record.TrialSpec{Rate: part.Rate, DurationS: request.Duration.Seconds(), Pods: 1, SLA: config.SLA}, []record.Part{part})
	return fmt.Sprintf("trial %d, pod %d on its own: %s", request.Trial, request.Part, outcome.Summary())
}
