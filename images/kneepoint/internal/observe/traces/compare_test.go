package traces

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

func pathsOf(count int, request string, parts ...Part) []Path {
	return slices.Repeat([]Path{{Request: request, Parts: parts, Calls: []Call{{"a", "db"}}}}, count)
}

func TestSummariseAndCompare(t *testing.T) {
	const ms = time.Millisecond
	light := Summarise(slices.Concat(
		pathsOf(1, "read", Part{"a", 2 * ms, 0}),
		pathsOf(1, "read", Part{"a", 2 * ms, 0}, Part{"db", 2 * ms, 0}),
		pathsOf(8, "compose", Part{"a", 40 * ms, 0}),
	), 3)
	want := record.Traces{Traces: 10, Partial: 3, Calls: map[string][]string{"a": {"db"}}, Requests: []record.TracedRequest{
		{Name: "compose", Traces: 8, MeanMS: 40, Path: []record.OwnTime{{Service: "a", MeanMS: 40}}},
		{Name: "read", Traces: 2, MeanMS: 3, Path: []record.OwnTime{{Service: "a", MeanMS: 2}, {Service: "db", MeanMS: 1}}},
	}}
	if !reflect.DeepEqual(light, want) {
		t.Fatalf("got %+v, want %+v", light, want)
	}

	heavy := Summarise(slices.Concat(
		pathsOf(2, "read", Part{"a", 4 * ms, 2 * ms}, Part{"db", 21 * ms, 0}),
		pathsOf(1, "compose", Part{"a", 40 * ms, 0}),
		pathsOf(1, "follow", Part{"b", 8 * ms, 0}),
	), 0)
	compared := []RequestGrowth{
		{"read", 2, 2, 3, 25, []Growth{{"db", 1, 21, 0}, {"a", 2, 4, 2}}},
		{"compose", 8, 1, 40, 40, []Growth{{"a", 40, 40, 0}}},
	}
	if got := Compare(light, heavy); !reflect.DeepEqual(got, compared) {
		t.Errorf("got %+v, want %+v", got, compared)
	}
	// The light sample's many slow composes must not hide the growth.
	overall := []Growth{{"db", 0.5, 10.5, 0}, {"b", 0, 2, 0}, {"a", 11, 12, 1}}
	if got := Overall(light, heavy); !reflect.DeepEqual(got, overall) {
		t.Errorf("got %+v, want %+v", got, overall)
	}
}
