package load

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"kneepoint/images/kneepoint/internal/record"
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

const headingsRow = "metric_name"

var wantedMetrics = []string{headingsRow, metricBegun, metricThrown, metricDropped, metricEnded, metricCheck, metricDuration, metricBlocked, metricFailed}

// wantedRows skips the other metrics' rows before they are parsed, as they are most of k6's output.
type wantedRows struct {
	lines *bufio.Reader
	rest  []byte
	// inQuotes is set after a line that ends inside a cell.
	wanted, inQuotes bool
}

func (w *wantedRows) Read(into []byte) (int, error) {
	for len(w.rest) == 0 {
		line, err := w.lines.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		if metric, _, _ := bytes.Cut(line, []byte(",")); !w.inQuotes {
			w.wanted = slices.Contains(wantedMetrics, string(metric))
		}
		if w.inQuotes = w.inQuotes != (bytes.Count(line, []byte(`"`))%2 == 1); w.wanted {
			w.rest = line
		}
	}
	n := copy(into, w.rest)
	w.rest = w.rest[n:]
	return n, nil
}

// inBatches lets a pipe fill before each read. k6 writes 4 KiB at a time, and waking for each write costs more than parsing it.
type inBatches struct{ pipe io.Reader }

func (b inBatches) Read(into []byte) (int, error) {
	const nearlyFull = 32 << 10
	n, err := b.pipe.Read(into)
	if err == nil && n < nearlyFull {
		time.Sleep(time.Millisecond)
	}
	return n, err
}

// readSamples passes on the scenario's samples of the metrics above, until enter returns true or the output ends.
func readSamples(output io.Reader, enter func(sample) bool) error {
	rows := csv.NewReader(&wantedRows{lines: bufio.NewReaderSize(inBatches{output}, 1<<20)})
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
		if row[0] == headingsRow {
			headings = slices.Clone(row)
			continue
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
		if next.vu == 0 && next.metric != metricDropped {
			continue // It is from setup() or teardown().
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
		return fmt.Sprintf("exception: %.160s", secretHider().Replace(s.errorText))
	case s.metric == metricCheck && s.value == 0:
		return "check: " + s.check
	case s.metric != metricFailed || s.value == 0:
		return ""
	case s.status == "0":
		return s.errorText
	}
	return record.StatusError(s.status)
}
