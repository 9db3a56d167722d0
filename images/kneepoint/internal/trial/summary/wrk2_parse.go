package summary

import (
	"regexp"
	"strings"

	"kneepoint/images/kneepoint/internal/trial/wrk2"
	"kneepoint/images/kneepoint/internal/units"
)

// wrk2Run is what one wrk2 report says. Zero or nil is what it does not.
type wrk2Run struct {
	line int
	// stage is how far through a report the reading is; going back starts another run.
	stage int

	fork                 wrk2.Fork
	plainWrk             bool
	askedS, ranS         float64
	threads, connections int
	commandRate          int
	commandArrivals      string
	complaint            string

	// shortestS and longestS are the runs of the last thread and the first, where our script started them in turn.
	shortestS, longestS float64

	latency percentiles
	// uncorrected marks the second histogram of -U, which leaves queueing out.
	uncorrected     bool
	thirdColumnMS   *float64
	samples         *int64
	calibrationMS   float64
	sent, completed *int64
	achieved        *float64

	statusErrors, socketErrors, timeouts int64
	// unreadable is the first line that is plainly wrk2's and does not have its form.
	unreadable int
}

func (r *wrk2Run) firstLine() int { return r.line }

// The parts of a report, in order.
const (
	stageCommand = iota + 1
	stageBanner
	stageStats
	stageLatency
	stageCount
	stageRate
)

// wrk2Line reads one kind of line. A stage of 0 belongs to whichever run is open.
type wrk2Line struct {
	pattern *regexp.Regexp
	stage   int
	read    func(r *wrk2Run, match []string)
}

// pattern matches a whole line in any case, after any prefix that ends in a space.
func pattern(text string) *regexp.Regexp {
	text = strings.NewReplacer("INT", `(\d{1,12})`, "TIME", `(\d{1,9}(?:\.\d{1,9})?) ?(us|ms|s|m|h)`, "NUM", `(\d{1,16}(?:\.\d{1,9})?)`).Replace(text)
	return regexp.MustCompile(`(?i)(?:^|\D )` + text + `$`)
}

