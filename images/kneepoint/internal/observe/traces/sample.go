package traces

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"kneepoint/images/kneepoint/internal/record"
)

const (
	// A search returns the latest matches, so the window is searched in slices.
	sliceCount = 20
	// Larger replies are held in memory at both ends for no gain.
	tracesPerSlice   = 500
	searchesAtOnce   = 4
	largestSearch    = 2000
	exportedPerSlice = 25
)

// Query says which traces are wanted.
type Query struct {
	// Service is the name under which the front end reports.
	Service string
	// Run is the kneepoint.run attribute. Traces that have none, as upstream's don't, must come from one of Pods.
	Run  string
	Pods []string
	// From and To bound the requests' starts.
	From, To time.Time
	Count    int
	// SomeUntraced is set if the application may call services that send no spans.
	SomeUntraced bool
}

// Sample is the traces that a query found.
type Sample struct {
	Summary record.Traces
	// exportable alternates between the slices, so that any prefix is spread over the window.
	exportable []trace
}

// slice is one part of the window, and what its latest search found.
type slice struct {
	from, to time.Time
	// wanted counts whole traces of this run, and asked traces of any kind.
	wanted, asked int

	whole      []analysed
	partial    []string
	exportable []trace
	foreign    int
	// full means that Jaeger may hold more.
	full bool
	err  error
}

type analysed struct {
	id   string
	path Path
}

// Sample analyses up to q.Count traces, spread over the window. What goes wrong is in the summary's NotMeasured.
func (c Jaeger) Sample(ctx context.Context, q Query) Sample {
	if !q.To.After(q.From) || q.Count < 1 {
		return Sample{Summary: record.Traces{NotMeasured: []string{"Traces were not measured: the trial has no window to sample."}}}
	}
	window := q.cut()
	c.fill(ctx, q, window)
	c.fill(ctx, q, widen(window, q.Count))

	summary := summarise(window)
	summary.NotMeasured = shortcomings(window, summary)
	return Sample{Summary: summary, exportable: interleave(window)}
}

func (q Query) cut() []*slice {
	count := max(min(sliceCount, q.Count), q.Count/tracesPerSlice)
	length := q.To.Sub(q.From) / time.Duration(count)
	window := make([]*slice, count)
	for i := range window {
		from, wanted := q.From.Add(time.Duration(i)*length), q.Count*(i+1)/count-q.Count*i/count
		window[i] = &slice{from: from, to: from.Add(length), wanted: wanted, asked: wanted}
	}
	return window
}

// widen returns the slices to search again, if other runs' traces, partial ones or empty slices left the sample well short.
func widen(window []*slice, count int) []*slice {
	short := count
	var again []*slice
	for _, s := range window {
		short -= len(s.whole)
		if s.full {
			again = append(again, s)
		}
	}
	if short*10 <= count {
		return nil
	}
	for i, s := range again {
		s.wanted = len(s.whole) + short*(i+1)/len(again) - short*i/len(again)
		// A slice that yielded nothing is taken to yield one trace in twice as many.
		s.asked = min(s.asked*(2*s.wanted+1)/max(2*len(s.whole), 1), largestSearch)
	}
	return again
}

func (c Jaeger) fill(ctx context.Context, q Query, window []*slice) {
	var searches errgroup.Group
	searches.SetLimit(searchesAtOnce)
	for _, s := range window {
		searches.Go(func() error {
			// If a second search fails, the first stands.
			if found, err := c.search(ctx, q.Service, s.from, s.to, s.asked); err == nil {
				s.analyse(q, found)
			} else if !s.full {
				s.err = err
			}
			return nil
		})
	}
	_ = searches.Wait() // Each slice has its own error.
}

func (s *slice) analyse(q Query, found []trace) {
	*s = slice{from: s.from, to: s.to, wanted: s.wanted, asked: s.asked, full: len(found) >= s.asked}
	for _, t := range found {
		if len(s.whole) == s.wanted {
			break
		}
		if !q.owns(t) {
			s.foreign++
			continue
		}
		switch path, err := CriticalPath(q.Service, q.spansOf(t)); {
		case err != nil:
			s.partial = append(s.partial, t.id)
		case path.Start.Before(q.From) || path.Start.After(q.To):
			continue
		default:
			s.whole = append(s.whole, analysed{t.id, path})
		}
		if len(s.exportable) < exportedPerSlice {
			s.exportable = append(s.exportable, t)
		}
	}
}

// spansOf takes a call that no span answers for a call to a store, where that needn't mean that spans were lost.
func (q Query) spansOf(t trace) []Span {
	spans := t.spans()
	if !q.SomeUntraced {
		return spans
	}
	parents := lo.Keyify(lo.Map(spans, func(span Span, _ int) string { return span.Parent }))
	for i, span := range spans {
		spans[i].Store = span.Store || (span.Kind == Client && !lo.HasKey(parents, span.ID))
	}
	return spans
}

func (q Query) owns(t trace) bool {
	owned := false
	for _, group := range t.resources {
		identity := group.Resource.Attributes
		switch run := identity.text("kneepoint.run"); run {
		case "":
			host := cmp.Or(identity.text("host.name"), identity.text("hostname"))
			owned = owned || slices.Contains(q.Pods, host)
		case q.Run:
			owned = true
		default:
			return false
		}
	}
	return owned
}

// summarise counts each trace once, though its spans may begin in two slices.
func summarise(window []*slice) record.Traces {
	seen := map[string]bool{}
	var paths []Path
	for _, s := range window {
		for _, t := range s.whole {
			if !seen[t.id] {
				seen[t.id], paths = true, append(paths, t.path)
			}
		}
	}
	for _, s := range window {
		for _, id := range s.partial {
			seen[id] = true
		}
	}
	return Summarise(paths, len(seen)-len(paths))
}

func shortcomings(window []*slice, summary record.Traces) []string {
	var failure error
	failed, foreign := 0, 0
	for _, s := range window {
		foreign += s.foreign
		if s.err != nil {
			failed, failure = failed+1, cmp.Or(failure, s.err)
		}
	}
	emptyAtFirst := slices.IndexFunc(window, func(s *slice) bool { return len(s.whole)+len(s.partial) > 0 })
	var note string
	switch {
	case failure != nil && summary.Traces == 0:
		note = fmt.Sprintf("Traces were not measured: jaeger-url: %v.", failure)
	case failure != nil:
		note = fmt.Sprintf("Traces are missing for %d of the window's %d slices: jaeger-url: %v.", failed, len(window), failure)
	case summary.Traces == 0 && summary.Partial > 0:
		note = fmt.Sprintf("Traces were not measured: all %d that were found lack spans; lower trace-sampling, or give Jaeger more CPU.", summary.Partial)
	case summary.Traces == 0 && foreign > 0:
		note = "Traces were not measured: those that Jaeger returned for the window are all of other runs."
	case summary.Traces == 0:
		note = "Traces were not measured: Jaeger has none for the window; see that otlp-endpoint and jaeger-url name the same Jaeger, or raise trace-sampling."
	// With this many traces, chance would not leave a fifth of the window empty.
	case emptyAtFirst*5 >= len(window) && summary.Traces >= 50:
		note = fmt.Sprintf("Traces are missing for the first %d%% of the window, as when Jaeger has overwritten them; lower trace-sampling, or raise its max_traces.",
			100*emptyAtFirst/len(window))
	default:
		return nil
	}
	return []string{note}
}

func interleave(window []*slice) []trace {
	bySlice := lo.Map(window, func(s *slice, _ int) []trace { return s.exportable })
	return lo.UniqBy(lo.Interleave(bySlice...), func(t trace) string { return t.id })
}
