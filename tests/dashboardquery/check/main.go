// Command check prints what the benchmark dashboards show from any Prometheus, for the run and range of a dashboard's link.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"kneepoint/tests/harness/dashboardquery"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: check PROMETHEUS_URL DASHBOARD_LINK")
	}
	view, err := dashboardquery.ParseLink(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	answers, err := dashboardquery.Run(context.Background(), dashboardquery.Servers{PrometheusURL: os.Args[1]}, "benchmark", view)
	for _, a := range answers {
		if len(a.Shown) > 0 {
			fmt.Printf("%s\n\t%s\n", a.Name, strings.Join(a.Shown, "\n\t"))
		}
	}
	if err == nil {
		err = dashboardquery.Failures(answers)
	}
	if err != nil {
		log.Fatal(err)
	}
}
