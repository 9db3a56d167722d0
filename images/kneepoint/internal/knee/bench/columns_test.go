package bench

import (
	"fmt"
	"math"
	"slices"
)

type column struct {
	heading string
	cell    func(scenario, figures) string
}

// figure is a column whose cell is empty where there is no such figure.
func figure(heading, format string, of func(figures) float64) column {
	return column{heading, func(_ scenario, f figures) string {
		if math.IsNaN(of(f)) {
			return ""
		}
		return fmt.Sprintf(format, of(f))
	}}
}

var (
	trialsColumn = figure("Trials", "%.1f", func(f figures) float64 { return f.trials })
	timeColumns  = []column{
		figure("Rounds", "%.1f", func(f figures) float64 { return f.rounds }),
		figure("Clock s, k6", "%.0f", func(f figures) float64 { return f.k6.clockS }),
		figure("Clock s, wrk2", "%.0f", func(f figures) float64 { return f.wrk2.clockS }),
	}
	kneeColumns = []column{
		figure("Bias %", "%+.2f", func(f figures) float64 { return 100 * f.bias }),
		figure("RMS error %", "%.2f", func(f figures) float64 { return 100 * f.rms }),
		figure("Half-width %", "%.2f", func(f figures) float64 { return 100 * f.halfWidth }),
		figure("Coverage %", "%.1f", func(f figures) float64 { return 100 * f.coverage }),
		figure("Worst curve %", "%.1f", func(f figures) float64 { return 100 * f.leastCoverage }),
		figure("Safe rate passes %", "%.0f", func(f figures) float64 { return 100 * f.safePasses }),
		figure("Bounds", "%.0f", func(f figures) float64 { return float64(f.bounds) }),
	}
)

// The tables' columns.
var (
	accuracy = slices.Concat([]column{
		trialsColumn,
		figure("Load s, k6", "%.0f", func(f figures) float64 { return f.k6.loadS }),
		figure("Load s, wrk2", "%.0f", func(f figures) float64 { return f.wrk2.loadS }),
		figure("Without aborts s", "%.0f", func(f figures) float64 { return f.fullLoadS }),
	}, kneeColumns)
	speed     = slices.Concat([]column{trialsColumn, figure("Deciding", "%.1f", func(f figures) float64 { return f.deciding })}, timeColumns, kneeColumns)
	slowLanes = slices.Concat([]column{
		figure("Slow lanes named %", "%.1f", func(f figures) float64 { return 100 * f.named }),
		figure("Sound lane named %", "%.1f", func(f figures) float64 { return 100 * f.falseAlarms }),
	}, timeColumns, kneeColumns)
	planned = append([]column{{"Expected half-width %", func(s scenario, _ figures) string {
		return fmt.Sprintf("%.2f", 100*s.config.ExpectedHalfWidth(s.config.DecidingTrials))
	}}}, kneeColumns...)
)
