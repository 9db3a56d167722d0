package suite

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kneepoint/images/kneepoint/internal/intake/summary"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// parsers are for the tools whose output a pattern can't judge.
var parsers = map[string]func(command []string, output string) (float64, error){
	"fortio":          fortioLatency,
	"iperf3":          iperf3Bandwidth,
	"redis-benchmark": redisBenchmarkRate,
	"sockperf":        sockperfMedianRoundTrip,
	"sockperf-p75":    sockperfP75RoundTrip,
	"wrk2":            wrk2Latency,
}

const tailPercentile = 99.9

// decodeReport reads the indented JSON object among a tool's log lines.
func decodeReport(output string, report any) error {
	start := strings.Index("\n"+output, "\n{\n")
	if start < 0 || json.NewDecoder(strings.NewReader(output[start:])).Decode(report) != nil {
		return errNoFigure
	}
	return nil
}

// iperf3Bandwidth is the Mbit/s that arrived, over all streams.
func iperf3Bandwidth(_ []string, output string) (float64, error) {
	var report struct {
		Error string
		End   struct {
			Received struct {
				BitsPerSecond float64 `json:"bits_per_second"`
			} `json:"sum_received"`
		}
	}
	if err := decodeReport(output, &report); err != nil {
		return 0, err
	}
	if report.Error != "" {
		return 0, errors.New(report.Error)
	}
	return report.End.Received.BitsPerSecond / 1e6, nil
}

// fortioLatency is p99.9 in milliseconds.
func fortioLatency(_ []string, output string) (float64, error) {
	// fortio's clients wait for each reply, so a run that fell behind has left its queueing out.
	const leastShareOfRate = 0.95
	var report struct {
		RequestedQPS      string
		ActualQPS         float64
		DurationHistogram struct {
			Count       int
			Percentiles []struct{ Percentile, Value float64 }
		}
		ErrorsDurationHistogram struct{ Count int }
	}
	if err := decodeReport(output, &report); err != nil {
		return 0, err
	}
	if failed := report.ErrorsDurationHistogram.Count; failed > 0 {
		return 0, fmt.Errorf("%d of %d calls failed", failed, report.DurationHistogram.Count)
	}
	if asked, err := strconv.ParseFloat(report.RequestedQPS, 64); err == nil && report.ActualQPS < leastShareOfRate*asked {
		return 0, fmt.Errorf("only %.0f of %g calls a second were made, so the latency is not that rate's", report.ActualQPS, asked)
	}
	for _, point := range report.DurationHistogram.Percentiles {
		if point.Percentile == tailPercentile {
			return point.Value * 1000, nil
		}
	}
	return 0, errNoFigure
}

var redisBenchmarkRow = regexp.MustCompile(`(?m)^"[A-Z][^"]*","([\d.]+|inf)"`)

// redisBenchmarkRate is requests a second over all the commands. Each gets the same number of requests,
// so that is the harmonic mean of their rates.
func redisBenchmarkRate(command []string, output string) (float64, error) {
	rows := redisBenchmarkRow.FindAllStringSubmatch(output, -1)
	if len(rows) < len(strings.Split(flagValue(command, "-t"), ",")) {
		return 0, errNoFigure
	}
	var secondsEach float64
	for _, row := range rows {
		rate, err := strconv.ParseFloat(row[1], 64)
		if err != nil {
			return 0, errNoFigure
		}
		secondsEach += 1 / rate
	}
	return float64(len(rows)) / secondsEach, nil
}

var (
	sockperfMedian = regexp.MustCompile(`(?m)^sockperf: ---> percentile 50\.000 = +([\d.]+)$`)
	sockperfP75    = regexp.MustCompile(`(?m)^sockperf: ---> percentile 75\.000 = +([\d.]+)$`)
	sockperfFault  = regexp.MustCompile(`ERROR.*|Test end \(interrupted by (?:user|signal).*|# (?:dropped|duplicated|out-of-order) messages = [1-9]\d*`)
	sockperfSpan   = regexp.MustCompile(`\[Valid Duration\] RunTime=([\d.]+) sec`)
)

func sockperfMedianRoundTrip(command []string, output string) (float64, error) {
	return sockperfRoundTrip(sockperfMedian, command, output)
}

func sockperfP75RoundTrip(command []string, output string) (float64, error) {
	return sockperfRoundTrip(sockperfP75, command, output)
}

// sockperfRoundTrip is the percentile on the given line of the output, in microseconds.
func sockperfRoundTrip(line *regexp.Regexp, command []string, output string) (float64, error) {
	// sockperf leaves out the first 0.4 s and the last 0.05 s. The rest allows for a burst at either end.
	const unmeasuredS = 0.75
	if fault := sockperfFault.FindString(output); fault != "" {
		return 0, fmt.Errorf("the run had errors: %s", Excerpt(fault))
	}
	percentile, span := line.FindStringSubmatch(output), sockperfSpan.FindStringSubmatch(output)
	if percentile == nil || span == nil {
		return 0, errNoFigure
	}
	if !strings.Contains(output, "avg-rtt=") {
		return 0, errors.New("the sockperf parser needs --full-rtt, without which the figure is half a round trip")
	}
	// If the server stops answering, sockperf waits out its time and reports the replies that it had.
	asked, _ := strconv.ParseFloat(flagValue(command, "--time"), 64)
	if answered, _ := strconv.ParseFloat(span[1], 64); answered < 0.9*asked-unmeasuredS {
		return 0, fmt.Errorf("replies came for only %g of %g s", answered, asked)
	}
	return strconv.ParseFloat(percentile[1], 64)
}

// wrk2Latency is p99.9 in milliseconds, from a run that a trial's rules would pass at any latency.
func wrk2Latency(command []string, output string) (float64, error) {
	const anyLatencyMS = 3_000_000
	rate, err := strconv.Atoi(flagValue(command, "-R"))
	if err != nil {
		return 0, errors.New("the wrk2 parser needs -R and the rate as two words of the command")
	}
	outcome, err := summary.Read(output, summary.Options{
		Rate: rate, Arrivals: summary.Fixed, SLA: spec.SLA{LatencyMS: anyLatencyMS, Percentile: tailPercentile},
	})
	switch {
	case err != nil:
		return 0, err
	case outcome.Verdict != record.Pass:
		return 0, errors.New(strings.Join(outcome.Reasons, "; "))
	case outcome.SLAPercentileMS == nil:
		return 0, errNoFigure
	}
	return *outcome.SLAPercentileMS, nil
}

func flagValue(command []string, flag string) string {
	if i := slices.Index(command, flag); i >= 0 && i+1 < len(command) {
		return command[i+1]
	}
	return ""
}
