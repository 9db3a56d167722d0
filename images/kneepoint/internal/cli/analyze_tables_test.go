package cli

import (
	"fmt"
	"strings"
	"testing"
)

// withColumns is a sweep of 100, 200 and 400 requests/s, all quick, with more columns. cells has each row's, parted by bars.
func withColumns(headings, cells string) string {
	text := "rate,p99_ms," + headings + "\n"
	for i, more := range strings.Split(cells, "|") {
		text += fmt.Sprintf("%d,9,%s\n", 100<<i, more)
	}
	return text
}

func TestErrorsUnderManyHeadings(t *testing.T) {
	// In 10 s, 1% is 20 requests at 200 requests/s and 40 at 400.
	for cells, headings := range map[string][]string{
		"0|20|41": {
			"errors", "Errors", "err", "5xx", "HTTP 5xx", "status_503", "429s", "4xx/5xx", "non2xx", "Non-2xx or 3xx responses", "non_200", "failures", "# Fails",
			"Failure Count", "failedRequests", "KO", "timeouts", "timed out", "socket errors", "conn_errors", "dropped_iterations", "rejected", "num_errors", "total errors",
		},
		"0|1|1.5":                   {"fail_pct", "Error %", "% KO", "errors (%)", "5xx %", "failure percent", "timeout_pct", "loss%"},
		"0|0.01|0.385":              {"error_rate", "http_req_failed", "http_req_failed_rate", "failure ratio", "5xx", "err_frac", "errorRate"},
		"0|0|1":                     {"error_rate", "http_req_failed"},
		"0|0.2|38.5":                {"error_rate"},
		"0.00%|0.9%|12%":            {"errors", "http_req_failed", "Error %", "failed"},
		"0(0.00%)|9(0.4%)|99(2.4%)": {"# fails"},
		"0|1.9|4.5":                 {"Failures/s", "errors per second", "error_rps", "5xx/sec"},
		"100|99.5|98":               {"success %", "Success rate", "success", "availability", "ok_pct", "2xx %"},
		"1|0.995|0.9":               {"success", "success_ratio", "Success rate", "checks"},
		"100%|99.00%|97%":           {"Success", "checks", "checks_succeeded"},
		"998|1990|2500":             {"2xx", "ok", "successful requests", "completed", "received", "responses"},
		"99|199|310":                {"goodput", "ok/s", "success_rps"},
		"true|true|false":           {"success", "ok", "passed"},
		"no|no|yes":                 {"failed", "error"},
		"PASS|PASS|FAIL":            {"result", "Status"},
		"✅|✅|❌":                     {"Result"},
	} {
		for _, heading := range headings {
			wantAnalysis(t, heading+" "+cells, analyzed(t, withColumns(heading, cells), "-", "--sla", "1s", "--duration", "10s"), "exact 200")
		}
	}
}

func TestSeveralColumnsOfErrors(t *testing.T) {
	for _, c := range []struct{ headings, last, want string }{
		{"5xx,timeouts", "25,25", "exact 200"},
		{"4xx,5xx", "25,25", "exact 200"},
		{"non2xx,socket_errors", "25,25", "exact 200"},
		{"errors,dropped", "25,25", "exact 200"},
		{"read errors,write errors", "25,25", "exact 200"},
		{"errors,error_pct", "30,0.75", "at-least 400"},
		{"errors,5xx", "30,30", "at-least 400"},
		{"5xx,503", "30,30", "at-least 400"},
		{"non2xx,4xx,5xx", "30,10,20", "at-least 400"},
		{"errors,5xx,timeouts", "30,15,15", "at-least 400"},
		{"total_errors,timeouts", "30,30", "at-least 400"},
	} {
		zeros := strings.Repeat("0,", strings.Count(c.headings, ",")) + "0|"
		wantAnalysis(t, c.headings, analyzed(t, withColumns(c.headings, zeros+zeros+c.last), "-", "--sla", "1s", "--duration", "10s"), c.want)
	}
}

