package diagnosis

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kneepoint/images/kneepoint/internal/observe/traces"
	"kneepoint/images/kneepoint/internal/record"
)

const (
	front    = traces.FrontEnd
	timeline = "home-timeline-service"
	redis    = "home-timeline-redis"
	posts    = "post-storage-service"
	mongo    = "post-storage-mongodb"
)

type option func(*record.Trial)

func ran(verdict record.Verdict, rate int, options []option) record.Trial {
	t := record.Trial{Rate: rate, Usage: &record.Usage{}, Outcome: record.Outcome{Verdict: verdict}}
	t.Spec.SLA.LatencyMS = 500
	for _, apply := range options {
		apply(&t)
	}
	return t
}

func pass(rate int, options ...option) record.Trial { return ran(record.Pass, rate, options) }
func fail(rate int, options ...option) record.Trial { return ran(record.Fail, rate, options) }

func service(s record.ServiceUsage) option {
	return func(t *record.Trial) { t.Usage.Services = append(t.Usage.Services, s) }
}

func cores(name string, used float64) option {
	return service(record.ServiceUsage{Name: name, Pods: 1, BusiestPodCores: &used})
}

func limited(name string, use, throttled float64) option {
	return service(record.ServiceUsage{Name: name, Pods: 1, BusiestPodCores: new(use * 0.2), PodLimitCores: new(0.2), ThrottledShare: &throttled})
}

func node(share float64) option {
	return func(t *record.Trial) {
		t.Usage.Nodes = append(t.Usage.Nodes, record.NodeUsage{Name: "n1", CPUShare: &share})
	}
}

func dropping(perS float64) option {
	return func(t *record.Trial) { t.Usage.Nodes[0].DropsPerS = &perS }
}
func mean(ms float64) option      { return func(t *record.Trial) { t.MeanMS = &ms } }
func achieved(rps float64) option { return func(t *record.Trial) { t.AchievedRPS = &rps } }

// missed gives the counts of 1,000 requests, of which 10 may miss the SLA.
func missed(late, failed int64, kinds map[string]int64) option {
	return func(t *record.Trial) {
		t.Counts, t.Errors, t.Allowed, t.AllowedLost = record.Counts{Due: 1000, Late: late, Failed: failed}, kinds, 10, 10
	}
}

func work(name string, ms float64) record.OwnTime { return record.OwnTime{Service: name, MeanMS: ms} }
func queue(name string, ms float64) record.OwnTime {
	return record.OwnTime{Service: name, MeanMS: ms, QueueMS: ms}
}

// traced gives each service 1 ms, and some of them more.
func traced(added ...record.OwnTime) option {
	path := added
	for _, name := range []string{front, timeline, redis, posts, mongo} {
		path = append(path, work(name, 1))
	}
	return func(t *record.Trial) {
		t.Traces = &record.Traces{
			Traces: 100, Requests: []record.TracedRequest{{Name: "read-home-timeline", Traces: 100, Path: path}},
			Calls: map[string][]string{front: {timeline}, timeline: {redis, posts}, posts: {mongo}},
		}
	}
}

func runOf(trials ...record.Trial) record.Result {
	run := record.Result{Trials: trials}
	run.Plan.Deployment.App = "builtin"
	for i := range trials {
		trials[i].Number = i + 1
	}
	return run
}

// after is a run of a light trial and then these.
func after(trials ...record.Trial) record.Result {
	return runOf(append([]record.Trial{pass(100, node(0.1), dropping(0), traced())}, trials...)...)
}

func with(run record.Result, change func(*record.Result)) record.Result {
	change(&run)
	return run
}

func host(share float64) option {
	return func(t *record.Trial) { t.Usage.HostCPUShare = &share }
}

func inLab(run *record.Result) {
	run.Nodes = record.Placement{Lab: true, Measured: []record.Node{{Name: "n1", CPUs: 2}}, Load: []record.Node{{Name: "load", CPUs: 2}}}
}

func planned(workload string) func(*record.Result) {
	return func(run *record.Result) {
		run.Plan.Deployment.Resources = map[string]corev1.ResourceRequirements{
			workload: {Limits: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("200m")}},
		}
	}
}

