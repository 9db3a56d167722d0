package knee

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
)

// Confidence is that of the knee's interval, and of the interval of every figure at the knee.
const Confidence = 0.95

// nearShare is how far, as a share of the knee, a trial's rate may be from it. An adaptive search places nearly all
// its deciding trials this near.
const nearShare = 0.15

// Figure is a figure at the knee.
type Figure struct {
	Value float64
	// Low and High are its confidence interval, or nil if too few trials have the figure to show its scatter.
	Low, High *float64
	// RPS is the rate that the figure is for: the knee, or the nearest that was offered if all the trials lie on one side.
	RPS    float64
	Trials int
}

// NearKnee returns the valid full-length trials near the knee. Failures are among them: half of all trials at the
// knee fail, and the passes alone are the lucky ones.
func NearKnee(r record.Result) []record.Trial {
	if r.Knee == nil || r.Knee.Bound == record.Below {
		return nil
	}
	return record.Where(TrialsOfKnee(r), func(t record.Trial) bool {
		return t.Verdict != record.Invalid && t.Phase != record.Probe && distanceFromKnee(r, t) <= nearShare
	})
}

func distanceFromKnee(r record.Result, t record.Trial) float64 {
	return math.Abs(float64(t.Rate)/r.Knee.RPS - 1)
}

// FigureAtKnee estimates a figure that changes smoothly with the rate, such as watts. It fits a line to the trials near the
// knee, on log scales, and reads it at the knee. It is nil if none of them has the figure.
func FigureAtKnee(r record.Result, figure func(record.Trial) *float64) *Figure {
	var rates, values []float64
	for _, t := range NearKnee(r) {
		// An application that crashed uses little, and its figures would flatter.
		if value := figure(t); value != nil && *value > 0 && !t.Broken {
			rates, values = append(rates, float64(t.Rate)), append(values, *value)
		}
	}
	if len(values) == 0 {
		return nil
	}
	// The line is never read outside the rates that it was fitted to.
	at := min(max(r.Knee.RPS, slices.Min(rates)), slices.Max(rates))
	x, y, n := logs(rates, at), logs(values, values[0]), float64(len(values))
	intercept, slope, freedom, leverage := stat.Mean(y, nil), 0.0, n-1, 1/n
	if slices.Min(rates) < slices.Max(rates) {
		intercept, slope = stat.LinearRegression(x, y, nil, false)
		mean, variance := stat.PopMeanVariance(x, nil)
		freedom, leverage = n-2, (1+mean*mean/variance)/n
	}
	estimate := &Figure{Value: values[0] * math.Exp(intercept), RPS: at, Trials: len(values)}
	if freedom > 0 {
		var squares float64
		for i := range x {
			residual := y[i] - intercept - slope*x[i]
			squares += residual * residual
		}
		factor := Margin(math.Sqrt(leverage*squares/freedom), freedom)
		estimate.Low, estimate.High = new(estimate.Value/factor), new(estimate.Value*factor)
	}
	return estimate
}

func logs(values []float64, unit float64) []float64 {
	return lo.Map(values, func(value float64, _ int) float64 { return math.Log(value / unit) })
}

// Margin is the factor from a figure to each end of Student's interval, given the standard error of its logarithm.
func Margin(standardError, degreesOfFreedom float64) float64 {
	return math.Exp(standardError * distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.Quantile((1+Confidence)/2))
}

// LatencyTrials returns the trials that give the latency at the knee. An adaptive search's lie evenly about its knee.
// Any other knee is a rate that ran, and latency is too steep there to borrow from the rates beside it.
func LatencyTrials(r record.Result) []record.Trial {
	near := NearKnee(r)
	if len(near) == 0 || r.Knee.Confidence != nil {
		return near
	}
	passes := PassesNearestKnee(r)
	return record.Where(near, func(t record.Trial) bool { return len(passes) > 0 && t.Rate == passes[0].Rate })
}

// LatencyAtKnee is in milliseconds, at the SLA's percentile: a sweep's own aggregate, or else MedianLatency.
func LatencyAtKnee(r record.Result) *float64 {
	trials := LatencyTrials(r)
	if len(trials) > 0 && r.Knee.LatencyMS != nil {
		return r.Knee.LatencyMS
	}
	return MedianLatency(trials, func(t record.Trial) *float64 { return t.SLAPercentileMS })
}

// MedianLatency is the middle of the trials' figures, which the extremes of a failure can't drag as they would a mean.
// A trial whose figure is missing, or flatters it by leaving out lost requests, ranks as the slowest. If the middle
// trial is such a one, there is no median.
func MedianLatency(trials []record.Trial, figure func(record.Trial) *float64) *float64 {
	var ranked []float64
	for _, t := range trials {
		value := figure(t)
		if value == nil || *value < 0 || t.Lost && (t.SLAPercentileMS == nil || *t.SLAPercentileMS <= t.Spec.SLA.LatencyMS) {
			value = new(math.Inf(1))
		}
		ranked = append(ranked, *value)
	}
	slices.Sort(ranked)
	if len(ranked) == 0 || math.IsInf(ranked[len(ranked)/2], 1) {
		return nil
	}
	return new(math.Sqrt(ranked[(len(ranked)-1)/2] * ranked[len(ranked)/2]))
}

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
