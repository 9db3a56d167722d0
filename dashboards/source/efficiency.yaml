uid: kneepoint-efficiency
title: Efficiency
description: What one run's throughput cost in power, CPU and money.
extends: shared/one-run.yaml

variables:
  - {name: node, title: Node, label: node, expr: pushed:run_node_info, styles: [all-at-first]}

rows:
  - title: At the knee
    panels:
      - kind: figure
        title: Power
        description: All measured nodes, estimated from the full-length trials near the knee. <about-meter>
        unit: watt
        width: 5
        queries:
          - {expr: pushed:knee_watts, legend: <meter>}

      - kind: figure
        title: Idle power
        description: All measured nodes, with the application deployed and no load. <about-meter>
        unit: watt
        width: 5
        queries:
          - {expr: pushed:run_idle_watts, legend: <meter>}

      - kind: figure
        title: Work per joule
        description: The same as the rate per watt. <about-unit> <about-meter>
        unit: short
        width: 5
        queries:
          - {expr: pushed:knee_requests_per_joule <with-unit>, legend: "{{unit}}s, <meter>"}

      - kind: figure
        title: CPU cost
        description: CPU time of all measured pods for each request or iteration served.
        unit: s
        width: 4
        queries:
          - {expr: pushed:knee_cpu_seconds_per_request <with-unit>, legend: "per {{unit}}"}

      - kind: figure
        title: Price of a million
        description: >-
          At the knee's rate, in the currency of price-per-hour. With a bound of at-least, the true price is at most this.
        unit: none
        width: 5
        empty: no price or knee
        queries:
          - {expr: <price-per-million> <with-unit>, legend: "{{unit}}s, {{bound}} knee"}

  - title: Against rate
    panels:
      - kind: against-rate
        title: Power against rate
        description: "All measured nodes: the mean of each rate's trials, with idle power at rate 0. <about-meter>"
        unit: watt
        width: 8
        styles: [from-zero]
        queries:
          - expr: avg by (rate, source, scope) (pushed:trial_watts)
            legend: <meter>
          - expr: label_replace(max by (source, scope) (pushed:run_idle_watts), "rate", "0", "", "")
            legend: <meter>

      - kind: against-rate
        title: Work per joule against rate
        description: >-
          The mean of each rate's passing trials, as late and failed replies are not useful work.
          <about-unit> <about-meter>
        unit: short
        width: 8
        styles: [from-zero]
        queries:
          - expr: avg by (rate, source, scope) (pushed:trial_requests_per_joule)
            legend: <meter>

      - kind: against-rate
        title: CPU cost against rate
        description: "CPU time of all measured pods for each request or iteration served: the mean of each rate's trials."
        unit: s
        width: 8
        styles: [from-zero]
        queries:
          - {expr: avg by (rate) (pushed:trial_cpu_seconds_per_request), legend: CPU cost}

  - title: Over time, within Prometheus's retention
    panels:
      - kind: over-time
        title: Node power
        description: >-
          Each node's best sensor, which is the run's unless its parameter power named another. Estimates are not shown here.
        unit: watt
        width: 24
        queries:
          - expr: max by (node, source, scope) (kneepoint:node_power_watts{node=~"$node"})
            legend: "{{node}}: <meter>"
