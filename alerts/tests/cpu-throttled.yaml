# A busy container runs in all 50 scheduler periods between scrapes.
rule_files: [../run.yaml]
evaluation_interval: 5s
tests:
  - name: 24% is quiet, and 26% fires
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
      - &cpu-cfs-periods
        series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0+50x60
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0 12 24 36 49
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointCPUThrottled, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointCPUThrottled
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store, container: main, severity: warning}
            exp_annotations:
              summary: A CPU limit is holding back the application.
              description: store of a was throttled in 26% of scheduler periods.
              runbook: docs/reference/alerts.md#kneepointcputhrottled
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointCPUThrottled"})
        eval_time: 15s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointCPUThrottled"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: a kubelet that refreshes every 20 s gives older evidence
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0 _ _ _ 200
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0 _ _ _ 100
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointCPUThrottled, exp_alerts: []}
      - eval_time: 30s
        alertname: KneepointCPUThrottled
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store, container: main, severity: warning}
            exp_annotations:
              summary: A CPU limit is holding back the application.
              description: store of a was throttled in 50% of scheduler periods.
              runbook: docs/reference/alerts.md#kneepointcputhrottled
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointCPUThrottled"})
        eval_time: 30s
        exp_samples: [{labels: '{run="a"}', value: 0}]

  - name: the CPU exporter's fresher counters decide, whatever the kubelet last saw
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-a", pod="store", container="main", id="/c"}
        values: 0 _ _ _ 200
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main", id="/c"}
        values: 0 _ _ _ 100
      - {series: 'kneepoint_cgroup_cpu_cfs_periods_total{id="/c"}', values: 0+50x9}
      - {series: 'kneepoint_cgroup_cpu_cfs_throttled_periods_total{id="/c"}', values: 0 20 60 100 100}
    alert_rule_test:
      - eval_time: 10s
        alertname: KneepointCPUThrottled
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store, container: main, severity: warning}
            exp_annotations:
              summary: A CPU limit is holding back the application.
              description: store of a was throttled in 80% of scheduler periods.
              runbook: docs/reference/alerts.md#kneepointcputhrottled
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointCPUThrottled"})
        eval_time: 10s
        exp_samples: [{labels: '{run="a"}', value: 5}]

  - name: a few throttled periods of a nearly idle container are quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0+4x60
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0+4x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}

  - name: a pod that has gone is forgotten at once
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0 50 100 150 stale
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0 50 100 150 stale
    alert_rule_test:
      - eval_time: 15s
        alertname: KneepointCPUThrottled
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store, container: main, severity: warning}
            exp_annotations:
              summary: A CPU limit is holding back the application.
              description: store of a was throttled in 100% of scheduler periods.
              runbook: docs/reference/alerts.md#kneepointcputhrottled
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointCPUThrottled"})
        eval_time: 20s
        exp_samples: []

  - name: another namespace's pod is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_container_cpu_cfs_periods_total{namespace="kp-b", pod="store", container="main"}
        values: 0+50x60
      - series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-b", pod="store", container="main"}
        values: 0+50x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}

  - name: with no cAdvisor it is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}

  - name: the newer of two runs that name one namespace gets the alert
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_info{run="deleted", app_namespace="kp-a"}
        values: 1x60
      - series: kneepoint_run_running{run="deleted"}
        values: 1x60
      - series: kneepoint_run_pushed_timestamp_seconds{run="deleted"}
        values: -60x60
      - series: kneepoint_run_stuck_after_seconds{run="deleted"}
        values: 900x60
      - *cpu-cfs-periods
      - &cpu-cfs-throttled-periods
        series: kneepoint_container_cpu_cfs_throttled_periods_total{namespace="kp-a", pod="store", container="main"}
        values: 0+50x60
    alert_rule_test:
      - eval_time: 20s
        alertname: KneepointCPUThrottled
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store, container: main, severity: warning}
            exp_annotations:
              summary: A CPU limit is holding back the application.
              description: store of a was throttled in 100% of scheduler periods.
              runbook: docs/reference/alerts.md#kneepointcputhrottled

  - name: a run that has ended is quiet
    interval: 5s
    input_series:
      - *info
      - series: kneepoint_run_running{run="a"}
        values: 0x60
      - *pushed
      - *stuck-after
      - *cpu-cfs-periods
      - *cpu-cfs-throttled-periods
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointCPUThrottled, exp_alerts: []}
