# What the dashboards of a single run have in common.
workflow: benchmark
from: now-3h
styles: [refreshing, run-annotations]
pushed: SERIES{run="$run"} @ $scraped

variables:
  # The latest run comes first, and Grafana opens on the first.
  - name: run
    title: Run
    pushed: last_over_time(SERIES{run!=""}<beyond-the-range>)
    expr: sort_desc(<run-starts>)
    regex: /run="([^"]+)"/
  # The first series goes when the Pushgateway's copy of the run is cut down, so it dates the last scrape of the whole run.
  - name: scraped
    description: When Prometheus last saw the run's series.
    pushed: SERIES{run="$run"}
    expr: >-
      ceil(max(max_over_time(timestamp(pushed:run_pushed_timestamp_seconds)<each-minute-beyond-the-range>)))
      or ceil(max(max_over_time(timestamp(pushed:run_info)<each-minute-beyond-the-range>)))
      or vector(time())
    regex: / ([0-9.]+) /
    styles: [hidden, zero-at-first]
  - {name: namespace, label: app_namespace, expr: pushed:run_info, styles: [hidden]}
  - {name: argo, label: argo, expr: pushed:run_links_info, styles: [hidden]}
  - {name: jaeger, label: jaeger, expr: pushed:run_links_info, styles: [hidden]}

links:
  - {title: Run, url: /d/kneepoint-run, styles: [same-run]}
  - {title: Resources, url: /d/kneepoint-resources, styles: [same-run]}
  - {title: Efficiency, url: /d/kneepoint-efficiency, styles: [same-run]}
  - {title: Compare, url: "/d/kneepoint-compare?${datasource:queryparam}"}
  - {title: Workflow in Argo, url: "${argo:raw}", styles: [external]}
  # Jaeger takes microseconds.
  - {title: Traces in Jaeger, url: "${jaeger:raw}&lookback=custom&start=${__from}000&end=${__to}000", styles: [external]}
