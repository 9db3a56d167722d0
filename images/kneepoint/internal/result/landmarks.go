package result

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/trial"
)

// PassesNearestKnee returns the passing full-length trials of the rate nearest the knee, if one is near it.
func (r Result) PassesNearestKnee() []Trial {
	return nearestPasses(r.NearKnee(), r.distanceFromKnee)
}

// Lightest returns the passing trials of the lowest rate.
func (r Result) Lightest() []Trial {
	return nearestPasses(r.Trials, func(t Trial) float64 { return float64(t.Rate) })
}

// nearestPasses returns the passing trials that share the rate of the nearest.
func nearestPasses(trials []Trial, distance func(Trial) float64) []Trial {
	trials = Where(trials, func(t Trial) bool { return t.Verdict == trial.Pass })
	if len(trials) == 0 {
		return nil
	}
	rate := slices.MinFunc(trials, func(a, b Trial) int { return cmp.Compare(distance(a), distance(b)) }).Rate
	return slices.DeleteFunc(trials, func(t Trial) bool { return t.Rate != rate })
}
