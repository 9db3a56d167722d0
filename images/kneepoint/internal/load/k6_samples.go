package load

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The metrics that are read. script.js adds the first two.
const (
	metricBegun    = "kneepoint_begun"
	metricThrown   = "kneepoint_thrown"
	metricDropped  = "dropped_iterations"
	metricEnded    = "iteration_duration"
	metricCheck    = "checks"
	metricDuration = "http_req_duration"
	metricBlocked  = "http_req_blocked"
	metricFailed   = "http_req_failed"
)

// sample is one row of k6's CSV output. Its tags are empty where they don't apply.
type sample struct {
	metric      string
	atMS, value float64
	vu          int

	method, name, status, errorText, check, ip string
}

// readSamples passes on the scenario's samples of the metrics above, until enter returns true or the output ends.
func readSamples(output io.Reader, enter func(sample) bool) error {
	rows := csv.NewReader(output)
	rows.ReuseRecord, rows.FieldsPerRecord = true, -1
	var headings []string
	var row []string
	cell := func(heading string) string {
		if i := slices.Index(headings, heading); i >= 0 && i < len(row) {
			return row[i]
		}
		return ""
	}
	for {
		var err error
		if row, err = rows.Read(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("k6 printed samples that cannot be read: %w", err)
		}
		switch row[0] {
		case "metric_name":
			headings = slices.Clone(row)
			continue
		case metricBegun, metricThrown, metricDropped, metricEnded, metricCheck, metricDuration, metricBlocked, metricFailed:
		default:
			continue
		}
		if cell("scenario") == "" {
			continue // It is from setup() or teardown().
		}
		next := sample{
			metric: row[0], method: cell("method"), name: cell("name"), status: cell("status"), errorText: cell("error"), check: cell("check"), ip: cell("ip"),
		}
		microseconds, timeErr := strconv.ParseInt(cell("timestamp"), 10, 64)
		if next.value, err = strconv.ParseFloat(cell("metric_value"), 64); err != nil || timeErr != nil {
			return fmt.Errorf("k6 printed a sample that cannot be read: %w", errors.Join(err, timeErr))
		}
		for pair := range strings.SplitSeq(cell("metadata"), "&") {
			if number, isVU := strings.CutPrefix(pair, "vu="); isVU {
				next.vu, _ = strconv.Atoi(number)
			}
		}
		if next.atMS = float64(microseconds) / 1000; enter(next) {
			return nil
		}
	}
}

// fault returns the kind of failure that a sample shows, or nothing. A request that got no status has its error's text.
func (s sample) fault() string {
	switch {
	case s.metric == metricThrown:
		return "exception: " + s.errorText
	case s.metric == metricCheck && s.value == 0:
		return "check: " + s.check
	case s.metric != metricFailed || s.value == 0:
		return ""
	case s.status == "0":
		return s.errorText
	}
	return "status " + s.status
}
