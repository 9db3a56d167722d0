package intake

import (
	"regexp"
	"strings"
)

// These patterns are matched against sheet.Column.Words.

// madeOf matches a heading that has only these words, in any order, joined or apart.
func madeOf(words ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:` + strings.Join(words, "|") + `) ?)+$`)
}

// holding matches a heading that has one of these words.
func holding(words ...string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + strings.Join(words, "|") + `)\b`)
}

// Rates.
const (
	perSecond     = `per ?s(?:ec|econd)?`
	things        = `req(?:uest)?s?|ops|quer(?:y|ies)|iter(?:ation)?s?|transactions?|hits|msgs?|calls`
	rateUnits     = `(?:k ?)?(?:[rqt]ps|(?:r|` + things + `)(?: ?` + perSecond + `| s| ?sec))|` + perSecond
	rateFillers   = `rate|load|http|total|avg|average|mean|in|` + things
	offeredWords  = `target(?:ed)?|offered|requested|intended|planned|desired|input|arrival|inject(?:ed|ion)|configured|nominal|goal|expected|scheduled|set|attack`
	achievedWords = `achieved|actual|measured|observed|attained|delivered|served|real|effective|sustained|output|response|reply`
	throughput    = `throughput|tput|thrpt`
)

var (
	// A heading names a rate if it has a unit of one, or is a word that needs none.
	namesRate = regexp.MustCompile(rateUnits + `|rate|load|` + throughput + `|^(?:target|offered|requested|intended|achieved|actual|measured|observed)$`)

	plainRate    = madeOf(rateUnits, rateFillers)
	offeredRate  = madeOf(rateUnits, rateFillers, throughput, offeredWords)
	achievedRate = madeOf(rateUnits, rateFillers, throughput, achievedWords)
	saysOffered  = regexp.MustCompile(offeredWords)
	saysAchieved = regexp.MustCompile(achievedWords)
	saysRate     = regexp.MustCompile(`rate|load`)
	hasRateUnit  = regexp.MustCompile(rateUnits + `|rate`)

	inThousands = regexp.MustCompile(`\bk ?(?:[rqt]ps|` + things + `)\b`)
	// mayBeAchieved is wider than what is understood, and inBytes takes back a bandwidth.
	mayBeAchieved = holding(`achieved|attained|served|delivered|goodput`, throughput)
	inBytes       = holding(`[kmg]i? ?b(?:it|ps)?s?|bytes|bits|bps|tok(?:ens)?`)

	requestCount = regexp.MustCompile(`^(?:(?:total|num|number of|n|http) ?)*(?:requests|reqs|samples|sent|request ?count)(?: ?(?:count|total|sent))?$|^total$`)
	trialLength  = regexp.MustCompile(`^(?:test|trial|run|step|actual)?duration$`)
)

// Errors and successes.
const (
	errorWords   = `err(?:or)?s?|errored|fail(?:s|ed|ures?)?|ko|nok|not ok|unsuccessful|bad|exceptions?`
	notOKWords   = `non ?(?:2xx|200|ok|success)(?: (?:or )?3xx)?`
	statusWords  = `[45](?:xx|\d\d)`
	faultWords   = `timed? ?outs?|resets|refused|rejected|rejections|shed|cancell?ed|lost|loss|incomplete`
	faultPlaces  = `socket|connect(?:ion)?|conn|read|write|network|transport|server|client|other`
	unsentWords  = `unanswered|drop(?:s|ped)?|unsent`
	successWords = `success(?:es|ful)?|succeeded|ok|2xx|200|availability|passed|pass|completed|received|answered|goodput`
	percentWords = `pct|percent(?:age)?`
	shareWords   = `rate|ratio|share|fraction|frac`
	countWords   = `count|cnt|num|number|n|total`
	lossFillers  = things + `|http|responses?|replies|status|codes?|samples|checks?|of|in|or|and|per|` +
		percentWords + `|` + shareWords + `|` + countWords + `|` + perSecond + `|[rqt]ps`
)

var (
	errorHeading   = madeOf(errorWords, notOKWords, statusWords+`s?`, faultWords, faultPlaces, unsentWords, lossFillers)
	successHeading = madeOf(successWords, lossFillers)
	saysError      = regexp.MustCompile(errorWords)
	saysNotOK      = regexp.MustCompile(notOKWords)
	saysStatus     = regexp.MustCompile(statusWords)
	saysFault      = regexp.MustCompile(faultWords)
	saysPlace      = regexp.MustCompile(faultPlaces)
	saysUnsent     = regexp.MustCompile(unsentWords)
	// k6 gives the share of checks that passed as checks.
	saysSuccess   = regexp.MustCompile(successWords + `|^checks(?: (?:rate|pct))?$|^(?:responses|replies)$`)
	saysPercent   = regexp.MustCompile(percentWords)
	saysPerSecond = regexp.MustCompile(`(?:` + perSecond + `|[rqt]ps)\b|^goodput$`)
	saysShare     = regexp.MustCompile(`(?:` + shareWords + `)\b|^http req failed$`)
	saysCount     = holding(countWords)

	// goodStatus is a status that may be a success, such as 201 or 3xx.
	goodStatus = holding(`(?:status|http|code)?[23](?:xx|0\d)s?`)

	// mayBeErrors is wider than what is understood, and notErrors takes back error bars, settings and latencies.
	mayBeErrors = regexp.MustCompile(`error|fail|\b(?:err|timed? ?out|drop|reject|refus|except|unsucc|succe|throttl|crash|cancel|abandon|unavail|invalid|unserved|blocked|denied|limited|overflow|discard|expired|abort|fehler)|` +
		`timed? ?out|\be ?conn|\bepipe|unreach|deadline|exceed|violat|\b[45]\dx\b|(?:code|status) (?:0+|1)\b|` +
		holding(errorWords, notOKWords, `(?:status|http|code)?[45](?:xx|\d\d)s?`, faultWords, unsentWords, `ok|2xx|missed|ooms?|wrong|uptime`).String())
	notErrors = holding(`std|standard|margin|bars?|budget|threshold|limit|allowed|cpu|latency (?:err|error|ok)|ok latency|[mu]s|p\d+|avg time`)
)

// Columns that aren't read.
var (
	// systemWords name what was measured, or how it was set up.
	systemWords = holding(`backends?|instances?|config(?:uration)?|cfg|conf|systems?|sut|servers?|hosts?|machine|hardware|platform|arch|variant|version|build|commit|` +
		`branch|release|setup|mode|profile|threads?|workers?|replicas?|nodes?|pods?|shards?|cores|v?cpus|vcpu|services?|app|application|target|endpoint|url|path|route|` +
		`method|op|operation|workload|payload|batch|size|pool|protocol|proxy|framework|runtime|engine|database|db|model|region|zone|env|environment|cluster|type|kind|group|` +
		`impl(?:ementation)?|algorithm|policy|strategy|tool|generator|status|result|outcome|phase`)
	// labelWords name either the system or just the row.
	labelWords = holding(`names?|labels?|scenario|test|case|experiment|tag`)
	// clientWords are the generator's settings, which often grow with the rate.
	clientWords = holding(`conn(?:ection)?s?|vus?|users?|clients|concurrency`)
	// serialWords and dateWords tell one trial from the next.
	serialWords = holding(`trial|run|rep(?:eat|etition|licate)?|iter(?:ation)?|attempt|round|sample|try|seed|step|stage|n|no|id|index|idx|seq|file(?:name)?|log`)
	dateWords   = holding(`time|timestamp|ts|date|datetime|day|when|start(?:ed)?|end(?:ed)?|finished`)
	proseWords  = holding(`notes?|comments?|remarks?|description|observations?`)
	// outcomeWords describe how a trial went, in words.
	outcomeWords = holding(`reasons?|alerts|restarts|bottleneck|sla|slo|within|met|meets|breach(?:ed)?|sustain(?:ed|able)|stable|saturated|knee`)
	// statistic is a heading such as p50_ms, which is never a setting.
	statistic = madeOf(statisticWords, `latency|lat|response|time|in|[mun]?s|sec|line|retries`)
	// measureWords name what is more often measured than set, if the cells are numbers.
	measureWords = holding(statisticWords, `latency|lat|time|[mun]s|sec|usage|used|util(?:i[sz]ation)?|busy|idle|share|ratio|per|[rqt]ps|watts?|power|temp|`+
		`bytes|(?:response|content) size|rss|gc|queue|in ?flight|[123]xx|mem|memory|heap|cpu`)
)

const statisticWords = `t?p\d+(?:\.\d+)?(?:[mu]?s)?|\d+th|pct|percent(?:ile)?|mean|avg|average|median|med|min|max|std|stddev|stdev|dev|peak`
