package knee

import (
	"cmp"
	"slices"

	"kneepoint/images/kneepoint/internal/record"
)

// PassesNearestKnee returns the passing full-length trials of the rate nearest the knee, if one is near it.
func PassesNearestKnee(r record.Result) []record.Trial {
	return nearestPasses(NearKnee(r), func(t record.Trial) float64 { return distanceFromKnee(r, t) })
}

// Lightest returns the passing trials of the lowest rate.
func Lightest(r record.Result) []record.Trial {
	return nearestPasses(r.Trials, func(t record.Trial) float64 { return float64(t.Rate) })
}

// nearestPasses returns the passing trials that share the rate of the nearest.
func nearestPasses(trials []record.Trial, distance func(record.Trial) float64) []record.Trial {
	trials = record.Where(trials, func(t record.Trial) bool { return t.Verdict == record.Pass })
	if len(trials) == 0 {
		return nil
	}
	rate := slices.MinFunc(trials, func(a, b record.Trial) int { return cmp.Compare(distance(a), distance(b)) }).Rate
	return slices.DeleteFunc(trials, func(t record.Trial) bool { return t.Rate != rate })
}
