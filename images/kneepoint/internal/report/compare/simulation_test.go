package compare_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/knee/kneetest"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/compare"
	"kneepoint/images/kneepoint/internal/spec"
)

const searches = 100

// machine is the model server of docs/method.md, with a meter and a price.
type machine struct {
	capacity, noise, price float64
	// busyWatts is what full use of the CPU adds to idleWatts.
	idleWatts, busyWatts float64
}

func (m machine) watts(rate float64) float64 { return m.idleWatts + m.busyWatts*rate/m.capacity }

// measure runs the shipped search many times. From trial to trial, CPU use strays by 8% and the meter by 3%.
func (m machine) measure(t *testing.T, config spec.Search, count int, rng *rand.Rand) (systems []compare.System) {
	t.Helper()
	template := run("system", fitted(1, 1, 1))
	template.Power, template.Plan.System.PricePerHour = &wall, m.price
	config.StartRPS, config.DurationS, config.SLA = 5000, 300, template.Plan.Search.SLA
	for range count {
		found, err := kneetest.Server{Curve: kneetest.Loose, Noise: kneetest.Normal(m.noise), Capacity: m.capacity}.Search(config, rng)
		if err != nil {
			t.Fatal(err)
		}
		saved := template
		saved.Knee = &found.Knee
		for _, offered := range found.Trials {
			one := record.Trial{Rate: offered.Rate, Phase: record.Deciding}
			if offered.DurationS < config.DurationS {
				one.Phase = record.Probe
			}
			work := float64(offered.Rate) * math.Exp(0.08*rng.NormFloat64())
			one.Verdict, one.Power = offered.Verdict, &record.PowerReading{Watts: m.watts(work) * math.Exp(0.03*rng.NormFloat64())}
			saved.Trials = append(saved.Trials, one)
		}
		system, err := compare.FromRun(saved)
		if err != nil {
			t.Fatal(err)
		}
		systems = append(systems, system)
	}
	return systems
}

// shares compares every baseline with every candidate, and returns how often each thing was seen.
func shares(t *testing.T, baselines, candidates []compare.System, seen func(compare.Comparison) []string) map[string]float64 {
	t.Helper()
	gate, found := with(func(o *compare.Options) { o.AllowedLoss = new(0.05) }), map[string]float64{}
	for _, base := range baselines {
		for _, candidate := range candidates {
			candidate.Name = "candidate"
			comparison, err := compare.Compare([]compare.System{base, candidate}, gate)
			if err != nil {
				t.Fatal(err)
			}
			for _, thing := range seen(comparison) {
				found[thing]++
			}
		}
	}
	for thing := range found {
		found[thing] /= float64(len(baselines) * len(candidates))
	}
	return found
}

func TestIntervalsAndTheGateInSimulation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	kneeShare := kneetest.KneeShare(kneetest.Loose, kneetest.Normal(0.03), 300)
	perWatt := func(m machine) float64 { return m.capacity / m.watts(kneeShare*m.capacity) }
	// Watts that hardly follow the rate are the hardest case, as the knee's error then doesn't cancel in the ratio.
	base := machine{capacity: 10000, noise: 0.03, price: 1, idleWatts: 300, busyWatts: 100}
	baselines := base.measure(t, spec.Search{}, searches, rng)
	for _, c := range []struct {
		machine
		leastPassing, mostPassing float64
	}{
		{base, 0.95, 1.01},
		{machine{capacity: 9000, noise: 0.03, price: 0.5, idleWatts: 40, busyWatts: 200}, 0, 0.01},
	} {
		ratio := c.capacity / base.capacity
		truths := map[string]float64{"throughput": ratio, "throughput_value": ratio * base.price / c.price, "per_watt": perWatt(c.machine) / perWatt(base)}
		seen := shares(t, baselines, c.measure(t, spec.Search{}, searches, rng), func(comparison compare.Comparison) []string {
			things := []string{string(comparison.Gate.Verdict)}
			for name, truth := range truths {
				if r := comparison.Systems[1].VsBaseline.Ranges[name]; r.Confidence != nil && *r.Low <= truth && truth <= *r.High {
					things = append(things, name)
				}
			}
			return things
		})
		t.Logf("true ratio %g: %v", ratio, seen)
		if min(seen["throughput"], seen["throughput_value"], seen["per_watt"]) < 0.92 || seen["pass"] < c.leastPassing || seen["pass"] >= c.mostPassing {
			t.Errorf("true ratio %g: the intervals held the truth, and the gate gave its verdicts, this often: %v", ratio, seen)
		}
	}
}

// Capacities are spread over a doubling, so that they fall everywhere among the rates that a bracket search tries.
func TestTheGateOnBracketsInSimulation(t *testing.T) {
	const capacities, repeats = 25, 10
	rng := rand.New(rand.NewPCG(3, 4))
	for _, trials := range []int{spec.DefaultMaxTrials, 12} {
		config := spec.Search{Strategy: spec.Bracket, MaxTrials: trials}
		for _, ratio := range []float64{0.9, 1} {
			wrong := map[float64]knee.GateVerdict{0.9: knee.GatePass, 1: knee.GateRegression}[ratio]
			seen := map[string]float64{}
			for i := range capacities {
				capacity := 8000 * math.Exp2(float64(i)/capacities)
				baselines := machine{capacity: capacity, noise: 0.03}.measure(t, config, repeats, rng)
				candidates := machine{capacity: capacity * ratio, noise: 0.03}.measure(t, config, repeats, rng)
				for verdict, share := range shares(t, baselines, candidates, func(c compare.Comparison) []string { return []string{string(c.Gate.Verdict)} }) {
					seen[verdict] += share / capacities
				}
			}
			t.Logf("%d trials, true ratio %g: %v", trials, ratio, seen)
			if seen[string(wrong)] >= 0.01 {
				t.Errorf("%d trials, true ratio %g: the gate said %s too often: %v", trials, ratio, wrong, seen)
			}
		}
	}
}
