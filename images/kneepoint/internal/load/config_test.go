package load

import (
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/prometheus/procfs"

	"kneepoint/images/kneepoint/internal/knee"
	"kneepoint/images/kneepoint/internal/load/wrk2"
	"kneepoint/images/kneepoint/internal/plumbing/sysfiles"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
	"kneepoint/images/load"
)

func configFor(generator, target string) spec.Load {
	return spec.Load{Generator: generator, TargetURL: target, Workload: load.Calibration, Pods: 1, SLA: spec.SLA{LatencyMS: 1000, Percentile: 99}}
}

func judge(config spec.Load, request Request, parts ...record.Part) record.Outcome {
	return knee.Judge(record.TrialSpec{Rate: request.Rate, DurationS: request.Duration.Seconds(), Pods: config.Pods, SLA: config.SLA}, parts)
}

func expect(t *testing.T, o record.Outcome, verdict record.Verdict, says string) {
	t.Helper()
	if o.Verdict != verdict || !strings.Contains(strings.Join(append(o.Reasons, o.Warnings...), "\n"), says) {
		t.Errorf("got %s %q, want %s that says %q", o.Summary(), o.Warnings, verdict, says)
	}
}

func TestValidateNamesEveryProblem(t *testing.T) {
	if problems := configFor(spec.K6, "http://127.0.0.1:1/").Validate(); problems != nil {
		t.Errorf("a good config has %v", problems)
	}
	bad := spec.Load{Generator: spec.WRK2, TargetURL: "host:80", Workload: "browse", Pods: 2, Threads: 4, Connections: 6, Distribution: "norm"}
	all := errors.Join(bad.Validate()...).Error()
	for _, name := range []string{"sla:", "sla-percentile:", "target:", "workload:", "users:", "gate_url:", "connections:", "arrivals:"} {
		if !strings.Contains(all, name) {
			t.Errorf("%s is not named in:\n%s", name, all)
		}
	}
}

func TestARateOverTheLimitIsNeverOffered(t *testing.T) {
	request := Request{Rate: spec.MaxLoadRate + 1, Duration: time.Second}
	if err := (job{Load: configFor(spec.K6, "http://127.0.0.1"), request: request}).validate(); err == nil || !strings.Contains(err.Error(), "rate: the limit is") {
		t.Errorf("got %v", err)
	}
}

func TestPodsAndProcessesOfferExactlyTheRate(t *testing.T) {
	for _, fork := range []wrk2.Fork{wrk2.Giltene, wrk2.DSB, wrk2.Kinvolk} {
		for _, threads := range []int{0, 1, 10} {
			for pods := 1; pods <= 3; pods++ {
				config := configFor(spec.WRK2, "")
				config.Threads, config.Pods = threads, pods
				for rate := config.MinRate(); rate < 200_000; rate += config.RateStep() * (1 + rate/70) {
					if offered := offeredBy(t, config, fork, rate); offered != rate {
						t.Fatalf("%s, %d threads, %d pods: %d/s offered of %d/s", fork, threads, pods, offered, rate)
					}
				}
			}
		}
	}
}