var msPerUnit = map[string]float64{"us": 0.001, "ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}

// timeMS goes by way of whole microseconds, so that 9.98s is exactly 9980.
func timeMS(value, unit string) float64 {
	return float64(int64(number(value)*msPerUnit[strings.ToLower(unit)]*1e3+0.5)) / 1e3
}

func count(text string) int64 { return int64(number(text)) }

var (
	rateFlag     = regexp.MustCompile(` (?:-R ?|--rate[ =])(\d+[kK]?)\b`)
	arrivalsFlag = regexp.MustCompile(` (?:-D ?|--dist[ =])(\w+)`)
	// wrk2Words are on the lines whose loss would change a verdict.
	wrk2Words = regexp.MustCompile(`(?i)non-2xx or 3xx|socket errors:|requests in \d|total count`)
)

var wrk2Lines = []wrk2Line{
	{regexp.MustCompile(`(?:^|[ /])wrk2?( .*)? (?:-R ?|--rate[ =])\d.*`), stageCommand, func(r *wrk2Run, m []string) {
		if flag := rateFlag.FindStringSubmatch(m[0]); flag != nil {
			r.commandRate, _ = units.ParseRate(flag[1])
		}
		if flag := arrivalsFlag.FindStringSubmatch(m[0]); flag != nil {
			r.commandArrivals = flag[1]
		}
	}},
	{pattern(`Running TIME test @.*`), stageBanner, func(r *wrk2Run, m []string) { r.askedS = timeMS(m[1], m[2]) / 1000 }},
	{pattern(`(\d{1,5}) threads and (\d{1,6}) connections`), 0, func(r *wrk2Run, m []string) {
		r.threads, r.connections = int(count(m[1])), int(count(m[2]))
	}},
	{pattern(`Thread calibration: mean lat\.: NUMms.*`), 0, func(r *wrk2Run, m []string) { r.calibrationMS = max(r.calibrationMS, number(m[1])) }},
	{pattern(`Test Results @.*`), 0, func(r *wrk2Run, _ []string) { r.fork = wrk2.DSB }},
	{pattern(`Sent INT requests`), 0, func(r *wrk2Run, m []string) { r.fork, r.sent = wrk2.DSB, new(count(m[1])) }},
	{pattern(`Thread Stats Avg Stdev (Max|99%) .*`), stageStats, func(r *wrk2Run, m []string) {
		if m[1] == "99%" {
			r.fork = wrk2.DSB
		} else if r.fork == "" {
			r.fork = wrk2.Giltene
		}
	}},
	{pattern(`Latency \S+ \S+ TIME \S+%`), 0, func(r *wrk2Run, m []string) { r.thirdColumnMS = new(timeMS(m[1], m[2])) }},
	{pattern(`Latency Distribution \(HdrHistogram - Uncorrected.*`), 0, func(r *wrk2Run, _ []string) { r.uncorrected = true }},
	{pattern(`Latency Distribution \(HdrHistogram - Recorded.*`), stageLatency, func(*wrk2Run, []string) {}},
	{pattern(`Latency Distribution`), stageLatency, func(r *wrk2Run, _ []string) { r.plainWrk = true }},
	{pattern(`(\d{1,3}\.\d{3})% TIME`), 0, func(r *wrk2Run, m []string) {
		if !r.uncorrected {
			r.latency.add(number(m[1]), timeMS(m[2], m[3]))
		}
	}},
	{pattern(`NUM ([01]\.\d{6}) INT (?:[\d.]+|inf)`), 0, func(r *wrk2Run, m []string) {
		if !r.uncorrected {
			r.latency.add(100*number(m[2]), number(m[1]))
		}
	}},
	{pattern(`#\[Max ?= ?\S+ Total count ?= ?INT\]`), 0, func(r *wrk2Run, m []string) {
		if !r.uncorrected {
			r.samples = new(count(m[1]))
		}
	}},
	{pattern(`INT requests in TIME ?,.*`), stageCount, func(r *wrk2Run, m []string) {
		r.completed, r.ranS = new(count(m[1])), timeMS(m[2], m[3])/1000
	}},
	{pattern(`Socket errors: connect INT, read INT, write INT, timeout INT`), 0, func(r *wrk2Run, m []string) {
		r.socketErrors, r.timeouts = count(m[1])+count(m[2])+count(m[3]), count(m[4])
	}},
	{pattern(`Non-2xx or 3xx responses: INT`), 0, func(r *wrk2Run, m []string) { r.statusErrors = max(r.statusErrors, count(m[1])) }},
	// Our script adds these two lines. Its count of wrong replies includes the one above.
	{pattern(`Threads ran for NUM to NUM s`), 0, func(r *wrk2Run, m []string) { r.shortestS, r.longestS = number(m[1]), number(m[2]) }},
	{pattern(`Replies with a wrong status or body: INT`), 0, func(r *wrk2Run, m []string) { r.statusErrors = max(r.statusErrors, count(m[1])) }},
	{pattern(`Requests/sec: ?NUM`), stageRate, func(r *wrk2Run, m []string) { r.achieved = new(number(m[1])) }},
}

var (
	kinvolkLine = pattern(`Initialised \d+ threads in .*`)
	scriptError = regexp.MustCompile(`(?i)\.lua: |\.lua:\d+:|PANIC: `)
)

func findWrk2Runs(lines []string) (runs []run) {
	// These come before the banner of the run that they belong to.
	var complaint string
	var kinvolk bool
	r := &wrk2Run{}
	finish := func() {
		if r.stage > stageCommand || len(r.latency.points) > 0 {
			runs = append(runs, r)
		}
		r = &wrk2Run{}
	}
	for i, line := range lines {
		if scriptError.MatchString(line) && complaint == "" {
			complaint = clip(line)
		}
		kinvolk = kinvolk || kinvolkLine.MatchString(line)
		kind, match := matchWrk2Line(line)
		if kind.stage > 0 && kind.stage <= r.stage {
			finish()
		}
		if match != nil || wrk2Words.MatchString(line) {
			if r.line == 0 {
				r.line = i + 1
			}
			r.stage = max(r.stage, kind.stage)
		}
		if match != nil {
			kind.read(r, match)
		} else if r.unreadable == 0 && wrk2Words.MatchString(line) {
			r.unreadable = i + 1
		}
		if r.stage > stageCommand && r.stage < stageRate {
			if kinvolk {
				r.fork = wrk2.Kinvolk
			}
			r.complaint, complaint, kinvolk = r.complaint+complaint, "", false
		}
	}
	finish()
	if len(runs) == 1 && complaint != "" { // standard error, pasted after the report
		runs[0].(*wrk2Run).complaint = complaint
	}
	return runs
}

func matchWrk2Line(line string) (wrk2Line, []string) {
	// No line of wrk2's is long, and a dead server can add millions of this one.
	if len(line) > 1000 || line == "reconnect_socket" {
		return wrk2Line{}, nil
	}
	for _, kind := range wrk2Lines {
		if match := kind.pattern.FindStringSubmatch(line); match != nil {
			return kind, match
		}
	}
	return wrk2Line{}, nil
}
