# The run pushed at 0 s, and allows 900 s until its next push.
rule_files: [../run.yaml]
evaluation_interval: 1m
tests:
  - name: on time is quiet, and a minute later fires
    interval: 1m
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
    alert_rule_test:
      - {eval_time: 15m, alertname: KneepointRunStuck, exp_alerts: []}
      - eval_time: 16m
        alertname: KneepointRunStuck
        exp_alerts:
          - exp_labels: {run: a, severity: warning}
            exp_annotations:
              summary: A run has stopped making progress.
              description: The next trial of a is 1m 0s overdue.
              runbook: docs/reference/alerts.md#kneepointrunstuck
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointRunStuck"})
        eval_time: 15m
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointRunStuck"})
        eval_time: 16m
        exp_samples: [{labels: '{run="a"}', value: 960}]

  - name: a new trial ends it
    interval: 1m
    input_series:
      - *info
      - *running
      - series: kneepoint_run_pushed_timestamp_seconds{run="a"}
        values: 0x16 1020x10
      - *stuck-after
    alert_rule_test:
      - eval_time: 16m
        alertname: KneepointRunStuck
        exp_alerts:
          - exp_labels: {run: a, severity: warning}
            exp_annotations:
              summary: A run has stopped making progress.
              description: The next trial of a is 1m 0s overdue.
              runbook: docs/reference/alerts.md#kneepointrunstuck
      - {eval_time: 17m, alertname: KneepointRunStuck, exp_alerts: []}

  - name: it outlasts the other alerts of a run that is given up
    interval: 1m
    input_series:
      - series: kneepoint_run_info{run="a", app_namespace="kp-a"}
        values: 1x300
      - series: kneepoint_run_running{run="a"}
        values: 1x300
      - series: kneepoint_run_pushed_timestamp_seconds{run="a"}
        values: 0x300
      - series: kneepoint_run_stuck_after_seconds{run="a"}
        values: 900x300
    alert_rule_test:
      - eval_time: 5h
        alertname: KneepointRunStuck
        exp_alerts:
          - exp_labels: {run: a, severity: warning}
            exp_annotations:
              summary: A run has stopped making progress.
              description: The next trial of a is 4h 45m 0s overdue.
              runbook: docs/reference/alerts.md#kneepointrunstuck
    promql_expr_test:
      - {expr: 'count(kneepoint:run_active)', eval_time: 4h14m, exp_samples: [{labels: '{}', value: 1}]}
      - {expr: 'count(kneepoint:run_active)', eval_time: 4h15m, exp_samples: []}

  - name: a run that has ended is quiet
    interval: 1m
    input_series:
      - *info
      - series: kneepoint_run_running{run="a"}
        values: 0x60
      - *pushed
      - *stuck-after
    alert_rule_test:
      - {eval_time: 16m, alertname: KneepointRunStuck, exp_alerts: []}

  - name: a run from before the allowance was pushed is quiet
    interval: 1m
    input_series:
      - *info
      - *running
      - *pushed
    alert_rule_test:
      - {eval_time: 16m, alertname: KneepointRunStuck, exp_alerts: []}
