package cpuprofile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/stat/distuv"

	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/report/page"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/tests/harness/stacks"
)

type counts = map[string]int

var node = stacks.Node[record.NodeProfile]

// profiled is a run whose trial passed, and lasted 100 s. A sample is 10 ms, so at 100 requests/s, 1,000 samples are 1 ms for each.
func profiled(rate int, nodes ...record.NodeProfile) record.Result {
	trial := record.Trial{Rate: rate, DurationS: 100, Outcome: record.Outcome{Verdict: record.Pass, AchievedRPS: new(float64(rate))}}
	run := record.Result{Profile: &record.Profile{Trial: trial, Nodes: nodes}}
	for _, n := range nodes {
		run.Nodes.Measured = append(run.Nodes.Measured, record.Node{Name: n.Name, Architecture: "amd64", Kernel: "6.1"})
	}
	return run
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-9 }

func TestNodesSampledForDifferentTimesAddUp(t *testing.T) {
	p := Of(profiled(100,
		node(t, "a", 100, counts{"cart|user|main;sum": 1000, "cart|user|main": 1500, "process swapper|idle|k:halt": 9000}),
		node(t, "b", 25, counts{"cart|user|other;sum": 500, "process kubelet|kernel|k:read": 125})))
	top := p.Functions[0]
	if top.Name != "sum" || !near(*p.PerRequest(top.Time), 3) || !near(*p.PerRequest(p.Functions.Total()), 5) ||
		!near(*p.PerRequest(p.Rest.Time), 0.5) || !near(*p.Share(p.Functions, record.KernelMode), 0.1) || len(p.Gaps) > 0 {
		t.Errorf("%+v, with the gaps %q", p.Functions, p.Gaps)
	}
	if shares := Shares(p.Nodes...); !near(shares[record.UserMode], 0.45/8) || !near(shares[record.IdleMode], 1-0.5/8) {
		t.Error(shares)
	}
}

func TestTimeIsDividedOnlyAmongTheRequestsThatTookIt(t *testing.T) {
	for want, change := range map[string]func(*record.Profile){
		"only 1 of the 2 measured nodes": func(p *record.Profile) { p.Nodes = p.Nodes[:1] },
		"b is left out":                  func(p *record.Profile) { p.Nodes[1].Pprof = nil },
		"not the measured ones":          func(p *record.Profile) { p.Nodes = append(p.Nodes, p.Nodes[0]) },
		"the trial was invalid":          func(p *record.Profile) { p.Trial.Verdict = record.Invalid },
		"stopped early":                  func(p *record.Profile) { p.Trial.Verdict, p.Trial.Aborted = record.Fail, true },
		"achieved rate is unknown":       func(p *record.Profile) { p.Trial.AchievedRPS = nil },
		"not the trial's window":         func(p *record.Profile) { p.Trial.Verdict, p.Trial.DurationS = record.Fail, 300 },
	} {
		run := profiled(100, node(t, "a", 100, counts{"cart|user|f": 10}), node(t, "b", 100, counts{"cart|user|f": 10}))
		change(run.Profile)
		p := Of(run)
		if _, err := Compare(p, p); err == nil || p.PerRequest(p.Functions.Total()) != nil || !strings.Contains(fmt.Sprint(p.Gaps), want) {
			t.Errorf("want no figure, and %q in %q", want, p.Gaps)
		}
	}
}

func TestADamagedOrHugeFileLeavesOutOnlyItsNode(t *testing.T) {
	zipped := func(data []byte) []byte {
		var packed bytes.Buffer
		zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = zipper.Write(data)
		_ = zipper.Close()
		return packed.Bytes()
	}
	good := node(t, "good", 100, counts{"cart|user|f": 10})
	for want, file := range map[string][]byte{
		"invalid header":   []byte("not gzip at all"),
		"unexpected EOF":   good.Pprof[:len(good.Pprof)/2],
		"not a pprof file": zipped([]byte{0x12, 0x7f}),
		"too large":        bytes.Repeat(zipped(make([]byte, 1<<20)), 500),
		"too many entries": zipped(bytes.Repeat([]byte{0x12, 0}, mostEntries+1)),
		"its mode":         node(t, "", 100, counts{"cart|asleep|f": 1}).Pprof,
		"more time than":   node(t, "", 100, counts{"cart|user|f": 50_000}).Pprof,
	} {
		bad := good
		bad.Name, bad.Pprof = "bad", file
		if p := Of(profiled(100, bad, good)); len(p.Nodes) != 1 || p.Functions.Total().Samples != 10 || !strings.Contains(p.Gaps[0], want) {
			t.Errorf("want %q in %q", want, p.Gaps)
		}
	}
}

// tower follows a graph's only stack.
func tower(f page.Frame) (frames []string) {
	for len(f.Callees) == 1 {
		f = f.Callees[0]
		frames = append(frames, f.Name+":"+string(f.Tone))
	}
	return frames
}

func TestFramesAreColouredByModeAndDeepStacksKeepTheirTop(t *testing.T) {
	p := Of(profiled(100, node(t, "a", 100, counts{
		"cart|softirq|send;k:tcp_sendmsg;k:do_softirq;k:tcp_v4_rcv": 10, "deep|user|" + strings.Repeat("again;", 500) + "burn": 10,
	})))
	want := "[send:user tcp_sendmsg:kernel do_softirq:softirq tcp_v4_rcv:softirq]"
	if got := fmt.Sprint(tower(p.Flame("", p.Workloads.Branch("cart"), 100).Root)); got != want {
		t.Error(got)
	}
	if got := fmt.Sprint(tower(p.Flame("", p.SoftIRQs, 100).Root)); got != "[do_softirq:softirq tcp_v4_rcv:softirq]" {
		t.Error(got)
	}
	if got := tower(p.Flame("", p.Workloads.Branch("deep"), 100).Root); len(got) > deepest || got[len(got)-1] != "burn:user" {
		t.Error(got)
	}
}

