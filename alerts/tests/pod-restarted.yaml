# A container's series ends with it, and its successor has another id.
rule_files: [../run.yaml]
evaluation_interval: 5s
tests:
  - name: one container is quiet, and a second fires for 5 minutes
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
      - &start-time
        series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods/burstable/pod0b7e5c1a-1111-4c5d-8e9f-a0b1c2d3e4f5/c1"}
        values: 1 1 1 stale
      - &start-time-2
        series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods/burstable/pod0b7e5c1a-1111-4c5d-8e9f-a0b1c2d3e4f5/c2"}
        values: _ _ _ _ 17x80
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointPodRestarted, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointPodRestarted
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store-0, container: main, severity: warning}
            exp_annotations:
              summary: A container of the application restarted.
              description: The container main of store-0 restarted in a.
              runbook: docs/reference/alerts.md#kneepointpodrestarted
      - eval_time: 305s
        alertname: KneepointPodRestarted
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store-0, container: main, severity: warning}
            exp_annotations:
              summary: A container of the application restarted.
              description: The container main of store-0 restarted in a.
              runbook: docs/reference/alerts.md#kneepointpodrestarted
      - {eval_time: 315s, alertname: KneepointPodRestarted, exp_alerts: []}
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointPodRestarted"})
        eval_time: 15s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointPodRestarted"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 17}]

  - name: systemd's cgroup names are read too
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods.slice/kubepods-pod0b7e5c1a_1111_4c5d_8e9f_a0b1c2d3e4f5.slice/cri-containerd-c1.scope"}
        values: 1 1 1 stale
      - series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods.slice/kubepods-pod0b7e5c1a_1111_4c5d_8e9f_a0b1c2d3e4f5.slice/cri-containerd-c2.scope"}
        values: _ _ _ _ 17
    alert_rule_test:
      - eval_time: 20s
        alertname: KneepointPodRestarted
        exp_alerts:
          - exp_labels: {run: a, namespace: kp-a, pod: store-0, container: main, severity: warning}
            exp_annotations:
              summary: A container of the application restarted.
              description: The container main of store-0 restarted in a.
              runbook: docs/reference/alerts.md#kneepointpodrestarted

  - name: a new pod of the same name, as after a reset, is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *start-time
      - series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods/burstable/pod0b7e5c1a-2222-4c5d-8e9f-a0b1c2d3e4f5/c2"}
        values: _ _ _ _ 17
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointPodRestarted, exp_alerts: []}

  - name: another namespace's restart is quiet
    interval: 5s
    input_series:
      - series: kneepoint_run_info{run="a", app_namespace="kp-b"}
        values: 1x60
      - *running
      - *pushed
      - *stuck-after
      - *start-time
      - *start-time-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointPodRestarted, exp_alerts: []}

  - name: a gap in the scrapes is no restart
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: >-
          kneepoint_container_start_time_seconds{namespace="kp-a", pod="store-0", container="main",
          id="/kubepods/burstable/pod0b7e5c1a-1111-4c5d-8e9f-a0b1c2d3e4f5/c1"}
        values: 1 1 stale _ 1
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointPodRestarted, exp_alerts: []}

  - name: a run that has ended is quiet
    interval: 5s
    input_series:
      - *info
      - series: kneepoint_run_running{run="a"}
        values: 0x60
      - *pushed
      - *stuck-after
      - *start-time
      - *start-time-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointPodRestarted, exp_alerts: []}
