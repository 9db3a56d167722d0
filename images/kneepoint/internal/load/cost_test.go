//go:build integration

package load

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"kneepoint/images/kneepoint/internal/plumbing/poll"
	"kneepoint/images/kneepoint/internal/plumbing/process"
	"kneepoint/images/kneepoint/internal/record"
	"kneepoint/images/kneepoint/internal/spec"
)

const (
	costRounds = 5
	costLength = 40 * time.Second

	costList = `
values: {id: {from: 1, to: 1000}}
requests:
  - {name: show, weight: 9, path: /items/$(id), expect: {status: 200, contains: '"items"'}}
  - {name: order, weight: 1, method: POST, path: /orders, body: '{"item":$(id)}', expect: {status: 200}}
`
	// The plain scripts send the same requests as the list.
	costLua = `
function request()
  local id = math.random(1000)
  if math.random(10) > 1 then return wrk.format("GET", "/items/" .. id, {}) end
  return wrk.format("POST", "/orders", { ["Content-Type"] = "application/json" }, '{"item":' .. id .. "}")
end`
	costJS = `
import http from 'k6/http';
import { check } from 'k6';
export const options = { scenarios: { plain: { executor: 'constant-arrival-rate', rate: 2000, duration: '40s', preAllocatedVUs: 400 } } };
export default function () {
  const id = 1 + Math.floor(Math.random() * 1000);
  const reply = Math.random() < 0.9 ? http.get(http.url` + "`${__ENV.BASE_URL}/items/${id}`" + `) :
    http.post(__ENV.BASE_URL + '/orders', '{"item":' + id + '}', { headers: { 'Content-Type': 'application/json' } });
  if (__ENV.CHECKS) check(reply, { 'is 200': (r) => r.status === 200 });
}`
)

// BenchmarkGeneratorCost sets the CPU for each request, of the wrapper and its generator together, against that of the
// plain generator. Both load NGINX on loopback, in turn. The cases of wrk2 need a program of that name on the PATH.
func BenchmarkGeneratorCost(b *testing.B) {
	target := startNginx(b)
	if err := process.RaiseFileLimit(); err != nil {
		b.Fatal(err)
	}
	app := ownApp(b, costList, "plain.lua", costLua, "plain.js", costJS)
	// wrk2's cost depends on its threads and connections, so the plain one has those that the wrapper chooses at this rate.
	plainWrk2 := []string{"wrk2", "-t64", "-c10048", "-d40", "-R10000", "-s", filepath.Join(app, "plain.lua"), target}
	plainK6 := []string{"k6", "run", "--quiet", "--no-usage-report", "--address=", "-e", "BASE_URL=" + target, filepath.Join(app, "plain.js")}
	for _, c := range []struct {
		name   string
		config spec.Load
		app    string
		rate   int
		plain  []string
		most   float64
	}{
		{"wrk2-list", ownConfig(spec.WRK2, spec.RequestList, target), app, 10_000, plainWrk2, 1.25},
		{"wrk2-script", ownConfig(spec.WRK2, spec.LuaScript, target), ownApp(b, "wrk2: a.lua", "a.lua", costLua), 10_000, plainWrk2, 1.25},
		{"k6-list", ownConfig(spec.K6, spec.RequestList, target), app, 2000, plainK6, 1},
		{"k6-script", ownConfig(spec.K6, spec.K6Script, target), ownApp(b, "k6: a.js\nvalues: {CHECKS: {text: 'yes'}}", "a.js", costJS), 2000,
			append(plainK6, "-e", "CHECKS=yes"), 1.25},
	} {
		b.Run(c.name, func(b *testing.B) {
			if _, err := exec.LookPath(c.plain[0]); err != nil {
				b.Skip(err)
			}
			// This gives a k6 script about as many VUs as the plain one has.
			if c.config.SLA = spec.DefaultSLA; c.config.Workload == spec.K6Script {
				c.config.SLA.LatencyMS = 200
			}
			var ours, theirs, ratios []float64
			for range costRounds {
				theirs = append(theirs, microsecondsEach(b, target, func() {
					if printed, err := exec.Command(c.plain[0], c.plain[1:]...).CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, printed)
					}
				}))
				ours = append(ours, microsecondsEach(b, target, func() {
					// wrk2's lead-in is load too.
					request := Request{Trial: 1, App: c.app, Rate: c.rate, Duration: costLength - c.config.LoadTime(0, 0)}
					part := Run(b.Context(), c.config, request)
					if o := judge(c.config, request, part); o.Verdict == record.Invalid || o.Failed > 0 || o.Timeline == nil {
						b.Fatal(o.Summary())
					}
				}))
				ratios = append(ratios, ours[len(ours)-1]/theirs[len(theirs)-1])
			}
			median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
			b.ReportMetric(median(ours), "µs/request")
			b.ReportMetric(median(theirs), "plain-µs/request")
			b.ReportMetric(median(ratios), "ratio")
			if b.Logf("ratios %.2f, of %.0f to %.0f µs", ratios, ours, theirs); median(ratios) > c.most {
				b.Errorf("the ratio may be at most %g", c.most)
			}
		})
	}
}

// microsecondsEach divides the CPU of this process and its finished children by the requests that NGINX got from send.
func microsecondsEach(b *testing.B, target string, send func()) float64 {
	used := func() (total int64) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			_ = syscall.Getrusage(who, &usage)
			total += usage.Utime.Nano() + usage.Stime.Nano()
		}
		return total
	}
	requestsBefore, before := requestsServed(b, target), used()
	send()
	return float64(used()-before) / 1000 / (requestsServed(b, target) - requestsBefore)
}

func requestsServed(b *testing.B, target string) (requests float64) {
	reply, err := http.Get(target + "/status")
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	var other int
	if _, err := fmt.Fscanf(reply.Body, "Active connections: %d \nserver accepts handled requests\n %d %d %g", &other, &other, &other, &requests); err != nil {
		b.Fatal(err)
	}
	return requests
}

func startNginx(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	address, dir := listener.Addr().String(), b.TempDir()
	_ = listener.Close()
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; worker_rlimit_nofile 19000; events { worker_connections 18000; }
		http { access_log off; keepalive_requests 1000000; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
		scgi_temp_path t; server { listen %s backlog=4096; location = /status { stub_status; }
		location / { return 200 '{"items": [1, 2, 3]}'; } } }`, address)
	nginx := exec.CommandContext(b.Context(), "sh", "-c", `ulimit -Sn 19000; exec nginx -e stderr -p "$0" -c nginx.conf`, dir)
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o644), nginx.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = nginx.Wait() })
	err = poll.Until(b.Context(), 100*time.Millisecond, func() error {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			err = connection.Close()
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return "http://" + address
}