func compared(t *testing.T, base, other record.Result) *Difference {
	t.Helper()
	d, err := Compare(Of(base), Of(other))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func names(changes []Change) string {
	return strings.Join(lo.Map(changes, func(c Change, _ int) string { return c.Name }), " ")
}

func TestGrowthIsInTimeForEachRequest(t *testing.T) {
	// At half the rate, half the samples are no change, and the same samples are growth.
	d := compared(t,
		profiled(200, node(t, "a", 100, counts{"cart|user|same": 8000, "cart|user|less": 2000, "process kubelet|user|poll": 1000, "process swapper|idle|k:halt": 10})),
		profiled(100, node(t, "a", 100, counts{"cart|user|same": 4030, "cart|user|less": 200, "process kubelet|user|poll": 1000, "cart|user|burn": 3000, "process swapper|idle|k:halt": 9000})))
	if names(d.Grew) != "burn poll" || names(d.Shrank) != "less" || !near(d.Grew[0].Growth(), 3) || !near(d.Total.Growth(), 2.73) || !near(d.Rest.Growth(), 0.5) {
		t.Errorf("%+v", d)
	}
	tones := lo.SliceToMap(d.Flame().Root.Callees[0].Callees, func(f page.Frame) (string, page.Tone) { return f.Name, f.Tone })
	if !maps.Equal(tones, map[string]page.Tone{"burn": page.Bad, "less": page.Good, "same": page.Muted}) {
		t.Error(tones)
	}
}

func TestSamplingAloneIsSeldomNamedAsAChange(t *testing.T) {
	source := rand.NewPCG(1, 2)
	draw := func(rate int) record.Result {
		seen := counts{}
		for rank := 1.0; rank <= 150; rank++ {
			if count := int(distuv.Poisson{Lambda: float64(rate) / rank, Src: source}.Rand()); count > 0 {
				seen[fmt.Sprint("cart|user|f", rank)] = count
			}
		}
		return profiled(rate, node(t, "a", 100, seen))
	}
	alarms := 0
	for i := range 100 {
		if d := compared(t, draw([]int{100, 1000}[i%2]), draw(1000)); len(d.Grew)+len(d.Shrank) > 0 {
			alarms++
		}
	}
	if alarms > 2 {
		t.Errorf("%d of 100 comparisons of one system with itself named a function", alarms)
	}
}

func TestWorkUnderAnotherNameIsNotGrowth(t *testing.T) {
	for name, c := range map[string]struct {
		base, other     counts
		machine         record.Node
		grew, unmatched string
	}{
		"symbols": {counts{"web|user|[nginx]": 1000}, counts{"web|user|parse": 900}, record.Node{Architecture: "amd64", Kernel: "6.1"}, "", "[nginx] parse"},
		"no symbols on either": {counts{"web|user|[nginx]": 1000}, counts{"web|user|[nginx]": 990, "web|user|burn": 900},
			record.Node{Architecture: "amd64", Kernel: "6.1"}, "burn", ""},
		"architecture": {counts{"web|kernel|k:rep_movs": 1000, "web|kernel|k:wake": 100}, counts{"web|kernel|k:arch_copy": 900, "web|kernel|k:wake": 900},
			record.Node{Architecture: "arm64", Kernel: "6.1"}, "wake", "rep_movs arch_copy"},
		"kernel": {counts{"web|kernel|k:old": 1000}, counts{"web|kernel|k:new": 900, "web|user|burn": 900},
			record.Node{Architecture: "amd64", Kernel: "6.12"}, "burn", "old new"},
	} {
		other := profiled(100, node(t, "", 100, c.other))
		other.Nodes.Measured[0] = c.machine
		d := compared(t, profiled(100, node(t, "a", 100, c.base)), other)
		if drawn := d.Flame().Root.Value > 0; names(d.Grew) != c.grew || names(d.Unmatched) != c.unmatched || len(d.Shrank) > 0 || drawn != (c.unmatched == "") {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestIterationsAreNotSetAgainstRequests(t *testing.T) {
	requests := profiled(100, node(t, "a", 100, counts{"cart|user|f": 10}))
	iterations := requests
	iterations.Plan.Load.Workload = spec.K6Script
	if _, err := Compare(Of(requests), Of(iterations)); !strings.Contains(fmt.Sprint(err), "the other iterations") {
		t.Error(err)
	}
}

func TestSoftIRQsThatCouldNotBeToldApartAreAbsent(t *testing.T) {
	seen, hidden := node(t, "a", 100, counts{"cart|user|f": 10}), node(t, "b", 100, counts{"cart|user|f": 10})
	delete(hidden.CPUSeconds, record.SoftIRQMode)
	p := Of(profiled(100, seen, hidden))
	if p.Share(p.Functions, record.SoftIRQMode) != nil || lo.HasKey(Shares(seen, hidden), record.SoftIRQMode) || !lo.HasKey(Shares(seen), record.SoftIRQMode) {
		t.Error("want a share only for the node that measured it")
	}
	if _, err := Compare(Of(profiled(100, seen)), p); !strings.Contains(fmt.Sprint(err), "softirqs") {
		t.Error(err)
	}
}

func TestOwnTimeGoesToTheRunningFunctionAtAnyDepth(t *testing.T) {
	seen := counts{}
	for depth := range 130 {
		seen["cart|softirq|"+strings.Repeat("caller;", depth)+"k:running"] = 1
	}
	if got := Of(profiled(100, node(t, "a", 100, seen))).Functions; len(got) != 1 || got[0].Name != "running" || got[0].Samples != 130 {
		t.Errorf("%+v", got)
	}
}