func TestHarmlessColumnsChangeNothing(t *testing.T) {
	// Each rate is run twice, and the last one is slow.
	for cells, headings := range map[string][]string{
		"1|2|1|2|1|2":                         {"trial", "run", "Run #", "repeat", "rep", "iteration", "#", "n", "seed", "p50_ms", "median", "mean", "Avg (ms)", "max", "stddev", "95%", "retries"},
		"1|2|3|4|5|6":                         {"", "id", "No.", "step", "order"},
		"r1|r2|r1|r2|r1|r2":                   {"run", "trial"},
		"12|14|25|27|51|55":                   {"CPU %", "cpu", "server_cpu_pct", "mem_mb", "Memory (MB)", "service_time", "response_size", "watts", "Received KB/sec", "cpu_throttled_pct", "anything"},
		"0.5|0.6|1.1|1.2|1.9|2.0":             {"app_cores", "std_err", "stderr", "p99 error margin", "load avg", "cost"},
		"|warm cache||||noisy":                {"notes", "Comment", "remarks"},
		"10:00|10:05|10:10|10:15|10:20|10:25": {"time", "timestamp", "StartTime", "at"},
		"2024-05-01|2024-05-02|2024-05-01|2024-05-02|2024-05-01|2024-05-02": {"date"},
		"a-100-run1|a-100-run2|a-200-run1|a-200-run2|a-400-run1|a-400-run2": {"name", "label", "file"},
		"9f3a|77c1|e0b2|1d4e|aa90|c3f7":                                     {"run_id"},
		"nginx|nginx|nginx|nginx|nginx|nginx":                               {"backend", "name"},
		"4|4|4|4|4|4":                                                       {"threads", "error_budget_pct"},
		"30|30|30|30|30|30":                                                 {"timeout", "timeout_s", "duration"},
		"10|10|20|20|40|40":                                                 {"connections", "vus"},
		"0|0|0|0|0|0":                                                       {"errors", "weird_failure_thing"},
		"yes|yes|yes|yes|no|no":                                             {"SLA met", "within 50 ms?"},
		"-|-|cpu|cpu|db|db":                                                 {"bottleneck"},
	} {
		for _, heading := range headings {
			text := "rate,p99_ms," + heading + "\n"
			for i, cell := range strings.Split(cells, "|") {
				text += fmt.Sprintf("%d,%d,%s\n", 100<<(i/2), []int{9, 9, 9000}[i/2], cell)
			}
			wantAnalysis(t, heading+" "+cells, analyzed(t, text, "-", "--sla", "1s"), "exact 200")
		}
	}
}

func TestUnlikeSystemsAreNeverAveraged(t *testing.T) {
	for values, headings := range map[string][]string{
		"a|b":           {"backend", "Instance type", "config", "name", "label", "flavour", "run", "notes", "phase", "target"},
		"c5.xl|c6.xl":   {"instance", "name", "shape"},
		"1.2|1.3":       {"version", "cpu_limit"},
		"4|8":           {"threads", "workers", "replicas", "cores", "cpu", "memory_gb", "connections", "NumThreads", "ttl", "max_workers", "write_pct", "delay_ms"},
		"on|off":        {"cache", "tls", "gc"},
		"none|gzip":     {"compression"},
		"/list|/search": {"endpoint"},
		"|tuned":        {"config"},
	} {
		first, second, _ := strings.Cut(values, "|")
		for _, heading := range headings {
			text := fmt.Sprintf("%s,rate,p99_ms\n%s,100,1\n%s,100,50\n%[2]s,200,1\n%[3]s,200,900\n", heading, first, second)
			wantAnalysis(t, text, analyzed(t, text, "-", "--sla", "100ms"), fmt.Sprintf("refused: --by %q", heading))
			wantAnalysis(t, text, analyzed(t, text, "-", "--sla", "100ms", "--ignore", heading), "at-least 200")
			if first != "" {
				wantAnalysis(t, text, analyzed(t, text, "-", "--sla", "100ms", "--by", heading),
					fmt.Sprintf("map[%s:%s] at-least 200; map[%[1]s:%[3]s] exact 100", heading, first, second))
			}
		}
	}
}

