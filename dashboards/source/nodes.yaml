uid: kneepoint-nodes  # The node-benchmarks workflow's link names this.
title: Node benchmarks
description: Each node's scores. Only `kneepoint compare` checks that two runs are comparable.
workflow: node-benchmarks
from: now-24h
styles: [refreshing]
# The time range in a run's link lies before any later scrape of its scores.
pushed: last_over_time(SERIES{run=~"$run"}<beyond-the-range>)

variables:
  # The latest run comes first. A run that was pushed without its start comes last.
  - name: run
    title: Runs
    pushed: last_over_time(SERIES{run!=""}<beyond-the-range>)
    expr: >-
      sort_desc(max by (run) (pushed:run_started_timestamp_seconds and on (run) pushed:node_run_info)
      or max by (run) (pushed:node_run_info))
    regex: /run="([^"]+)"/
    styles: [all-at-first]
  - {name: test, title: Test, label: test, expr: pushed:node_score}

rows:
  - title: Findings
    panels:
      - kind: table
        title: Slower than their twins
        description: The nodes that were flagged. The speed is a share of the median twin's.
        width: 12
        empty: none
        ascending: Test
        queries:
          - expr: max by (<each-score>) (pushed:node_score_slow_ratio)
        columns:
          - {title: Run, label: run}
          - {title: Node, label: node}
          - {title: Test, label: test}
          - {title: Mode, label: mode}
          - {title: Unit, label: unit}
          - {title: Speed, unit: percentunit, expr: max by (<each-score>) (pushed:node_score_slow_ratio)}

      - kind: table
        title: Failed and skipped tests
        description: The report gives each one's reason.
        width: 12
        empty: none
        ascending: Test
        queries:
          - expr: max by (run, node, test, mode, status) (pushed:node_test_info{status!="measured"})
        columns:
          - {title: Run, label: run}
          - {title: Node, label: node}
          - {title: Test, label: test}
          - {title: Mode, label: mode}
          - {title: Status, label: status}

  - title: The chosen test
    panels:
      - kind: bars
        title: Mean
        description: The mean over the iterations. For a latency, lower is better. An MTU is the lowest found.
        unit: short
        width: 12
        queries:
          - expr: max by (<each-score>) (pushed:node_score{test="$test"})
            legend: <scored-node> ({{unit}})

      - kind: bars
        title: Against the baseline node
        description: Against each run's own baseline node. Above 1 is better, for a latency too. An MTU has none.
        unit: none
        width: 12
        queries:
          - expr: max by (<each-score>) (pushed:node_score_relative{test="$test"})
            legend: <scored-node>

      - kind: bars
        title: Per dollar
        description: The mean over the price of an hour. A latency or an MTU has none.
        unit: short
        width: 12
        queries:
          - expr: max by (<each-score>) (pushed:node_score_per_dollar{test="$test"})
            legend: <scored-node>

      - kind: bars
        title: Per watt
        description: The mean over the watts. Figures of different scopes can't be compared. A latency or an MTU has none.
        unit: short
        width: 12
        queries:
          - expr: max by (run, mode, node, scope, source) (pushed:node_score_per_watt{test="$test"})
            legend: <scored-node> ({{scope}}, {{source}})

  - title: Every test
    panels:
      - kind: table
        title: Scores
        description: Low and high are the 95% interval of the mean. A dash is a figure that wasn't measured.
        width: 24
        height: 16
        ascending: Test
        queries:
          - expr: max by (<each-score>) (pushed:node_score)
        columns:
          - {title: Run, label: run}
          - {title: Test, label: test}
          - {title: Mode, label: mode}
          - {title: Node, label: node}
          - {title: Unit, label: unit}
          - {title: Mean, unit: locale, expr: max by (<each-score>) (pushed:node_score)}
          - {title: Low, unit: locale, expr: max by (<each-score>) (pushed:node_score_low)}
          - {title: High, unit: locale, expr: max by (<each-score>) (pushed:node_score_high)}
          - {title: Min, unit: locale, expr: max by (<each-score>) (pushed:node_score_min)}
          - {title: Max, unit: locale, expr: max by (<each-score>) (pushed:node_score_max)}
          - {title: Against the baseline, unit: locale, expr: max by (<each-score>) (pushed:node_score_relative)}
