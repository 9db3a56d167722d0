package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
)

// landmark is a trial that stands for a level of load.
type landmark struct {
	record.Trial
	level string
	tone  page.Tone
}

func (l landmark) String() string {
	name := fmt.Sprintf("%s: %s/s, trial %d", l.level, page.Number(l.Rate), l.Number)
	if l.Aborted {
		name += " (partial)"
	}
	return name
}

// landmarksAmong returns, of the usable trials, a light one, one near the knee or else the highest pass,
// and the lowest failure above it. Any may be missing.
func landmarksAmong(run record.Result, usable func(record.Trial) bool) (marks []landmark) {
	passed := byRate(record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict == record.Pass && usable(t) }))
	highest := 0
	if len(passed) > 0 {
		heavy := landmark{typical(passed, passed[len(passed)-1].Rate), "Passing", page.Good}
		if near := record.Where(knee.PassesNearestKnee(run), usable); len(near) > 0 && run.Knee.Bound == record.Exact {
			heavy = landmark{typical(near, near[0].Rate), "Near the knee", page.Good}
		}
		if highest = heavy.Rate; passed[0].Rate < highest {
			marks = append(marks, landmark{typical(passed, passed[0].Rate), "Lightest", page.Muted})
		}
		marks = append(marks, heavy)
	}
	failed := byRate(record.Where(run.Trials, func(t record.Trial) bool { return t.Verdict == record.Fail && t.Rate > highest && usable(t) }))
	if len(failed) > 0 {
		marks = append(marks, landmark{typical(failed, failed[0].Rate), "Failing", page.Bad})
	}
	return marks
}

func byRate(trials []record.Trial) []record.Trial {
	return slices.SortedStableFunc(slices.Values(trials), func(a, b record.Trial) int { return a.Rate - b.Rate })
}

// typical is the repeat of a rate that has the median latency, or the worse of the middle two.
func typical(trials []record.Trial, rate int) record.Trial {
	latency := func(t record.Trial) float64 { return *cmp.Or(t.SLAPercentileMS, new(math.Inf(1))) }
	repeats := record.Where(trials, func(t record.Trial) bool { return t.Rate == rate })
	slices.SortStableFunc(repeats, func(a, b record.Trial) int { return cmp.Compare(latency(a), latency(b)) })
	return repeats[len(repeats)/2]
}
