package summary

import (
	"cmp"
	"regexp"
	"strings"

	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/spec/units"
)

// wrk2Run is what one wrk2 report says. Zero or nil is what it does not.
type wrk2Run struct {
	line int
	// stage is how far through a report the reading is; going back starts another run.
	stage int

	fork wrk2.Fork
	// plainWrk and surelyWrk2 mark lines that only one of the two prints.
	plainWrk, surelyWrk2 bool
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
	maxMS           *float64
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
	// word is in every such line, and is far quicker to look for than the pattern.
	word    string
	pattern *regexp.Regexp
	stage   int
	read    func(r *wrk2Run, match []string)
}

// pattern matches a whole line in lower case, after any prefix that ends in a space.
func pattern(text string) *regexp.Regexp {
	text = strings.NewReplacer("INT", `(\d{1,12})`, "TIME", `(\d{1,9}(?:\.\d{1,9})?) ?(us|ms|s|m|h)`, "NUM", `(\d{1,16}(?:\.\d{1,9})?)`).Replace(text)
	return regexp.MustCompile(`(?:^|\D )` + text + `$`)
}

var msPerUnit = map[string]float64{"us": 0.001, "ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}

// timeMS goes by way of whole microseconds, so that 9.98s is exactly 9980.
func timeMS(value, unit string) float64 {
	return float64(int64(number(value)*msPerUnit[unit]*1e3+0.5)) / 1e3
}

func count(text string) int64 { return int64(number(text)) }

var (
	wrk2Command  = regexp.MustCompile(`(?:^|[ /` + "`" + `])wrk2?( .*)? (?:-R ?|--rate[ =])\d.*`)
	rateFlag     = regexp.MustCompile(` (?:-R ?|--rate[ =])(\d+[kK]?)\b`)
	arrivalsFlag = regexp.MustCompile(` (?:-D ?|--dist[ =])(\w+)`)
	// wrk2Words are on the lines whose loss would change a verdict.
	wrk2Words = regexp.MustCompile(`non-2xx or 3xx|socket errors:|requests in \d|total count`)
	// wrk2Starts are the beginnings of a report's lines.
	wrk2Starts = regexp.MustCompile(`running \S+ test @|\d+ threads and|thread (?:calibration|stats)|test results @|sent \d+ requests|latency (?:\d|distribution)|req/sec|` +
		`\d+\.\d{3}% |detailed percentile|[\d.]+ [01]\.\d{6} |(?:mean|max|buckets) ?=|\d+ requests in|socket errors:|non-2xx|requests/sec:|transfer/sec:|threads ran|replies with`)
)

// commandLine is read in the case in which it was typed, as -R and -r are different flags.
var commandLine = wrk2Line{"wrk", wrk2Command, stageCommand, func(r *wrk2Run, m []string) {
	r.surelyWrk2 = true
	if flag := rateFlag.FindStringSubmatch(m[0]); flag != nil {
		r.commandRate, _ = units.ParseRate(flag[1])
	}
	if flag := arrivalsFlag.FindStringSubmatch(m[0]); flag != nil {
		r.commandArrivals = flag[1]
	}
}}

var wrk2Lines = []wrk2Line{
	{"test @", pattern(`running TIME test @.*`), stageBanner, func(r *wrk2Run, m []string) { r.askedS = timeMS(m[1], m[2]) / 1000 }},
	{"threads and", pattern(`(\d{1,5}) threads and (\d{1,6}) connections`), 0, func(r *wrk2Run, m []string) {
		r.threads, r.connections = int(count(m[1])), int(count(m[2]))
	}},
	{"calibration", pattern(`thread calibration: mean lat\.: NUMms.*`), 0, func(r *wrk2Run, m []string) {
		r.surelyWrk2, r.calibrationMS = true, max(r.calibrationMS, number(m[1]))
	}},
	{"results @", pattern(`test results @.*`), 0, func(r *wrk2Run, _ []string) { r.fork = wrk2.DSB }},
	{"sent ", pattern(`sent INT requests`), 0, func(r *wrk2Run, m []string) { r.fork, r.sent = wrk2.DSB, new(count(m[1])) }},
	{"stdev", pattern(`thread stats avg stdev (max|99%) .*`), stageStats, func(r *wrk2Run, m []string) {
		if m[1] == "99%" {
			r.fork = wrk2.DSB
		} else if r.fork == "" {
			r.fork = wrk2.Giltene
		}
	}},
	{"latency", pattern(`latency \S+ \S+ TIME \S+%`), 0, func(r *wrk2Run, m []string) { r.thirdColumnMS = new(timeMS(m[1], m[2])) }},
	// wrk2 samples its rate only after it has calibrated.
	{"req/sec", pattern(`req/sec -?nan .*`), 0, func(r *wrk2Run, _ []string) { r.surelyWrk2 = true }},
	{"hdrhistogram", pattern(`latency distribution \(hdrhistogram \S+ uncorrected.*`), 0, func(r *wrk2Run, _ []string) { r.uncorrected = true }},
	{"hdrhistogram", pattern(`latency distribution \(hdrhistogram \S+ recorded.*`), stageLatency, func(r *wrk2Run, _ []string) { r.surelyWrk2 = true }},
	{"distribution", pattern(`latency distribution`), stageLatency, func(r *wrk2Run, _ []string) { r.plainWrk = true }},
	{"% ", pattern(`(\d{1,3}\.\d{3})% TIME`), 0, func(r *wrk2Run, m []string) {
		if !r.uncorrected {
			r.surelyWrk2 = true
			r.latency.add(number(m[1]), timeMS(m[2], m[3]))
		}
	}},
	{" 0.", pattern(`NUM (0\.\d{6}) \d+ [\d.]+`), 0, func(r *wrk2Run, m []string) {
		if !r.uncorrected {
			r.latency.add(100*number(m[2]), number(m[1]))
		}
	}},
	{" 1.000000", pattern(`NUM 1\.000000 INT \S+(?: \W*)?`), 0, readMaxAndSamples},
	// Markdown takes this line's # for a heading, and its brackets for a link.
	{"total count", pattern(`\W*max ?= ?NUM,? total count ?= ?INT\W*`), 0, readMaxAndSamples},
	{"requests in", pattern(`INT requests in TIME ?,.*`), stageCount, func(r *wrk2Run, m []string) {
		r.completed, r.ranS = new(count(m[1])), timeMS(m[2], m[3])/1000
	}},
	{"socket errors", pattern(`socket errors: connect INT, read INT, write INT, timeout INT`), 0, func(r *wrk2Run, m []string) {
		r.socketErrors, r.timeouts = count(m[1])+count(m[2])+count(m[3]), count(m[4])
	}},
	{"non-2xx", pattern(`non-2xx or 3xx responses: INT`), 0, readStatusErrors},
	// Our script adds these two lines. Its count of wrong replies includes the one above.
	{"threads ran", pattern(`threads ran for NUM to NUM s`), 0, func(r *wrk2Run, m []string) { r.shortestS, r.longestS = number(m[1]), number(m[2]) }},
	{"replies with", pattern(`replies with a wrong status or body: INT`), 0, readStatusErrors},
	{"requests/sec", pattern(`requests/sec: ?NUM`), stageRate, func(r *wrk2Run, m []string) { r.achieved = new(number(m[1])) }},
}

func readMaxAndSamples(r *wrk2Run, match []string) {
	if !r.uncorrected {
		r.surelyWrk2, r.maxMS, r.samples = true, new(number(match[1])), new(count(match[2]))
	}
}

func readStatusErrors(r *wrk2Run, match []string) {
	r.statusErrors = max(r.statusErrors, count(match[1]))
}

var (
	kinvolkLine = pattern(`initialised \d+ threads in .*`)
	scriptError = regexp.MustCompile(`\.lua:(?: |\d+:)`)
)

// wrk2Reader gathers the runs in a log.
type wrk2Reader struct {
	runs []run
	open *wrk2Run
	// complaint and kinvolk come from lines before the banner of the run that they belong to.
	complaint string
	kinvolk   bool
}

func findWrk2Runs(lines []line) []run {
	reader := wrk2Reader{open: &wrk2Run{}}
	for _, l := range lines {
		text := l.plain
		if reader.complaint == "" && (scriptError.MatchString(text) || strings.Contains(text, "panic: ")) {
			reader.complaint = clip(l.text)
		}
		if match := commandLine.match(l.text); match != nil {
			reader.enter(l.number, commandLine, match)
		}
		// Every paragraph of a report has one of these.
		if !containsAny(text, "latency", "requests", "threads", "total count", "0% ", "0.500000") {
			reader.read(l.number, text)
			continue
		}
		for _, piece := range unwrap(text, wrk2Starts) {
			reader.read(l.number, strings.TrimRight(piece, " -—"))
		}
	}
	reader.finish()
	if len(reader.runs) == 1 && reader.complaint != "" { // standard error, pasted after the report
		reader.runs[0].(*wrk2Run).complaint = reader.complaint
	}
	return reader.runs
}

func (kind wrk2Line) match(text string) []string {
	// No line of wrk2's is long.
	if len(text) > 1000 || !strings.Contains(text, kind.word) {
		return nil
	}
	return kind.pattern.FindStringSubmatch(text)
}

func (w *wrk2Reader) read(number int, text string) {
	w.kinvolk = w.kinvolk || (strings.Contains(text, "initialised") && kinvolkLine.MatchString(text))
	for _, kind := range wrk2Lines {
		if match := kind.match(text); match != nil {
			w.enter(number, kind, match)
			return
		}
	}
	if containsAny(text, "non-2xx", "socket errors", "requests in", "total count") && wrk2Words.MatchString(text) {
		w.open.line, w.open.unreadable = cmp.Or(w.open.line, number), cmp.Or(w.open.unreadable, number)
	}
}

func (w *wrk2Reader) enter(number int, kind wrk2Line, match []string) {
	if kind.stage > 0 && kind.stage <= w.open.stage {
		w.finish()
	}
	r := w.open
	r.line, r.stage = cmp.Or(r.line, number), max(r.stage, kind.stage)
	kind.read(r, match)
	if r.stage > stageCommand && r.stage < stageRate {
		if w.kinvolk {
			r.fork = wrk2.Kinvolk
		}
		r.complaint, w.complaint, w.kinvolk = cmp.Or(r.complaint, w.complaint), "", false
	}
}

func (w *wrk2Reader) finish() {
	if w.open.stage > stageCommand || len(w.open.latency.points) > 0 {
		w.runs = append(w.runs, w.open)
	}
	w.open = &wrk2Run{}
}
