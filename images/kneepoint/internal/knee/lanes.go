package knee

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

// Lanes are compared by how much better the verdicts are explained if some of them have a lower knee than the rest.
// The model is the search's own, on a coarser grid. Throughput in overload is no evidence, as a service that collapses
// achieves little on any lane.
const (
	// From doubtOdds a lane is worth a further round, and from slowOdds it is named.
	doubtOdds = 0.7
	slowOdds  = 20

	laneCell = 0.01
	// laneMargin is how many cells the grid runs past the highest pass and the lowest failure.
	laneMargin = 30
	// laneReach is how many cells from a trial its chance of passing still varies.
	laneReach = 60
	// mishap is the chance that a trial on a sound lane fails whatever its rate.
	mishap = 0.03
)

// How many cells lower the knee of a like lane may be, and that of a slow one.
var (
	likeGaps = []int{0, 3}
	slowGaps = []int{10, 17, 30, 50, 100}
)

// laneChances holds, for each noise, the chance of passing with the knee from -laneReach to laneReach cells above the rate.
var laneChances = sync.OnceValue(func() (tables [][]float64) {
	for _, noise := range []float64{0.01, 0.02, 0.04, 0.07, 0.12} {
		tables = append(tables, lo.Times(2*laneReach+1, func(i int) float64 {
			return lapse + (1-lapse-mishap)*distuv.UnitNormal.CDF(float64(i-laneReach)*laneCell/noise)
		}))
	}
	return tables
})

// SlowLanes returns the lanes that are clearly slower than the others, which the knee's notes name too.
func SlowLanes(config spec.Search, trials []Observation) []int {
	search, err := replay(config.WithDefaults(), trials)
	if err != nil {
		return nil
	}
	return search.lanes().slow()
}

// TrialsOfKnee returns a run's trials without those of the slow lanes that its knee leaves out.
func TrialsOfKnee(r record.Result) []record.Trial {
	if r.Knee == nil || r.Knee.Method != spec.Adaptive || r.Knee.NoteOf(record.NoteSlowLane) == "" {
		return r.Trials
	}
	slow := SlowLanes(r.Plan.Search, History(r))
	return record.Where(r.Trials, func(t record.Trial) bool { return !slices.Contains(slow, t.Lane) })
}

// laneComparison holds the lanes that are likeliest to be slow, and the odds that they are.
type laneComparison struct {
	slowest []int
	odds    float64
}

func (c laneComparison) inDoubt() bool { return c.odds >= doubtOdds && c.odds < slowOdds }

func (c laneComparison) slow() []int {
	if c.odds < slowOdds {
		return nil
	}
	return c.slowest
}

func (c laneComparison) noteLeftOut(knee *record.Knee) {
	c.note(knee, "Its trials are left out, so the knee holds only for the other lanes.")
}

func (c laneComparison) noteIncluded(knee *record.Knee) {
	c.note(knee, "Its trials count like the rest, so the knee may be too low for the other lanes and too high for this one.")
}

func (c laneComparison) note(knee *record.Knee, consequence string) {
	for _, lane := range c.slow() {
		knee.Notef(record.NoteSlowLane, "The lanes are not alike: lane %d is clearly slower, as it failed at rates that others passed. %s", lane, consequence)
	}
}

// compareLanes weighs the valid trials of each phase. Every phase has a knee of its own, as trials of different lengths do.
// Up to half of the lanes may be slow.
func compareLanes(phases ...[]Observation) (best laneComparison) {
	lanes := lo.Without(lo.Uniq(lo.Map(slices.Concat(phases...), func(t Observation, _ int) int { return t.Lane })), 0)
	if len(lanes) < 2 {
		return best
	}
	grids := lo.Map(phases, func(trials []Observation, _ int) laneGrid { return newLaneGrid(trials) })
	evidence := func(slower, gaps []int) float64 {
		return lo.MeanBy(gaps, func(gap int) float64 {
			return lo.ProductBy(grids, func(g laneGrid) float64 { return g.likelihood(slower, gap) })
		})
	}
	odds := func(slower []int) float64 { return evidence(slower, slowGaps) / evidence(slower, likeGaps) }

	alone := lo.SliceToMap(lanes, func(lane int) (int, float64) { return lane, odds([]int{lane}) })
	slices.SortFunc(lanes, func(a, b int) int { return cmp.Or(cmp.Compare(alone[b], alone[a]), a-b) })
	for count := 1; count <= len(lanes)/2; count++ {
		// The more ways there are to choose the lanes, the likelier it is that one choice looks slow by chance.
		if found := odds(lanes[:count]) / float64(combin.Binomial(len(lanes), count)); found > best.odds {
			best = laneComparison{slices.Sorted(slices.Values(lanes[:count])), found}
		}
	}
	return best
}

// laneGrid holds the likelihood of each lane's verdicts, by lane, noise and the cell of that lane's knee.
// Its first cells lie below every knee considered, to leave room for the widest gap.
type laneGrid struct {
	lanes      []int
	byLane     [][][]float64
	knees, low int
}

func newLaneGrid(trials []Observation) laneGrid {
	passes, failures := withVerdict(trials, record.Pass), withVerdict(trials, record.Fail)
	if len(passes) == 0 || len(failures) == 0 {
		return laneGrid{}
	}
	cellOf := func(rate int) int { return int(math.Round(logRate(rate) / laneCell)) }
	_, highestPass := span(passes)
	lowestFail, _ := span(failures)
	from, to := cellOf(min(highestPass, lowestFail))-laneMargin, cellOf(max(highestPass, lowestFail))+laneMargin
	g := laneGrid{knees: to - from + 1, low: slices.Max(slowGaps)}
	for _, t := range trials {
		lane := slices.Index(g.lanes, t.Lane)
		if lane < 0 {
			lane, g.lanes = len(g.lanes), append(g.lanes, t.Lane)
			g.byLane = append(g.byLane, lo.Times(len(laneChances()), func(int) []float64 { return slices.Repeat([]float64{1}, g.low+g.knees) }))
		}
		first := from - g.low - cellOf(t.Rate) + laneReach
		for n, table := range laneChances() {
			for i := range g.byLane[lane][n] {
				chance := table[min(max(first+i, 0), len(table)-1)]
				if t.Verdict == record.Fail {
					chance = 1 - chance
				}
				g.byLane[lane][n][i] *= chance
			}
		}
	}
	return g
}

// likelihood is that of all the verdicts, summed over knees and noises, if the slower lanes' knee is gap cells below the rest's.
func (g laneGrid) likelihood(slower []int, gap int) (sum float64) {
	if g.knees == 0 {
		return 1
	}
	product := make([]float64, g.knees)
	for n := range laneChances() {
		for i, lane := range g.lanes {
			from := g.low
			if slices.Contains(slower, lane) {
				from -= gap
			}
			if row := g.byLane[i][n][from : from+g.knees]; i == 0 {
				copy(product, row)
			} else {
				floats.Mul(product, row)
			}
		}
		sum += floats.Sum(product)
	}
	return sum
}
