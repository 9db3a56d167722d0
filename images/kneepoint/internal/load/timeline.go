package load

import (
	"math"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

// timelineStepS is the fewest whole seconds that keep a trial's timeline within its bound.
func timelineStepS(duration time.Duration) int {
	return max(1, int(math.Ceil(duration.Seconds()/record.MaxTimelineSteps)))
}

// timelineBook builds a record.Timeline from events, whose times are milliseconds from the window's start.
type timelineBook struct {
	stepS int
	steps []timelineStep
}

type timelineStep struct {
	sent, served, failed int64
	totalMS, maxMS       float64
}

func newTimelineBook(durationMS float64) timelineBook {
	stepS := timelineStepS(milliseconds(durationMS))
	return timelineBook{stepS, make([]timelineStep, int(durationMS/1000)/stepS)}
}

// at returns a spare step for a time outside the window.
func (b timelineBook) at(timeMS float64) *timelineStep {
	if i := int(timeMS/1000) / b.stepS; timeMS >= 0 && i < len(b.steps) {
		return &b.steps[i]
	}
	return &timelineStep{}
}

func (b timelineBook) addReply(timeMS, latencyMS float64, failed bool) {
	step := b.at(timeMS)
	step.totalMS, step.maxMS = step.totalMS+latencyMS, max(step.maxMS, latencyMS)
	if failed {
		step.failed++
	} else {
		step.served++
	}
}

// until returns the steps that had ended by a time, or nil if there are none. A part of a step would look like a stall.
func (b timelineBook) until(timeMS float64, withMax bool) *record.Timeline {
	steps := b.steps[:min(len(b.steps), int(max(timeMS, 0)/1000)/b.stepS)]
	if len(steps) == 0 {
		return nil
	}
	t := &record.Timeline{StepS: b.stepS}
	for _, step := range steps {
		t.Sent, t.Served, t.Failed = append(t.Sent, step.sent), append(t.Served, step.served), append(t.Failed, step.failed)
		var mean, most *float64
		if replies := step.served + step.failed; replies > 0 && step.totalMS >= 0 {
			mean, most = rounded(step.totalMS/float64(replies)), rounded(step.maxMS)
		}
		if t.MeanMS = append(t.MeanMS, mean); withMax {
			t.MaxMS = append(t.MaxMS, most)
		}
	}
	return t
}
