package diagnosis

import (
	"cmp"
	"fmt"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
)

// Errors that outnumber the slow requests this many times explain a failure, even if those would have failed it too.
const errorsLead = 10

// failedOnErrors reports whether a trial failed for what the application answered, and not for how slowly.
func failedOnErrors(t record.Trial) bool {
	slow := t.Late + t.Unanswered
	tooSlow := slow > t.Allowed || t.Unanswered > t.AllowedLost
	tooManyErrors := t.Missed() > t.Allowed || t.Lost
	return len(t.DataLoss) > 0 || (t.Failed > 0 && tooManyErrors && (!tooSlow || t.Failed >= errorsLead*slow))
}

// erred comes before the rules on CPU, as a busy CPU makes replies late and not wrong.
func (f failure) erred() *record.Diagnosis {
	t := f.heavy
	if !failedOnErrors(t) {
		return nil
	}
	facts := fmt.Sprintf("%d of %d requests failed (%s), and %d were late or unanswered",
		t.Failed, t.Due, cmp.Or(t.DescribeErrors(), "their kinds were not recorded"), t.Late+t.Unanswered)
	if len(t.DataLoss) > 0 {
		facts = "data was lost (" + strings.Join(t.DataLoss, "; ") + ")"
	}
	return &record.Diagnosis{Cause: record.CauseErrors, Sentence: fmt.Sprintf("Errors limit throughput: at %d/s, %s.", t.Rate, facts)}
}
