package knee

import (
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

// Caveats are what a reader of the run's knee should know about its plan.
func Caveats(p spec.Plan) (notes []record.Note) {
	if !p.Reset {
		notes = append(notes, record.NoResetNote)
	}
	if hidden := p.HiddenOverload(); hidden > spec.TolerableOverload {
		notes = append(notes, record.Notef(record.NoteShortTrials, "Trials of %s can hide an overload of %.0f%% inside a limit of %s, so the knee may be that much too high.",
			spec.Seconds(p.Search.DurationS), 100*hidden, p.Load.LoosestSLA().Latency()))
	}
	if p.Load.Workload == spec.K6Script {
		notes = append(notes, record.Notef(record.NoteIterations, "Every rate is in iterations of the k6 script a second, not in requests. "+
			"An iteration's latency is that of its slowest request."))
	}
	if p.Deployment.AlreadyRuns() {
		notes = append(notes, record.Notef(record.NoteApplication, "The Service was already running: its other traffic is not in the knee, "+
			"and the watts and the price are those of its whole nodes, whatever else ran there."))
	}
	readsUserTimelines := p.Load.Workload == load.ReadUserTimeline || p.Load.Workload == load.Mixed
	if p.Load.PageDraw() == spec.UpstreamPages && readsUserTimelines && p.Data.PostsPerUser < spec.Ranks {
		notes = append(notes, record.Notef(record.NoteEmptyReads, "With pages=upstream and %d posts a user, some %.0f%% of reads of a seeded user timeline start past its last post "+
			"and are empty, which raises the knee; pages=existing reads only pages that hold posts.",
			p.Data.PostsPerUser, 100*(1-float64(p.Data.PostsPerUser)/spec.Ranks)))
	}
	return notes
}
