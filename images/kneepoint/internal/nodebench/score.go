package nodebench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Status is what became of a test.
type Status string

// The statuses. Only a measured score has a figure.
const (
	Measured Status = "measured"
	Failed   Status = "failed"
	Skipped  Status = "skipped"
)

const confidence = 0.95

// Score is one test, in one thread mode, on one node.
type Score struct {
	Test string `json:"test"`
	// Mode is empty for a test across the network.
	Mode string `json:"mode,omitempty"`
	// Node is empty for a test of all the measured nodes together.
	Node   string `json:"node,omitempty"`
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	// Better is more, less or neither.
	Better string `json:"better"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Resumption is how many times the run had been resumed when the test ran.
	Resumption int `json:"resumption,omitempty"`

	Threads int `json:"threads,omitempty"`
	// SameAs is the mode whose iterations these are, on a node where both modes have as many threads.
	SameAs string    `json:"same_as,omitempty"`
	Start  time.Time `json:"start,omitzero"`
	End    time.Time `json:"end,omitzero"`
	// Values has the figure of each iteration.
	Values  []float64 `json:"values,omitempty"`
	Summary *Summary  `json:"summary,omitempty"`

	Watts   *float64 `json:"watts,omitempty"`
	PerWatt *float64 `json:"per_watt,omitempty"`
	// PerDollar is the mean over the price of an hour.
	PerDollar *float64 `json:"per_dollar,omitempty"`
}

// Summary describes iterations.
type Summary struct {
	// Mean is the lowest value of a fact, as a mean of two MTUs would be no path's.
	Mean float64 `json:"mean"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	// Low and High are Student's 95% interval of the mean. One iteration gives none.
	Low  *float64 `json:"low,omitempty"`
	High *float64 `json:"high,omitempty"`
}

// Variation is the remark on a fact that was not the same every time, or else is empty.
func (s Summary) Variation() string {
	if s.Min == s.Max {
		return ""
	}
	return fmt.Sprintf("varies from %g to %g, and the lowest is given", s.Min, s.Max)
}

// HasInterval is false for one iteration.
func (s Summary) HasInterval() bool { return s.Low != nil && s.High != nil }

// New returns a score that has yet to be given a status.
func New(test Test, mode, node string) Score {
	return Score{Test: test.Name, Mode: mode, Node: node, Metric: test.Metric, Unit: test.Unit, Better: test.Better}
}

// Unmeasured returns the scores of a job that gave no figure in any mode.
func Unmeasured(job Job, node string, status Status, reason string) []Score {
	var scores []Score
	for _, mode := range job.ThreadModes() {
		s := New(job.Test, mode, node)
		s.Status, s.Reason = status, reason
		scores = append(scores, s)
	}
	return scores
}

// IsFact is true of a figure of which neither more nor less is better.
func (s Score) IsFact() bool { return s.Better == Neither }

// Measure gives the score its iterations, of which there is at least one.
func (s *Score) Measure(values []float64) {
	s.Status, s.Values = Measured, values
	s.Summary = &Summary{Mean: stat.Mean(values, nil), Min: slices.Min(values), Max: slices.Max(values)}
	if s.IsFact() {
		s.Summary.Mean = s.Summary.Min
	} else if n := float64(len(values)); n > 1 {
		margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1+confidence)/2) * math.Sqrt(stat.Variance(values, nil)/n)
		s.Summary.Low, s.Summary.High = new(max(0, s.Summary.Mean-margin)), new(s.Summary.Mean+margin)
	}
}

// Cost divides the mean by the watts and the hourly price of the nodes that gave it. Either may be 0, for unknown.
// A latency is divided by neither.
func (s *Score) Cost(watts, price float64) {
	if s.Summary == nil || s.IsFact() {
		return
	}
	if watts > 0 {
		s.Watts = &watts
	}
	if s.Better == More && watts > 0 {
		s.PerWatt = new(s.Summary.Mean / watts)
	}
	if s.Better == More && price > 0 {
		s.PerDollar = new(s.Summary.Mean / price)
	}
}

// Over is the score's mean as a multiple of another's, turned so that above 1 is better. It is nil unless both have one,
// and for a fact.
func (s Score) Over(baseline Score) *float64 {
	switch {
	case s.Summary == nil || baseline.Summary == nil || s.IsFact():
		return nil
	case s.Better == Less:
		return new(baseline.Summary.Mean / s.Summary.Mean)
	}
	return new(s.Summary.Mean / baseline.Summary.Mean)
}

// Title names the test and its mode.
func (s Score) Title() string { return strings.TrimSuffix(s.Test+", "+s.ModeName(), ", ") }

// ModeName is the mode in words.
func (s Score) ModeName() string { return cmp.Or(modeNames[s.Mode], s.Mode) }

var modeNames = map[string]string{AllThreads: "all threads", Cores: "all cores", OneThread: "one thread"}

// Sort orders scores by test, mode and node.
func Sort(scores []Score) {
	slices.SortFunc(scores, func(a, b Score) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Node, b.Node))
	})
}

// ByTest splits scores into those of each test and mode, in the order in which they first appear.
func ByTest(scores []Score) [][]Score {
	return lo.PartitionBy(scores, Score.Title)
}