func offeredBy(t *testing.T, config spec.Load, fork wrk2.Fork, rate int) (offered int) {
	for pod := range config.Pods {
		processes, err := planWrk2(config, fork, rate, pod, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range processes {
			if err := fork.CheckRate(p.rate, p.threads); err != nil || p.rate < 1 || p.thread.Connections < 1 {
				t.Fatalf("%d/s gives %+v: %v", rate, p, err)
			}
			offered += p.rate
		}
	}
	return offered
}

func TestGivenThreadsAndConnectionsAreUsedAsTheyAre(t *testing.T) {
	config := configFor(spec.WRK2, "")
	config.Threads, config.ConnectionShare = 100, 0.1
	processes, err := planWrk2(config, wrk2.DSB, 71000, 0, time.Minute)
	if err != nil || len(processes) != 1 || processes[0].staggerS != 0 {
		t.Fatalf("got %+v, %v", processes, err)
	}
	if args := strings.Join(processes[0].args(71, "s.lua", "http://a"), " "); !strings.HasPrefix(args, "-t 100 -c 7100 -d 71 -R 71000 ") {
		t.Errorf("got %s", args)
	}
}

func TestSeedsDifferAndReplay(t *testing.T) {
	seen := map[any]bool{}
	for range 2 {
		for trialNumber := range 30 {
			for part := range 15 {
				for _, stage := range []string{"warm-up", "trial"} {
					seen[job{request: Request{Trial: trialNumber, Part: part}}.scriptSettings(stage)["KNEEPOINT_SEED"]] = true
				}
			}
		}
	}
	if len(seen) != 30*15*2 {
		t.Errorf("%d seeds, want %d", len(seen), 30*15*2)
	}
}

func TestCPUQuota(t *testing.T) {
	const stat = "usage_usec 5\nnr_periods 40\nnr_throttled 10\n"
	for name, c := range map[string]struct {
		files map[string]string
		cores float64
	}{
		"v2 in a container": {map[string]string{"proc/1/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "50000 100000\n", "sys/fs/cgroup/cpu.stat": stat}, 0.5},
		"v2 without limit":  {map[string]string{"proc/1/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n"}, 0},
		"v2 limit on the pod": {map[string]string{
			"proc/1/cgroup": "0::/pod/main\n", "sys/fs/cgroup/pod/main/cpu.max": "400000 100000\n",
			"sys/fs/cgroup/pod/cpu.max": "200000 100000\n", "sys/fs/cgroup/pod/cpu.stat": stat,
		}, 2},
		"v1 with the host's path": {map[string]string{
			"proc/1/cgroup": "5:cpuset:/x\n4:cpu,cpuacct:/kubepods/pod/main\n", "sys/fs/cgroup/cpu,cpuacct/cpu.stat": stat,
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "150000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, 1.5},
		"v1 without limit": {map[string]string{
			"proc/1/cgroup": "1:cpu:/\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
		}, 0},
	} {
		root := t.TempDir()
		tree := fstest.MapFS{}
		for file, text := range c.files {
			tree[file] = &fstest.MapFile{Data: []byte(text)}
		}
		copyErr := os.CopyFS(root, tree)
		proc, procErr := procfs.NewFS(root + "/proc")
		first, firstErr := proc.Proc(1)
		cgroups, cgroupsErr := first.Cgroups()
		if err := errors.Join(copyErr, procErr, firstErr, cgroupsErr); err != nil {
			t.Fatal(err)
		}
		mount := sysfiles.Tree{FS: os.DirFS(root + "/sys/fs/cgroup")}
		quota, found := findQuota(mount, cgroups)
		if all, throttled := quota.periods(mount); quota.cores != c.cores || found != (c.cores > 0) || (found && (all != 40 || throttled != 10)) {
			t.Errorf("%s: got %+v, %g of %g throttled", name, quota, throttled, all)
		}
	}
}

func TestMemoryCoversWhatWasMeasured(t *testing.T) {
	for name, c := range map[string]struct {
		config      spec.Load
		rate        int
		measuredMiB int64
	}{
		"k6 with 4,000 pages in flight": {spec.Load{Generator: spec.K6, Pods: 1, SLA: spec.SLA{LatencyMS: 2000}}, 1212, 470},
		"k6 at its limit, in 3 pods":    {spec.Load{Generator: spec.K6, Pods: 3, SLA: spec.SLA{LatencyMS: 2000}}, 30_000, 1220},
		"wrk2 with 4,000 connections":   {spec.Load{Generator: spec.WRK2, Pods: 1, Connections: 4000}, 2000, 193},
	} {
		if asked := MemoryBytes(c.config, c.rate) >> 20; asked < c.measuredMiB || asked > 3*c.measuredMiB {
			t.Errorf("%s asks for %d MiB, and used %d", name, asked, c.measuredMiB)
		}
	}
}
