uid: kneepoint-compare
title: Compare
description: Runs side by side. Only `kneepoint compare` checks that they are comparable, and whether a difference is significant.
workflow: benchmark
from: now-24h
pushed: last_over_time(SERIES{run=~"$run"}[$__range])

variables:
  - name: run
    title: Runs
    pushed: last_over_time(SERIES{run!=""}[$__range])
    expr: sort_desc(<run-starts>)
    regex: /run="([^"]+)"/
    styles: [all-at-first]
  - name: scope
    title: Power scope
    description: Watts of different scopes can't be compared, so one is shown at a time.
    label: scope
    expr: pushed:trial_watts
  # The Run dashboard takes one run. This has a single option, as Grafana would keep an older one while it stayed chosen.
  - {name: latest, label: run, expr: "topk(1, <run-starts>)", styles: [hidden]}

links:
  - title: Run
    tooltip: The latest of the chosen runs
    url: /d/kneepoint-run?${datasource:queryparam}&${__url_time_range}&var-run=${latest}

rows:
  - title: Runs
    panels:
      - kind: table
        title: Runs
        description: >-
          Knees are comparable only where application, workload, generator and SLA agree.
          Low and high are the knee's interval or bracket.
        width: 24
        empty: no runs
        styles: [link-each-run]
        queries:
          # The range also holds a finished run's series from while it was running, with other labels.
          - expr: >-
              max by (run, system, hardware, app, workload, generator, nodes, unit)
              ((pushed:run_system_info{status!="running"} or on (run) topk by (run) (1, pushed:run_system_info))
              * on (run) group_left (app, workload, generator, nodes) topk by (run) (1, pushed:run_info) <with-unit>)
        columns:
          - {title: Run, label: run}
          - {title: System, label: system}
          - {title: Hardware, label: hardware}
          - {title: Nodes, label: nodes}
          - {title: Application, label: app}
          - {title: Workload, label: workload}
          - {title: Unit, label: unit}
          - {title: Generator, label: generator}
          - {title: SLA, unit: s, expr: max by (run) (pushed:run_sla_seconds)}
          - {title: Percentile, unit: none, expr: max by (run) (pushed:run_sla_percentile)}
          - {title: Knee (per second), unit: locale, expr: "round(max by (run, bound) (pushed:knee_rps))"}
          - {title: Bound, label: bound}
          - {title: Low, unit: locale, expr: round(max by (run) (pushed:knee_low_rps))}
          - {title: High, unit: locale, expr: round(max by (run) (pushed:knee_high_rps))}
          - {title: Safe rate, unit: locale, expr: round(max by (run) (pushed:knee_safe_rps))}

      - kind: table
        title: What limits throughput
        description: Each run's diagnosis.
        width: 24
        height: 6
        empty: no diagnosis
        styles: [link-each-run, narrow-run-column]
        queries:
          - expr: max by (run, sentence) (pushed:run_diagnosis_info)
        columns:
          - {title: Run, label: run}
          - {title: Diagnosis, label: sentence}

  - title: Throughput
    panels:
      - kind: bars
        title: Knee (per second)
        description: Higher is better. <about-knee>
        unit: locale
        width: 12
        empty: no knee
        styles: [whole-numbers]
        queries:
          - expr: sort_desc(max by (run, bound) (pushed:knee_rps) <with-unit>)
            legend: "{{run}} ({{unit}}s, {{bound}})"

      - kind: against-rate
        title: Latency against rate
        description: "Latency of replies at each run's SLA percentile: the worst trial of each rate."
        unit: s
        width: 12
        styles: [logarithmic]
        queries:
          - expr: max by (rate, run) (pushed:trial_sla_latency_seconds)
            legend: "{{run}}"

  - title: Cost
    panels:
      - kind: bars
        title: CPU cost at the knee
        description: Lower is better. CPU time of all measured pods for each request or iteration served.
        unit: s
        width: 12
        queries:
          - {expr: sort(max by (run) (pushed:knee_cpu_seconds_per_request) <with-unit>), legend: "{{run}} (per {{unit}})"}

      - kind: bars
        title: Price of a million
        description: Lower is better. At the knee's rate, in the currency of each run's price-per-hour.
        unit: none
        width: 12
        empty: no price or knee
        queries:
          - {expr: sort(<price-per-million> <with-unit>), legend: "{{run}} ({{unit}}s, {{bound}})"}

      - kind: bars
        title: Work per joule at the knee
        description: Higher is better. Only runs of the chosen scope are shown. <about-meter>
        unit: short
        width: 12
        queries:
          - expr: sort_desc(max by (run, source, scope) (pushed:knee_requests_per_joule{scope="$scope"}) <with-unit>)
            legend: "{{run}} ({{unit}}s, <meter>)"

      - kind: against-rate
        title: Power against rate
        description: "All measured nodes: the mean of each rate's trials. Only runs of the chosen scope are shown. <about-meter>"
        unit: watt
        width: 12
        styles: [from-zero]
        queries:
          - expr: avg by (rate, run, source, scope) (pushed:trial_watts{scope="$scope"})
            legend: "{{run}}, <meter>"
