# The load node has 20 cores, so 100 CPU seconds between scrapes is all of it.
rule_files: [../run.yaml]
evaluation_interval: 5s
tests:
  - name: 89% is quiet, and 91% fires
    interval: 5s
    input_series:
      - &info
        series: kneepoint_run_info{run="a", app_namespace="kp-a"}
        values: 1x60
      - &running
        series: kneepoint_run_running{run="a"}
        values: 1x60
      - &pushed
        series: kneepoint_run_pushed_timestamp_seconds{run="a"}
        values: 0x60
      - &stuck-after
        series: kneepoint_run_stuck_after_seconds{run="a"}
        values: 900x60
      - &watched-node
        series: kneepoint_run_watched_node{run="a", node="l", role="load"}
        values: 1x60
      - &machine-cpu-cores
        series: kneepoint_machine_cpu_cores{node="l"}
        values: 20x60
      - &cpu-usage-seconds
        series: kneepoint_container_cpu_usage_seconds_total{node="l", namespace="kneepoint", pod="a-load-123", container="main"}
        values: 0+5x60
      - series: kneepoint_container_cpu_usage_seconds_total{node="l", id="/"}
        values: 0 89 178 267 358
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointGeneratorSaturated, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointGeneratorSaturated
        exp_alerts:
          - exp_labels: {run: a, node: l, severity: warning, seen: live}
            exp_annotations:
              summary: The load generator is short of CPU.
              description: The load node l of a is 91% busy.
              runbook: docs/reference/alerts.md#kneepointgeneratorsaturated
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointGeneratorSaturated"})
        eval_time: 15s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointGeneratorSaturated"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: a load node that is busy with seeding is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *machine-cpu-cores
      - &cpu-usage-seconds-2
        series: kneepoint_container_cpu_usage_seconds_total{node="l", id="/"}
        values: 0+100x60
      - series: kneepoint_container_cpu_usage_seconds_total{node="l", namespace="kneepoint", pod="a-seed-123", container="main"}
        values: 0+90x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointGeneratorSaturated, exp_alerts: []}

  - name: a busy measured node is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_watched_node{run="a", node="l", role="measured"}
        values: 1x60
      - *machine-cpu-cores
      - *cpu-usage-seconds
      - *cpu-usage-seconds-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointGeneratorSaturated, exp_alerts: []}

  - name: without the number of cores it is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *cpu-usage-seconds
      - *cpu-usage-seconds-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointGeneratorSaturated, exp_alerts: []}

  - name: a trial that was invalid for it fires with no cAdvisor
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_latest_trial_generator_saturated{run="a", trial="3"}
        values: 0 0 0 0 1
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointGeneratorSaturated, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointGeneratorSaturated
        exp_alerts:
          - exp_labels: {run: a, trial: "3", severity: warning, seen: verdict}
            exp_annotations:
              summary: The load generator is short of CPU.
              description: Trial 3 of a is invalid, as its generator lacked CPU.
              runbook: docs/reference/alerts.md#kneepointgeneratorsaturated
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointGeneratorSaturated"})
        eval_time: 20s
        exp_samples: []

  - name: a run that has ended is quiet
    interval: 5s
    input_series:
      - *info
      - series: kneepoint_run_running{run="a"}
        values: 0x60
      - *pushed
      - *stuck-after
      - *watched-node
      - *machine-cpu-cores
      - *cpu-usage-seconds
      - *cpu-usage-seconds-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointGeneratorSaturated, exp_alerts: []}