func calibration(run *record.Result) {
	run.Plan.Deployment.App, run.Plan.Deployment.CalibrationCapacity = "calibration", 1000
}

func TestDiagnose(t *testing.T) {
	spread := traced(queue(timeline, 30), queue(posts, 40), work(mongo, 20), work(front, 10))
	slowStore, slowPosts := traced(work(mongo, 710), work(front, 290)), traced(queue(posts, 900))
	invalid := func(rate int, reason string) record.Trial {
		return ran(record.Invalid, rate, []option{func(t *record.Trial) { t.Reasons = []string{reason}; t.Migrate() }})
	}
	for name, c := range map[string]struct {
		run                   record.Result
		cause, subject, words string
	}{
		"a limited store": {after(fail(400, node(0.4), limited(mongo, 0.96, 0.9), slowStore)),
			record.CauseCPULimit, mongo, "post-storage-mongodb limits throughput: 96% of its CPU limit, throttled in 90% of periods, and 71% of the added latency."},
		"a limited store on a full node": {after(fail(400, node(0.97), limited(mongo, 0.96, 0.9), slowStore)), record.CauseCPULimit, mongo, ""},
		"a limited service whose pauses look like its store's time": {after(fail(400, node(0.4), limited(posts, 0.99, 0.9), traced(queue(posts, 200), work(mongo, 800)))),
			record.CauseCPULimit, posts, "20% of the added latency (100% with the waiting that it causes)"},
		"a limited store behind full connection pools": {after(fail(400, node(0.4), limited(mongo, 0.99, 0.9), traced(queue(timeline, 5000), work(mongo, 1200)))),
			record.CauseCPULimit, mongo, ""},
		"a limited shard": {after(fail(400, node(0.4), limited("mongodb-shard", 0.99, 0.9), slowStore)), record.CauseCPULimit, "mongodb-shard", "71%"},
		"a limited NGINX, whose queue no span sees": {after(fail(400, node(0.4), mean(900), traced(work(mongo, 5)),
			service(record.ServiceUsage{Name: front, BusiestPodCores: new(0.5), ThrottledShare: new(0.95)}))), record.CauseCPULimit, front, "in 95% of periods"},
		"throttling that breaks the SLA short of the limit": {after(fail(400, node(0.4), limited(posts, 0.7, 0.3), slowPosts)), record.CauseCPULimit, posts, ""},
		"slight throttling on a full node":                  {after(fail(400, node(0.96), limited(posts, 0.7, 0.22), slowPosts)), record.CauseNodeCPU, "n1", "96% busy"},
		"slight throttling beside a slow store":             {after(fail(400, node(0.4), limited(timeline, 0.6, 0.1), slowStore)), record.CauseService, mongo, ""},
		"slight throttling beside an exhausted store":       {after(fail(400, node(0.4), limited(posts, 0.7, 0.3), limited(mongo, 1, 0.9), slowStore)), record.CauseCPULimit, mongo, ""},
		"an exhausted store that nothing calls":             {after(fail(400, node(0.96), limited("media-mongodb", 1, 1), spread)), record.CauseNodeCPU, "n1", ""},
		"an exhausted store that nothing waits for":         {after(fail(400, node(0.96), limited(redis, 0.9, 0.3), spread)), record.CauseNodeCPU, "n1", ""},
		"two exhausted, one far slower":                     {after(fail(400, limited(timeline, 1, 0.9), limited(mongo, 0.9, 0.9), slowStore)), record.CauseCPULimit, mongo, ""},
		"two exhausted alike": {after(fail(400, limited(redis, 1, 0.9), limited(mongo, 1, 0.9), traced(work(redis, 400), work(mongo, 500)))),
			record.CauseUnclear, "", "both post-storage-mongodb and home-timeline-redis"},

		"a full node":                           {after(fail(400, node(0.93), cores(posts, 1), spread)), record.CauseNodeCPU, "n1", "The CPU of n1 limits throughput: 93% busy."},
		"a nearly full node":                    {after(fail(400, node(0.8), cores(posts, 1), slowPosts)), record.CauseUnclear, "", "n1 was 80% busy"},
		"the lab's full machine":                {with(after(fail(400, node(0.5), host(0.95), cores(posts, 1), slowPosts)), inLab), record.CauseNodeCPU, sharedMachine, "load generator"},
		"the lab's machine, full of other work": {with(after(fail(400, node(0.5), host(0.99), limited(posts, 0.6, 0.22), slowPosts)), inLab), record.CauseNodeCPU, sharedMachine, "99% busy"},
		"the lab's machine, with room":          {with(after(fail(400, node(0.3), host(0.5), limited(posts, 0.6, 0.22), slowPosts)), inLab), record.CauseCPULimit, posts, ""},
		"the lab's machine, not measured":       {with(after(fail(400, node(0.5), limited(posts, 0.6, 0.22), slowPosts)), inLab), record.CauseUnclear, "", ""},
		"Redis at one core":                     {after(fail(400, node(0.3), cores(redis, 0.98), traced(work(redis, 300)))), record.CauseService, redis, "98% of the one core"},
		"MongoDB at one core":                   {after(fail(400, node(0.3), cores(mongo, 1), spread)), record.CauseUnclear, "", "40%, in post-storage-service"},
		"a slow store":                          {after(fail(400, node(0.3), cores(mongo, 0.1), slowStore)), record.CauseService, mongo, "71% of the added latency"},
		"a slow store behind a full pool":       {after(fail(400, node(0.3), traced(queue(timeline, 800), work(mongo, 200)))), record.CauseService, mongo, ""},
		"a slow caller of an exhausted service": {after(fail(400, node(0.3), limited(posts, 0.99, 1), traced(work(timeline, 730), queue(posts, 70), work(mongo, 120)))),
			record.CauseUnclear, "", "home-timeline-service became slow, but it calls post-storage-service, which was short of CPU"},
		"a slow service beside an exhausted store": {after(fail(400, node(0.3), limited(redis, 0.99, 1), slowPosts)), record.CauseService, posts, ""},
		"a full pool that hides its cause":         {after(fail(400, node(0.3), traced(queue(timeline, 950), work(mongo, 50)))), record.CauseUnclear, "", ""},
		"a wait that the traces don't see":         {after(fail(400, node(0.3), mean(900), traced(work(mongo, 5)))), record.CauseUnclear, "", ""},
		"dropped packets":                          {after(fail(400, node(0.3), dropping(80), spread)), record.CauseNetwork, "n1", "80 packets/s"},
		"a few stray frames":                       {after(fail(400, node(0.3), dropping(2), spread)), record.CauseUnclear, "", ""},

		"no traces":                      {runOf(pass(100, limited(mongo, 0.3, 0)), fail(400, limited(mongo, 0.98, 0.9))), record.CauseCPULimit, mongo, "90% of periods."},
		"no traces, and full when light": {runOf(pass(100, limited(mongo, 1, 1)), fail(400, limited(mongo, 1, 1))), record.CauseUnclear, "", "nothing shows"},
		"no usage":                       {runOf(pass(100, traced()), fail(400, slowStore)), record.CauseUnclear, "", "71%, in post-storage-mongodb"},
		"nothing measured":               {runOf(pass(100), fail(400)), record.CauseUnclear, "", "not measured, and the failing trial has too few traces"},
		"no passing trial":               {runOf(fail(400, limited(mongo, 0.98, 0.9), slowStore)), record.CauseCPULimit, mongo, "71% of the latency"},
		"no light trial":                 {runOf(pass(390, slowStore), fail(400, limited(mongo, 0.98, 0.9), slowStore)), record.CauseCPULimit, mongo, "71% of the latency"},
		"mostly partial traces":          {after(fail(400, node(0.3), slowStore, func(t *record.Trial) { t.Traces.Partial = 500 })), record.CauseUnclear, "", ""},

		"aborted, after a pass near the limit": {after(pass(300, node(0.4), limited(mongo, 0.7, 0.08)), fail(500, slowStore)),
			record.CauseCPULimit, mongo, "already at 300/s, an estimated need of 117% at 500"},
		"aborted, after a pass far from the limit":    {after(pass(300, node(0.7), limited(mongo, 0.3, 0.02)), fail(500, slowStore)), record.CauseUnclear, "", ""},
		"aborted, after a pass on a full node":        {after(pass(300, node(0.9), cores(mongo, 1)), fail(330, spread)), record.CauseNodeCPU, "n1", "already at 300"},
		"aborted on a full node, with a limit":        {with(after(fail(400, node(0.9), slowStore)), planned(mongo)), record.CauseUnclear, "", "has a CPU limit"},
		"aborted, with a limit on the store's caller": {with(after(fail(400, node(0.3), slowStore)), planned(posts)), record.CauseUnclear, "", ""},

		"a full node, and no figure for the limited store": {with(after(fail(400, node(0.9), cores(posts, 1), slowStore,
			service(record.ServiceUsage{Name: mongo, PodLimitCores: new(0.2)}))), planned(mongo)), record.CauseUnclear, "", "has a CPU limit"},

		"errors on a full node": {after(fail(400, node(0.99), limited(mongo, 1, 0.9), slowStore, missed(0, 42, map[string]int64{"status 500": 40, "wrong body": 2}))),
			record.CauseErrors, "", "Errors limit throughput: at 400/s, 42 of 1000 requests failed (status 500: 40, wrong body: 2), and 0 were late or unanswered."},
		"errors in an old result":              {after(fail(400, node(0.99), missed(3, 42, nil))), record.CauseErrors, "", "kinds were not recorded"},
		"errors that dwarf the late":           {after(fail(400, node(0.99), missed(11, 500, nil))), record.CauseErrors, "", ""},
		"errors among many late":               {after(fail(400, node(0.99), missed(300, 42, nil))), record.CauseNodeCPU, "n1", ""},
		"an error in a probe's backlog":        {after(fail(400, node(0.99), missed(0, 1, nil))), record.CauseNodeCPU, "n1", ""},
		"errors in trials without CPU figures": {after(fail(400, missed(0, 42, nil)), fail(400, missed(0, 42, nil)), fail(410, node(1), cores(mongo, 1), spread)), record.CauseErrors, "", ""},
		"lost data":                            {after(fail(400, node(0.99), func(t *record.Trial) { t.DataLoss = []string{"user 7 has no posts"} })), record.CauseErrors, "", "data was lost (user 7 has no posts)"},

		"no trials":    {runOf(), record.CauseUnclear, "", "no trial was valid"},
		"no failure":   {after(pass(400, node(0.95), limited(mongo, 0.9, 0.4))), record.CauseUnclear, "", "no trial failed at up to 400"},
		"only a fluke": {after(fail(200, node(0.99)), pass(400)), record.CauseUnclear, "", "no trial failed"},
		"a knee that is a lower bound": {with(after(fail(390, node(0.99)), pass(400)), func(r *record.Result) { r.Knee = &record.Knee{RPS: 400, Bound: record.AtLeast} }),
			record.CauseUnclear, "", "no trial failed"},
		"the generator ran out": {after(invalid(400, "the generator was saturated, using 1.9 of 2 cores")), record.CauseUnclear, "", "could not offer 400"},
		"a restart":             {after(fail(400, node(0.99), func(t *record.Trial) { t.Restarts = []string{"user-mongodb-1"} })), record.CauseUnclear, "", "user-mongodb-1 restarted"},
		"far beyond the knee, something else runs out": {after(fail(200, node(0.3), cores(mongo, 0.1), slowStore), fail(900, node(1), cores(mongo, 1), spread)), record.CauseService, mongo, ""},
		"failures that disagree":                       {after(fail(400, node(0.3), slowStore), fail(410, node(1), spread)), record.CauseUnclear, "", "different causes"},

		"calibration at its capacity": {with(runOf(pass(900), fail(1100, achieved(998))), calibration), record.CauseService, "calibration", "built to serve 1000"},
		"calibration short of it":     {with(runOf(pass(300), fail(400, achieved(380))), calibration), record.CauseUnclear, "", ""},
		"calibration, limited":        {with(runOf(fail(400, achieved(380), limited("calibration", 1, 0.9))), calibration), record.CauseCPULimit, "calibration", ""},
	} {
		got := diagnoseRun(c.run)
		if got.Cause != c.cause || got.Subject != c.subject || !strings.Contains(got.Sentence, c.words) {
			t.Errorf("%s: got %+v, want %s, %q, %q", name, got, c.cause, c.subject, c.words)
		}
	}
}

