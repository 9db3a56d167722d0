package record

// RequestFigures are those of one request type. A k6 script's are counted in requests, though its trial is in iterations.
type RequestFigures struct {
	// Name joins several with " + " where wrk2 could not send them apart.
	Name string `json:"name"`
	// LatencyMS, if set, is the type's own SLA. Its requests are late by that, and must meet the percentile by themselves.
	LatencyMS float64 `json:"latency_ms,omitempty"`
	Due       int64   `json:"due"`
	Late      int64   `json:"late"`
	// Lost requests failed or went unanswered.
	Lost            int64    `json:"lost"`
	P50MS           *float64 `json:"p50_ms"`
	P99MS           *float64 `json:"p99_ms"`
	MaxMS           *float64 `json:"max_ms"`
	SLAPercentileMS *float64 `json:"sla_percentile_ms"`
	Histogram       string   `json:"histogram,omitempty"`
}

// Missed is the number of requests that count against the percentile.
func (r RequestFigures) Missed() int64 { return r.Late + r.Lost }

// OverOwnSLA returns the types that have an SLA of their own, and miss it by more than the excused requests.
func (o Outcome) OverOwnSLA(excused int64) (over []RequestFigures) {
	for _, request := range o.Requests {
		if request.LatencyMS > 0 && request.Missed()-excused > o.Spec.SLA.Allowed(request.Due) {
			over = append(over, request)
		}
	}
	return over
}
