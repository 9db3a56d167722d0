package perf

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/record"
)

func TestFoldingKeepsEveryWorkloadsAndFunctionsTime(t *testing.T) {
	stacks, random := newStackSet(), rand.New(rand.NewPCG(1, 2))
	stacks.add(labels{"a", "a", record.UserMode}, []frame{{"hot", "a"}, {"main", "a"}}, 1000)
	for i := range 2000 {
		stack := []frame{{fmt.Sprint("leaf", i%2), "b"}}
		for range 10 {
			stack = append(stack, frame{fmt.Sprint("caller", random.IntN(100)), "b"})
		}
		stacks.add(labels{"b", "b", record.UserMode}, stack, 1)
	}
	file, folded, err := stacks.pprof(recorded.from, recorded.until, time.Millisecond, 8000)
	if err != nil || len(file) > 8000 {
		t.Fatal(len(file), err)
	}
	if got := samplesBy(t, file, label(record.WorkloadLabel)); !maps.Equal(got, map[string]int64{"a": 1000, "b": 2000}) {
		t.Errorf("the workloads have %v", got)
	}
	if got := samplesBy(t, file, leaf); !maps.Equal(got, map[string]int64{"hot": 1000, "leaf0": 1000, "leaf1": 1000}) {
		t.Errorf("the functions have %v", got)
	}
	if got := samplesBy(t, file, functions); got["main"] != 1000 || folded == 0 || float64(got[rareStacks.function])/3000 != folded {
		t.Errorf("main has %d samples and %d are folded, which is given as %v", got["main"], got[rareStacks.function], folded)
	}
}
