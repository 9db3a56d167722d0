package load

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// typeBook counts the requests of one type.
type typeBook struct {
	record.RequestFigures
	// limitMS is the type's own SLA, or else the run's.
	limitMS   float64
	latencies *knee.Histogram
}

func newTypeBook(request spec.RequestType, sla spec.SLA) *typeBook {
	return &typeBook{
		RequestFigures: record.RequestFigures{Name: request.Name, LatencyMS: request.LatencyMS},
		limitMS:        sla.With(spec.SLA{LatencyMS: request.LatencyMS}).LatencyMS, latencies: knee.NewHistogram(),
	}
}

func (b *typeBook) addServed(latencyMS float64) {
	b.Due++
	b.latencies.Record(milliseconds(latencyMS), 1)
	if latencyMS > b.limitMS {
		b.Late++
	}
}

func (b *typeBook) addLost() { b.Due, b.Lost = b.Due+1, b.Lost+1 }

// figuresOf returns the types that had requests.
func figuresOf(books []*typeBook) (figures []record.RequestFigures, failure error) {
	for _, book := range books {
		if book.Due > 0 {
			encoded, err := book.latencies.Encode()
			figures, failure = append(figures, book.RequestFigures), errors.Join(failure, err)
			figures[len(figures)-1].Histogram = encoded
		}
	}
	return figures, failure
}

// worthListing reports whether the types' figures say more than the trial's own.
func worthListing(types []spec.RequestType) bool {
	return len(types) > 1 || (len(types) == 1 && types[0].LatencyMS > 0)
}

// wholeWeights gives the scripts the types' weights, as text such as "6,3,1".
func wholeWeights(types []spec.RequestType) string {
	const finest = 1_000_000
	weights := lo.Map(types, func(request spec.RequestType, _ int) float64 { return request.Weight })
	if lo.Sum(weights) > finest || slices.ContainsFunc(weights, func(weight float64) bool { return weight != math.Trunc(weight) }) {
		weights = lo.Map(spec.Shares(types), func(share float64, _ int) float64 { return math.Ceil(share*finest - 1e-6) })
	}
	return strings.Join(lo.Map(weights, func(weight float64, _ int) string { return strconv.Itoa(int(weight)) }), ",")
}
