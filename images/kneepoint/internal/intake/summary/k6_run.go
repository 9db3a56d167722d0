package summary

// k6Run is a k6 summary in any of its forms, with what k6 printed around it.
type k6Run struct {
	line int
	// metrics holds each metric's values by k6's own names, with times in milliseconds.
	metrics map[string]map[string]float64
	// checkFails has the failures of each check, where the summary lists them.
	checkFails []float64
	// durationS is zero where only a counter's rate gives it.
	durationS       float64
	machineReadable bool
	// unreadable is the first line that holds a figure for the verdict and does not have k6's form.
	unreadable int

	k6Console
}

// k6Console is what only the banner, the progress lines and the log show.
type k6Console struct {
	scenarios []k6Scenario
	// closedLoop quotes the words that show an executor whose VUs wait for each reply.
	closedLoop  string
	interrupted *float64
	exceptions  float64
}

// k6Scenario is an arrival-rate scenario. If it ramps, its rate is the highest.
type k6Scenario struct{ iterationsPerS, startS, durationS float64 }

// k6Successes is the latency of the requests that didn't fail.
const k6Successes = "http_req_duration{expected_response:true}"

func newK6Run() *k6Run { return &k6Run{metrics: map[string]map[string]float64{}} }

func (r *k6Run) firstLine() int { return r.line }

// isSummary tells a summary from other output with lines of the same shape.
func (r *k6Run) isSummary() bool {
	return r.has("http_reqs") || r.has("http_req_duration") || r.has("http_req_failed") || r.has("dropped_iterations") || r.has("vus_max")
}

func (r *k6Run) has(metric string) bool { return r.metrics[metric] != nil }

func (r *k6Run) requests() float64 { return r.metrics["http_reqs"]["count"] }

// perIteration is the mean number of requests in an iteration.
func (r *k6Run) perIteration() float64 {
	if iterations := r.metrics["iterations"]["count"]; iterations >= 1 && r.requests() >= 1 {
		return r.requests() / iterations
	}
	return 1
}
