package perf

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/pprof/profile"
	"github.com/samber/lo"

	"kneepoint/images/kneepoint/internal/record"
)

// mostPprofBytes leaves room in a ConfigMap.
const mostPprofBytes = 600_000

// rareStacks stands for the callers of the stacks that were folded.
var rareStacks = frame{"[rare stacks]", "[rare stacks]"}

type labels struct {
	workload, process string
	mode              record.CPUMode
}

// stackKey has the numbers of a stack's frames, innermost first, in 4 bytes each.
type stackKey struct {
	labels
	frames string
}

// stackSet counts samples by their labels and named frames.
type stackSet struct {
	numbers map[frame]uint32
	counts  map[stackKey]int64
}

func newStackSet() stackSet { return stackSet{map[frame]uint32{rareStacks: 0}, map[stackKey]int64{}} }

func (s stackSet) add(of labels, stack []frame, count int64) {
	var key []byte
	for _, next := range stack {
		if _, isKnown := s.numbers[next]; !isKnown {
			s.numbers[next] = uint32(len(s.numbers))
		}
		key = native.AppendUint32(key, s.numbers[next])
	}
	s.counts[stackKey{of, string(key)}] += count
}

// pprof folds ever more of the rarest stacks until the file fits. A folded stack keeps its labels and its innermost
// function, unless that function is among the rarest too.
func (s stackSet) pprof(from, until time.Time, each time.Duration, mostBytes int) (file []byte, foldedShare float64, err error) {
	rare := string(native.AppendUint32(nil, s.numbers[rareStacks]))
	// A stack takes several bytes however well it compresses, so there is no need to try more than this.
	for keep := min(mostBytes/8, len(s.counts)+1); keep > 0; {
		kept, leaves := split(s.counts, keep, func(frames string) string { return frames[:4] + rare })
		foldedShare = float64(lo.Sum(lo.Values(leaves))) / float64(max(1, lo.Sum(lo.Values(s.counts))))
		leaves, rest := split(leaves, keep, func(string) string { return rare })
		made := s.profile(lo.Assign(kept, leaves, rest), each)
		made.TimeNanos, made.DurationNanos = from.UnixNano(), int64(until.Sub(from))
		var out bytes.Buffer
		if err := made.Write(&out); err != nil || out.Len() <= mostBytes {
			return out.Bytes(), foldedShare, err
		}
		keep = int(0.9 * float64(keep) * float64(mostBytes) / float64(out.Len()))
	}
	return nil, 0, errors.New("the profile is too large to save, even with its stacks folded")
}

// split keeps the most frequent stacks, and shortens the others.
func split(counts map[stackKey]int64, keep int, shorten func(frames string) string) (kept, shortened map[stackKey]int64) {
	kept, shortened = map[stackKey]int64{}, map[stackKey]int64{}
	entries := lo.Entries(counts)
	slices.SortFunc(entries, func(a, b lo.Entry[stackKey, int64]) int { return cmp.Compare(b.Value, a.Value) })
	for rank, entry := range entries {
		if rank < keep {
			kept[entry.Key] = entry.Value
		} else {
			shortened[stackKey{entry.Key.labels, shorten(entry.Key.frames)}] += entry.Value
		}
	}
	return kept, shortened
}

func (s stackSet) profile(counts map[stackKey]int64, each time.Duration) *profile.Profile {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	made := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: int64(each)}
	frames, mappings, locations := lo.Invert(s.numbers), map[string]*profile.Mapping{}, map[frame]*profile.Location{}
	locate := func(f frame) *profile.Location {
		if mappings[f.file] == nil {
			mappings[f.file] = &profile.Mapping{ID: uint64(len(mappings) + 1), File: f.file, HasFunctions: true}
			made.Mapping = append(made.Mapping, mappings[f.file])
		}
		if locations[f] == nil {
			function := &profile.Function{ID: uint64(len(locations) + 1), Name: f.function}
			locations[f] = &profile.Location{ID: function.ID, Mapping: mappings[f.file], Line: []profile.Line{{Function: function}}}
			made.Function, made.Location = append(made.Function, function), append(made.Location, locations[f])
		}
		return locations[f]
	}
	// Like stacks compress best side by side.
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b stackKey) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.frames, b.frames))
	}) {
		sample := &profile.Sample{
			Value: []int64{counts[key], counts[key] * int64(each)},
			Label: map[string][]string{record.ProcessLabel: {key.process}, record.ModeLabel: {string(key.mode)}},
		}
		if key.workload != "" {
			sample.Label[record.WorkloadLabel] = []string{key.workload}
		}
		for number := range slices.Chunk([]byte(key.frames), 4) {
			sample.Location = append(sample.Location, locate(frames[native.Uint32(number)]))
		}
		made.Sample = append(made.Sample, sample)
	}
	return made
}
