package nodebench

import (
	"fmt"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// Standing returns one score for each test, mode and node: the first that was measured, or else the latest failure.
func Standing(scores []Score) (standing []Score) {
	for _, tries := range lo.PartitionBy(scores, func(s Score) [3]string { return [3]string{s.Test, s.Mode, s.Node} }) {
		if measured := lo.Filter(tries, func(s Score, _ int) bool { return s.Status == Measured }); len(measured) > 0 {
			standing = append(standing, lo.MinBy(measured, func(a, b Score) bool { return a.Resumption < b.Resumption }))
		} else {
			standing = append(standing, lo.MaxBy(tries, func(a, b Score) bool { return a.Resumption > b.Resumption }))
		}
	}
	Sort(standing)
	return standing
}

// Settled has the Key of each test that is not to be run again. One that failed before the last resumption is.
func (r Result) Settled() map[string]bool {
	settled := map[string]bool{}
	for key, modes := range lo.GroupBy(r.Scores, func(s Score) string { return Key(s.Test, s.Node) }) {
		settled[key] = lo.NoneBy(modes, func(s Score) bool { return s.Status == Failed && s.Resumption < len(r.Resumptions) })
	}
	return settled
}

// FruitlessResumptions counts those since which nothing has been measured.
func (r Result) FruitlessResumptions() int {
	return len(r.Resumptions) - lo.Max(lo.FilterMap(r.Scores, func(s Score, _ int) (int, bool) { return s.Resumption, s.Status == Measured }))
}

// HowToGoOn is advice for a run that has ended, and is empty if it has nothing left to measure.
func (r Result) HowToGoOn() string {
	switch {
	case r.Status != record.Complete:
		return fmt.Sprintf("To go on with the tests that it lacks, submit node-benchmarks with -p resume=%s", r.Run)
	case r.CountScores(Failed) > 0:
		return fmt.Sprintf("To run the failed tests again, submit node-benchmarks with -p resume=%s", r.Run)
	}
	return ""
}
