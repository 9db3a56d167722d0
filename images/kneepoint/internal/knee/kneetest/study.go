package kneetest

import (
	"math/rand/v2"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/spec"
)

// Study is several servers that take turns on the same nodes.
type Study struct {
	Servers []Server
	// Drift is how much the log of the nodes' capacity changes, evenly over the first DriftS seconds of load.
	Drift, DriftS float64
}

// Together drives knee.NextInStudy until every search is done, and returns them.
func (s Study) Together(config spec.Search, rng *rand.Rand) ([]Run, error) {
	return s.after(0, config, rng)
}

// InTurn runs each server's whole search before the next one's.
func (s Study) InTurn(config spec.Search, rng *rand.Rand) (runs []Run, err error) {
	elapsedS := 0
	for _, server := range s.Servers {
		alone, err := Study{[]Server{server}, s.Drift, s.DriftS}.after(elapsedS, config, rng)
		if err != nil {
			return nil, err
		}
		runs, elapsedS = append(runs, alone[0]), elapsedS+alone[0].K6.ClockS
	}
	return runs, nil
}

func (s Study) after(startS int, config spec.Search, rng *rand.Rand) ([]Run, error) {
	searches := lo.Map(s.Servers, func(server Server, _ int) *running { return server.start(config, rng) })
	for {
		turns := knee.NextInStudy(lo.Map(searches, func(r *running, _ int) knee.Variant {
			return knee.Variant{Search: config, Trials: r.Trials, Shares: lo.Range(len(searches))}
		}))
		elapsedS := startS + lo.SumBy(searches, func(r *running) int { return r.K6.ClockS })
		for i, turn := range turns {
			err := turn.Err
			if turn.Done {
				searches[i].Knee = *turn.Knee
			} else if err == nil && !turn.Waits {
				err = searches[i].round(turn.Step, s.Drift*min(1, float64(elapsedS)/max(1, s.DriftS)), rng)
			}
			if err != nil {
				return nil, err
			}
		}
		if lo.EveryBy(turns, func(turn knee.Turn) bool { return turn.Done }) {
			return lo.Map(searches, func(r *running, _ int) Run { return r.Run }), nil
		}
	}
}
