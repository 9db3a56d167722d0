package compare

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/nodebench"
	"kneepoint/images/kneepoint/internal/record"
)

// NodeFigure is one system's result in one test and mode.
type NodeFigure struct {
	Test   string `json:"test"`
	Mode   string `json:"mode,omitempty"`
	Unit   string `json:"unit"`
	Better string `json:"better"`
	// Summary has the mean of the nodes' means, and the widest of their extremes and intervals. It is nil if none has one.
	Summary *nodebench.Summary `json:"summary"`
	// Remark names the nodes that were left out, and why.
	Remark    string   `json:"remark,omitempty"`
	PerDollar *float64 `json:"per_dollar"`
	PerWatt   *float64 `json:"per_watt"`
	// Estimated marks PerWatt, and RatioEstimated marks PerWattRatio.
	Estimated bool `json:"per_watt_estimated,omitempty"`

	// The ratios are against the baseline, and above 1 is better.
	Ratio          *float64        `json:"ratio"`
	Range          knee.Range      `json:"ratio_range"`
	Difference     knee.Difference `json:"difference"`
	PerDollarRatio *float64        `json:"per_dollar_ratio"`
	PerWattRatio   *float64        `json:"per_watt_ratio"`
	RatioEstimated bool            `json:"per_watt_ratio_estimated,omitempty"`

	title string
	scope record.PowerScope
}

func (f NodeFigure) isFact() bool { return f.Better == nodebench.Neither }

// figureOf leaves out a node that is slower than its twins, as a faulty server doesn't describe its kind.
// If most are slow, they do.
func figureOf(s System, like nodebench.Score) NodeFigure {
	f := NodeFigure{Test: like.Test, Mode: like.Mode, Unit: like.Unit, Better: like.Better, title: like.Title()}
	var sound []nodebench.Score
	var remarks []string
	slowCount := lo.CountBy(s.nodes.Slow, func(slow nodebench.Slow) bool {
		return slow.Test == like.Test && slow.Mode == like.Mode && len(s.saved.Nodes.Named(slow.Node)) > 0
	})
	for _, own := range s.nodes.Scores {
		switch {
		case own.Test != like.Test || own.Mode != like.Mode:
		case own.Summary == nil:
			remarks = append(remarks, strings.TrimSpace(own.Node+" "+string(own.Status)))
		case nodebench.SlowIn(s.nodes.Slow, own) != nil && 2*slowCount <= s.Servers:
			remarks = append(remarks, own.Node+" is slow and left out")
		default:
			sound = append(sound, own)
		}
	}
	if f.Remark = strings.Join(remarks, ", "); len(sound) == 0 {
		return f
	}

	if f.Summary = combined(sound); like.IsFact() {
		f.Summary.Mean = f.Summary.Min
		f.Remark = strings.Join(lo.Compact(append(remarks, f.Summary.Variation())), ", ")
	}
	if s.PricePerHour != nil && f.Better == nodebench.More {
		price := *s.PricePerHour
		if sound[0].Node != "" {
			price /= float64(s.Servers)
		}
		f.PerDollar = new(f.Summary.Mean / price)
	}
	if meter := s.saved.ShownMeter(); meter != nil && !slices.ContainsFunc(sound, func(s nodebench.Score) bool { return s.PerWatt == nil }) {
		f.PerWatt, f.Estimated, f.scope = new(0.0), meter.Estimated, meter.Scope
		for _, own := range sound {
			*f.PerWatt += *own.PerWatt / float64(len(sound))
		}
	}
	return f
}

func combined(scores []nodebench.Score) *nodebench.Summary {
	all := *scores[0].Summary
	for _, s := range scores[1:] {
		all.Mean, all.Min, all.Max = all.Mean+s.Summary.Mean, min(all.Min, s.Summary.Min), max(all.Max, s.Summary.Max)
		if all.HasInterval() && s.Summary.HasInterval() {
			all.Low, all.High = new(min(*all.Low, *s.Summary.Low)), new(max(*all.High, *s.Summary.High))
		} else {
			all.Low, all.High = nil, nil
		}
	}
	all.Mean /= float64(len(scores))
	return &all
}

// setAgainst takes the ratio's range from the ends of the two intervals, which errs on the wide side.
func (f *NodeFigure) setAgainst(base NodeFigure, isBase bool) {
	if f.Difference = knee.Unknown; f.Summary == nil || base.Summary == nil {
		return
	}
	if f.isFact() {
		if f.Summary.Min == base.Summary.Min && f.Summary.Max == base.Summary.Max {
			f.Difference = knee.Same
		}
		return
	}
	over, under := f.Summary, base.Summary
	if f.Better == nodebench.Less {
		over, under = under, over
	}
	f.Ratio, f.PerDollarRatio = knee.Quotient(&over.Mean, &under.Mean), knee.Quotient(f.PerDollar, base.PerDollar)
	if f.scope == base.scope {
		f.PerWattRatio = knee.Quotient(f.PerWatt, base.PerWatt)
		f.RatioEstimated = f.PerWattRatio != nil && (f.Estimated || base.Estimated)
	}
	switch {
	case isBase:
		f.Difference = knee.Same
	case over.HasInterval() && under.HasInterval():
		f.Range = knee.Range{Low: knee.Quotient(over.Low, under.High), High: knee.Quotient(over.High, under.Low)}
		f.Difference = knee.WithinNoise
		if *over.Low > *under.High {
			f.Difference = knee.Higher
		} else if *over.High < *under.Low {
			f.Difference = knee.Lower
		}
	}
}