func TestOnlyTheTrialsThatShowACauseAreCounted(t *testing.T) {
	slowStore, busy := traced(work(mongo, 710), work(front, 290)), cores(posts, 1)
	second := func(share float64) option {
		return func(t *record.Trial) {
			t.Usage.Nodes = append(t.Usage.Nodes, record.NodeUsage{Name: "n2", CPUShare: &share})
		}
	}
	for name, c := range map[string]struct {
		run                   record.Result
		subject, words, doubt string
	}{
		"a full node on a fuller machine": {with(after(fail(400, busy, node(0.93), host(0.99)), fail(410, busy, node(0.99), host(0.6))), inLab),
			"n1", "93% to 99% busy.|2 of the 2 failing trials", "99% busy in trial 2,"},
		"a workload at its limit on a full machine": {with(after(fail(400, node(0.5), host(0.99), limited(posts, 0.9, 0.22), traced(queue(posts, 900)))), inLab),
			posts, "90% of its CPU limit", "99% busy in trial 2,"},
		"the machine in one trial of three": {with(after(fail(400, busy, node(0.5), host(0.99)), fail(410, busy, node(0.9), host(0.6)), fail(420, busy, node(0.9), host(0.6))), inLab),
			"n1", "2 of the 3 failing trials near the knee: trials 3 and 4.|Trial 2: The CPU of the lab's machine", ""},
		"the machine in two trials of three": {with(after(fail(400, busy, node(0.9), host(0.6)), fail(410, busy, node(0.5), host(0.99)), fail(420, busy, node(0.5), host(0.9))), inLab),
			sharedMachine, "90% to 99% busy|2 of the 3", ""},
		"another node in the first trial": {after(fail(400, node(0.5), second(0.9)), fail(410, node(0.9), second(0.5)), fail(420, node(0.9), second(0.5))),
			"n1", "2 of the 3", ""},
		"two full nodes": {after(fail(400, node(0.9), second(0.99)), fail(410, node(0.99), second(0.9)), fail(420, node(0.95), second(0.9))),
			"n1", "90% to 99% busy, and 2 of the 2 nodes|3 of the 3", ""},
		"a different node each time": {after(fail(400, node(0.5), second(0.9)), fail(410, node(0.95), second(0.5))), busiestNode, "90% to 95% busy|2 of the 2", ""},
		"figures from a pass are not counted": {after(pass(390, node(0.9)), fail(400), fail(410, node(0.95))),
			"n1", "95% busy.|1 of the 2 failing trials near the knee: trial 4. CPU figures are missing in trial 3.", ""},
		"one trial of three": {after(fail(400, node(0.99)), fail(410, node(0.8)), fail(420, node(0.8))), "", "only 1 of the 3", ""},
		"half and half":      {after(fail(400, node(0.3), slowStore), fail(410, node(1))), "", "different causes", ""},
	} {
		got := diagnoseRun(c.run)
		text := got.Sentence + " " + strings.Join(got.Evidence, " ")
		lacks := func(words string) bool { return !strings.Contains(text, words) }
		if got.Subject != c.subject || slices.ContainsFunc(strings.Split(c.words, "|"), lacks) ||
			!strings.Contains(got.Doubt, c.doubt) || (got.Doubt == "") != (c.doubt == "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTrialsToCompare(t *testing.T) {
	for name, c := range map[string]struct {
		run              record.Result
		diagnosed, heavy int
	}{
		"the failure at the knee":       {after(pass(300, traced()), fail(900, traced()), fail(400, traced())), 0, 4},
		"without one, the highest pass": {after(pass(300, traced()), pass(200, traced()), fail(400)), 4, 2},
		"the trial that was diagnosed":  {after(fail(400, traced()), fail(410, traced())), 3, 3},
	} {
		if light, heavy, found := trialsToCompare(c.run, c.diagnosed); !found || light.Number != 1 || heavy.Number != c.heavy {
			t.Errorf("%s: trials %d and %d were chosen", name, light.Number, heavy.Number)
		}
	}
}
