uid: kneepoint-run  # The workflow's link names this.
title: Run
description: One run's knee, and the trials that it rests on.
extends: shared/one-run.yaml

rows:
  - title: Answer
    panels:
      - kind: figure
        title: Knee (per second)
        description: <about-knee> <about-unit> The safe rate passes nine times in ten. <provisional>
        unit: locale
        width: 6
        empty: no knee
        styles: [whole-numbers]
        queries:
          - {expr: pushed:knee_rps or on () <provisional-knee>, legend: "{{bound}}"}
          - {expr: pushed:knee_safe_rps, legend: safe rate}

      - kind: figure
        title: Interval (per second)
        description: An adaptive search's confidence interval. Otherwise a passing and a failing rate. <provisional>
        unit: locale
        width: 6
        empty: none
        styles: [whole-numbers]
        queries:
          - expr: >-
              label_replace(pushed:knee_low_rps, "curve", "low", "", "")
              or on () label_replace(pushed:provisional_knee_low_rps, "curve", "provisional low", "", "")
            legend: "{{curve}}"
          - expr: >-
              label_replace(pushed:knee_high_rps, "curve", "high", "", "")
              or on () label_replace(pushed:provisional_knee_high_rps, "curve", "provisional high", "", "")
            legend: "{{curve}}"

      - kind: figure
        title: SLA
        description: The latency limit, and the percentile that it applies to.
        unit: s
        width: 6
        queries:
          - expr: count_values("percentile", pushed:run_sla_percentile) * scalar(pushed:run_sla_seconds)
            legend: p{{percentile}}

      - kind: figure
        title: Latency at the knee
        description: >-
          At the SLA's percentile: a sweep's aggregate, or the median of the full-length trials at the knee, failures included.
        unit: s
        width: 6
        queries:
          - expr: pushed:knee_latency_seconds

      - kind: table
        title: Run
        description: What was measured. In the lab, nodes share one machine, so figures say nothing about hardware.
        width: 24
        height: 4
        empty: no run
        queries:
          - expr: >-
              max by (system, hardware, status, app, workload, generator, search, nodes, unit)
              (pushed:run_info * on (run) group_left (system, hardware, status) pushed:run_system_info <with-unit>)
        columns:
          - {title: System, label: system}
          - {title: Hardware, label: hardware}
          - {title: Nodes, label: nodes}
          - {title: Application, label: app}
          - {title: Workload, label: workload}
          - {title: Unit, label: unit}
          - {title: Generator, label: generator}
          - {title: Search, label: search}
          - {title: Status, label: status}

      - kind: figure
        title: What limits throughput
        description: The diagnosis, from CPU use and traces. The report has its evidence.
        unit: none
        width: 24
        height: 3
        # With this style the panel would be blank if there were no series, so the query always gives one.
        styles: [legend-only]
        queries:
          - expr: >-
              pushed:run_diagnosis_info
              or on () label_replace(pushed:run_running == 1, "sentence", "no diagnosis until the run ends", "", "")
              or on () label_replace(vector(1), "sentence", "no diagnosis", "", "")
            legend: "{{sentence}}"

  - title: Against rate
    panels:
      - kind: against-rate
        title: Latency against rate
        description: >-
          Latency at the SLA's percentile, p99 unless the run set another: the worst trial of each rate and verdict.
          It covers replies only, so a trial that lost requests can fail below the line. The knee is marked on the SLA line.
        unit: s
        width: 12
        styles: [logarithmic, verdicts-and-knee]
        queries:
          - expr: max by (rate, verdict) (pushed:trial_sla_latency_seconds * on (trial) group_left (verdict) pushed:trial_info)
            legend: "{{verdict}}"
          - expr: group by (rate) (pushed:trial_offered_rps) * scalar(pushed:run_sla_seconds)
            legend: SLA
          - expr: >-
              label_replace(count_values by (bound) ("rate", pushed:knee_rps or <provisional-knee>)
              * scalar(pushed:run_sla_seconds), "curve", "knee ($1)", "bound", "(.*)")

      - kind: against-rate
        title: Offered against achieved
        description: >-
          Replies a second, of any status: the lowest among each rate's trials.
          It leaves the dashed line when the application falls behind.
        unit: ops
        width: 12
        styles: [from-zero, offered-dashed]
        queries:
          - {expr: max by (rate) (pushed:trial_offered_rps), legend: offered}
          - {expr: min by (rate) (pushed:trial_achieved_rps), legend: achieved}

  - title: Trials
    panels:
      - kind: table
        title: Trials
        description: >-
          Missed requests were late, failed or unanswered.
          An invalid trial says nothing about the application, and has no figures.
        width: 24
        height: 12
        empty: no trials
        queries:
          - expr: max by (trial, phase, rate, verdict, alerts) (pushed:trial_info)
        columns:
          - {title: Trial, label: trial}
          - {title: Phase, label: phase}
          - {title: Verdict, label: verdict}
          - {title: Offered (per second), label: rate}
          - {title: Achieved, unit: ops, expr: max by (trial) (pushed:trial_achieved_rps)}
          - {title: p50, unit: s, expr: max by (trial) (pushed:trial_p50_seconds)}
          - {title: p99, unit: s, expr: max by (trial) (pushed:trial_p99_seconds)}
          - title: Missed
            unit: percentunit
            expr: >-
              max by (trial) ((pushed:trial_late_requests + pushed:trial_failed_requests + pushed:trial_unanswered_requests)
              / (pushed:trial_due_requests > 0))
          - {title: Planned length, unit: s, expr: max by (trial) (pushed:trial_duration_seconds)}
          - {title: Start, unit: dateTimeAsIso, expr: max by (trial) (pushed:trial_start_timestamp_seconds * 1000)}
          - {title: Alerts, label: alerts}

      - kind: over-time
        title: Application CPU over time
        description: Cores used by the run's namespace, under the trials' annotations. It lasts as long as Prometheus's retention.
        unit: none
        width: 24
        queries:
          - expr: sum(rate(kneepoint_container_cpu_usage_seconds_total{namespace="$namespace", container!=""}[$__rate_interval]))
            legend: cores
