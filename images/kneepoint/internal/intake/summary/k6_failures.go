package summary

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"kneepoint/images/kneepoint/internal/record"
)

// errored reads http_req_failed, for which a "pass" or "match" is a request that failed.
func (r *k6Run) errored() (count int64, known bool) {
	yes, _, known := r.share("http_req_failed")
	return int64(min(yes, r.requests())), known
}

// share gives the two counts of a metric of k6's kind Rate. Where only the share is given, they are of the requests.
func (r *k6Run) share(metric string) (yes, no float64, known bool) {
	values := r.metrics[metric]
	if passes, ok := values["passes"]; ok {
		return passes, values["fails"], true
	}
	if matches, ok := values["matches"]; ok {
		return matches, max(0, values["total"]-matches), true
	}
	for _, name := range []string{"rate", "value"} {
		if share, ok := values[name]; ok && share <= 1 {
			yes = math.Round(share * r.requests())
			return yes, r.requests() - yes, true
		}
	}
	return 0, 0, false
}

// failed bounds the requests that errored or failed a check. k6 doesn't say which request each failure belongs to,
// so they may be the same requests or not. A count that equals that of the errors is taken to be of the same ones.
func (r *k6Run) failed(o *record.Outcome, errored int64) bounds {
	failed := exactly(errored)
	var remedies []string
	checks, each := r.failedChecks(errored)
	if checks > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%.0f checks failed, and their requests count as failed", checks))
	}
	for _, check := range each {
		if failed.least = max(failed.least, check.least); check.most != errored {
			failed.most += check.most
		}
	}
	if failed.most > failed.least {
		remedies = append(remedies, "k6 doesn't say whether the errors and failed checks are of the same requests: give each request one check, and leave the status to http_req_failed or test it there")
	}
	if failed.least > errored {
		o.Errors = record.AddErrors(map[string]int64{"http_req_failed": errored, "failed check": min(failed.least, int64(r.requests())) - errored}, nil)
	}
	signs := r.otherSignsOfFailure()
	for _, name := range slices.Sorted(maps.Keys(signs)) {
		count := signs[name]
		if count == errored || count == failed.least {
			continue
		}
		failed.most += count
		if len(remedies) < 5 {
			sign := fmt.Sprintf("%s shows %d failures that may be of requests", name, count)
			o.Warnings, remedies = append(o.Warnings, sign), append(remedies, sign+": if they are, report them with check()")
		}
	}
	failed.remedy = strings.Join(remedies, "; ")
	return failed
}

// failedChecks gives the number of checks that failed, and bounds on the requests that failed each.
func (r *k6Run) failedChecks(errored int64) (total float64, each []bounds) {
	passed, total, known := r.share("checks")
	if !known {
		total, passed, known = r.share("checks_failed")
	}
	if !known {
		passed, total, _ = r.share("checks_succeeded")
	}
	var listed float64
	for _, fails := range r.checkFails {
		listed, each = listed+fails, append(each, exactly(int64(fails)))
	}
	if listed >= total {
		return listed, each
	}
	// With only the totals, several of the failures may be one request's.
	perRequest := math.Ceil((passed + total) * max(1, r.perIteration()) / max(1, r.requests()))
	if errored > 0 && int64(total)%errored == 0 && total <= perRequest*float64(errored) {
		return total, nil
	}
	return total, []bounds{{least: int64(math.Ceil(total / perRequest)), most: int64(total)}}
}

var (
	failureWords = regexp.MustCompile(`err(?:or|s?$|_)|fail|timeout|timed_?out|invalid|wrong|unsuccess|reject|[45]xx`)
	successWords = regexp.MustCompile(`succe|(?:^|_)ok(?:$|_)`)
)

// otherSignsOfFailure counts the script's exceptions, and what its own metrics record under names that suggest errors.
func (r *k6Run) otherSignsOfFailure() map[string]int64 {
	signs := map[string]int64{"the log of script exceptions": int64(r.exceptions)}
	for name, values := range r.metrics {
		_, isTrend := values["max"]
		if isTrend || strings.HasPrefix(name, "checks") || strings.HasPrefix(name, "http_req_failed") || strings.Contains(name, "{") {
			continue
		}
		count, isCounter := values["count"]
		yes, no, _ := r.share(name)
		switch sign := "the metric " + clip(name); {
		case failureWords.MatchString(name) && isCounter:
			signs[sign] = int64(count)
		case failureWords.MatchString(name):
			signs[sign] = int64(yes)
		case successWords.MatchString(name) && !isCounter:
			signs[sign] = int64(no)
		}
	}
	maps.DeleteFunc(signs, func(_ string, count int64) bool { return count == 0 })
	return signs
}
