package workflow

import (
	"context"
	"maps"
	"slices"
	"time"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	traceExportLimit = 128 << 10
	jaegerTimeout    = 3 * time.Second
	timePerTrace     = 2 * time.Millisecond
)

// sampleTraces summarises the trial's traces, unless the run has none, and saves a file of them that Jaeger can open.
func (s Steps) sampleTraces(ctx context.Context, run record.Result, t record.Trial) *record.Traces {
	p := run.Plan
	traced := p.Deployment.Application().Traces.Service != "" && p.Deployment.OTLPEndpoint != "" && p.Deployment.TraceSampling > 0
	if !traced || p.Monitoring.JaegerURL == "" {
		return nil
	}
	query := traceQuery(run, t, time.Now())
	sampling, cancel := context.WithTimeout(ctx, jaegerTimeout+time.Duration(query.Count)*timePerTrace)
	defer cancel()
	sample := traces.Jaeger{URL: p.Monitoring.JaegerURL}.Sample(sampling, query)

	export, err := sample.Export(traceExportLimit)
	if err == nil && export != nil {
		err = s.Runs.SaveTraces(ctx, run.Run, t.Number, export)
	}
	if err != nil {
		s.say("Warning: the traces of trial %d were not saved: %v", t.Number, err)
	}
	return &sample.Summary
}

// traceQuery leaves out the end of the window, up to half of it, while its spans may still be on their way.
func traceQuery(run record.Result, t record.Trial, now time.Time) traces.Query {
	tracing := run.Plan.Deployment.Application().Traces
	flush := time.Duration(tracing.FlushSeconds * float64(time.Second))
	unsettled := max(0, min(flush-now.Sub(t.End), t.End.Sub(t.Start)/2))
	return traces.Query{
		Service: tracing.Service, Run: run.Plan.Deployment.TraceTag(), Pods: slices.Collect(maps.Keys(run.Pods)),
		From: t.Start, To: t.End.Add(-unsettled), Count: run.Plan.Monitoring.TracesPerTrial, SomeUntraced: run.Plan.Deployment.Own != nil,
	}
}