func TestTablesAsToolsAndPeopleWriteThem(t *testing.T) {
	const (
		locust = "Type,Name,Request Count,Failure Count,Median Response Time,Average Content Size,Requests/s,Failures/s,50%,95%,99%,99.9%,100%\n"
		titled = "# nginx\nrate,p99_ms\n100,1\n200,1\n\n# envoy\nrate,p99_ms\n100,50\n200,900\n"
	)
	for name, c := range map[string]struct{ text, flags, want string }{
		"Locust, with no offered rate": {locust + "GET,/,5990,0,4,120,99.83,0,4,8,12,20,31\n", "--latency-unit ms", "refused: looks like a rate that was achieved"},
		"Locust, with no unit":         {"target_rps," + locust + "100,,Aggregated,5990,0,4,120,99.83,0,4,8,12,20,31\n", "", "refused: --latency-unit"},
		"Locust, with a target": {"target_rps," + locust + "100,,Aggregated,5990,0,4,120,99.83,0,4,8,12,20,31\n200,,Aggregated,11980,240,4,118.2,199.7,4.0,4,9,15,22,40\n",
			"--latency-unit ms", "exact 100"},
		"closed loop":       {"Users,RPS,p99_ms\n10,950,12\n20,1400,30\n40,1390,80\n", "", `refused: column "Users"`},
		"only a throughput": {"threads,Throughput,p99_ms\n1,950,12\n", "", `refused: "Throughput" is the rate that was achieved`},
		"JMeter": {"Target TPS,Label,# Samples,Average,Median,90% Line,95% Line,99% Line,Min,Max,Error %,Throughput,Received KB/sec,Sent KB/sec\n" +
			"100,Home,6000,5,4,8,9,14,1,90,0.000%,99.9/sec,88.1,12.0\n200,Home,12000,5,4,8,9,19,1,95,2.150%,199.8/sec,170.3,24.1\n", "", "exact 100"},
		"k6": {"rate,vus_max,http_reqs,http_req_duration_p(95),http_req_duration p(99),http_req_failed,dropped_iterations\n" +
			"100,50,6001,8ms,12.1ms,0.00%,0\n200,50,12001,9ms,14.9ms,0.00%,0\n400,312,21050,20ms,44.2ms,0.00%,2950\n", "", "exact 200"},
		"vegeta":  {"requests,rate,throughput,success,latencies_p99_ms\n3000,100.03,100.01,1,4.2\n6000,200.04,199.9,1,5.1\n12000,400.02,352.7,0.8817,9.9\n", "", "exact 200"},
		"hey":     {"offered qps\tRequests/sec\t99% (s)\t[200]\t[503]\n100\t99.97\t0.0270\t3000\t0\n200\t199.92\t0.0310\t5400\t600\n", "", "exact 100"},
		"Gatling": {"Injection rate;Total;OK;KO;% KO;Cnt/s;50th pct;99th pct\n100;6000;6000;0;0;98,4;5;21\n200;12000;11700;300;2,5;196,7;6;25\n", "--latency-unit ms", "exact 100"},
		"Fortio": {"StartTime,ActualDuration,Labels,NumThreads,RequestedQPS,ActualQPS,p50,p99\n2024-05-01T10:00:00Z,60,qps_100_c_8,8,100,99,900,2100\n" +
			"2024-05-01T10:02:00Z,60,qps_2000_c_8,8,2000,1210,4000,9100\n", "--latency-unit us", "exact 100"},
		"wrk2": {"-R  Requests/sec  p99  Non-2xx or 3xx responses\n100  99.5  2.1ms  0\n200  199.1  3.0ms  900\n", "--column rate=-R --duration 30s", "exact 100"},
		"a README": {"# Results\n\nWe ran \"hey\", at rising rates; see below.\n\n| Load (req/s) | Throughput (req/s) | p99 latency | Errors |\n|:-:|--:|--:|--:|\n" +
			"| 1,000 | 998 | 8 ms | 0% |\n| **2,000** | **1,995** | `21 ms` | <0.1% |\n| 4,000 | 2,310 | 95 ms | 0% |\n\n1. The \"knee\" is in bold; it varies.\n\n" +
			"| Part | Model |\n|---|---|\n| CPU | 8 cores |\n", "", "exact 2000"},
		"a per cent sign in the row of units": {"rate,p99,errors\nreq/s,ms,%\n100,5,0.5\n200,5,3\n", "", "exact 100"},

		"achieved before offered":     {"QPS,Offered load,p99_ms\n100,100,5\n150,200,9\n", "", "exact 100"},
		"a rate beside a target":      {"target,rate,p99_ms\n100,100,5\n200,150,9\n", "", "exact 100"},
		"a target that is a URL":      {"target,rate,p99_ms\nhttp://a/,100,5\nhttp://a/,200,900\n", "", "exact 100"},
		"an unknown offered rate":     {"level,rps,p99_ms\n100,100,5\n200,150,9\n", "", `refused: --column rate="level"`},
		"the offered rate named":      {"level,rps,p99_ms\n100,100,5\n200,150,9\n", "--column rate=level", "exact 100"},
		"an unknown achieved rate":    {"rate,got,p99_ms\n100,99.8,5\n200,150,9\n", "", `refused: --column achieved="got"`},
		"rates in thousands":          {"Target kQPS,Throughput (k req/s),p99_ms\n2,1.99,5\n2.5,2.5,5\n3,2.1,9\n", "", "exact 2500"},
		"a share achieved":            {"rate,Achieved %,p99_ms\n100,99.8%,5\n200,75%,9\n", "", `refused: --column achieved="Achieved %"`},
		"a share achieved, named":     {"rate,got_pct,p99_ms\n100,99.8%,5\n200,75%,9\n", "--column achieved=got_pct", "exact 100"},
		"a bandwidth":                 {"rate,Throughput (MB/s),Tput KiB/s,p99_ms\n100,1.5,15,5\n200,3.0,30,9\n", "", "at-least 200"},
		"every column named":          {"a,b,c,d\n100,5ms,100,0\n200,5ms,200,3%\n400,5ms,9,0\n", "--column rate=a --column p99=b --column achieved=c --column errors=d", "exact 100"},
		"a shortfall in the requests": {"rate,requests,duration_s,p99_ms\n100,6000,60,5\n200,7000,60,9\n", "", "exact 100"},
		"a latency for each system":   {"rate,nginx p99 ms,envoy p99 ms\n100,5,6\n", "", "refused: --column p99=HEADING"},
		"a pass that wasn't served":   {"rate,achieved,p99_ms,verdict\n100,100,5,pass\n200,90,5,pass\n", "", "exact 100"},
		"a failure that is ignored":   {"rate,p99_ms,verdict\n100,5,pass\n200,50,fail\n", "--ignore verdict", "at-least 200"},

		"errors that aren't understood": {withColumns("upstream_err_ppm", "0|0|90000"), "", `refused: --column errors="upstream_err_ppm"`},
		"requests turned away":          {withColumns("rate_limited", "0|0|900"), "", `refused: --column errors="rate_limited"`},
		"such errors named":             {withColumns("oops", "0|0|900"), "--column errors=oops --duration 10s", "exact 200"},
		"errors ignored":                {withColumns("timeouts", "0|0|900"), "--ignore timeouts", "at-least 400"},
		"errors in words":               {withColumns("error", "||connection refused"), "", `refused: --ignore "error"`},
		"a rate of either measure":      {withColumns("error_rate", "0|0|2.5"), "", "refused: a percentage or a number a second"},
		"a status in words":             {withColumns("status", "ok|ok|crashed"), "", `refused: column "status"`},
		"good and bad counts":           {withColumns("ok,errors", "1000,0|1990,10|3900,100"), "", "exact 200"},

		"systems in file names":       {"file,rate,p99_ms\na_100.txt,100,5\nb_100.txt,100,5\na_200.txt,200,5\nb_200.txt,200,900\n", "", `refused: --by "file"`},
		"rates in file names":         {"result_file,rate,p99_ms\n100.txt,100,5\n200.txt,200,900\n", "", "exact 100"},
		"systems at different rates":  {"backend,rate,p99_ms\na,100,5\nb,200,900\n", "", `refused: --by "backend"`},
		"a system named only once":    {"backend,rate,p99_ms\na,100,5\n,200,5\nb,100,5\n", "--by backend", "refused: line 3"},
		"a second grouping":           {"os,threads,rate,p99_ms\na,1,100,5\na,2,100,5\n", "--by os", `refused: --by "threads"`},
		"two titled tables":           {titled, "", "refused: line 8 is in a second table"},
		"a knee for each table":       {titled, "--by table", "map[table:1 nginx] at-least 200; map[table:2 envoy] exact 100"},
		"tables of one system":        {titled, "--ignore table", "at-least 200"},
		"a repeated header":           {"rate,p99_ms\n100,1\n200,1\nrate,p99_ms\n100,50\n200,900\n", "", "refused: a repeated header"},
		"a gap, then the same rates":  {"rate,p99_ms\n100,1\n200,900\n,\n100,1\n200,1\n", "", "refused: line 5 is in a second table"},
		"titles under one header":     {"rate,p99_ms\nnginx\n100,1\n200,1\nenvoy\n100,50\n200,900\n", "", `refused: under "envoy"`},
		"columns in another order":    {"rate,p99_ms\n100,1\np99_ms,rate\n200,900\n", "", "refused: line 3 starts a second table"},
		"another table in a CSV file": {"rate,p99_ms\n100,1\n\ncounter,change\nwrites,5\n", "", "refused: line 4 starts a second table"},
		"errors in a table below":     {"|rate|p99_ms|\n|-|-|\n|100|1|\n\n|rate|errors|\n|-|-|\n|100|9%|\n", "", "refused: line 5 starts a second table"},
		"errors in a table above":     {"|rate|errors|\n|-|-|\n|100|9%|\n\n|rate|p99_ms|\n|-|-|\n|100|1|\n", "", "refused: line 5 starts a second table"},
		"tables side by side":         {"rate,p99_ms,,rate,p99_ms\n100,1,,100,900\n", "", "refused: mean the same"},
	} {
		wantAnalysis(t, name, analyzed(t, c.text, strings.Fields("- --sla 100ms "+c.flags)...), c.want)
	}
}

func TestCountsThatAreNotPassedOver(t *testing.T) {
	for _, heading := range []string{"ETIMEDOUT", "ECONNRESET", "50x", "deadline_exceeded", "sla_violations", "Code 0"} {
		wantAnalysis(t, heading, analyzed(t, withColumns(heading, "0|0|900"), "-", "--sla", "1s", "--duration", "10s"), "refused: looks like errors")
	}
	for _, c := range []struct{ headings, cells, want string }{
		{"200,201", "600,400|1200,800|2400,1600", "refused: may count successes"},
		{"2xx,3xx", "1000,0|2000,0|2500,0", "exact 200"},
		{"http_reqs", "6000|12000|13000", "exact 200"},
		{"requests", "5000|5000|5000", "at-least 400"},
	} {
		args := []string{"-", "--sla", "1s"}
		if strings.Contains(c.headings, ",") {
			args = append(args, "--duration", "10s")
		}
		wantAnalysis(t, c.headings, analyzed(t, withColumns(c.headings, c.cells), args...), c.want)
	}
}
