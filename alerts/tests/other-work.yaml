# 5 CPU seconds between scrapes is one core.
rule_files: [../run.yaml]
evaluation_interval: 5s
tests:
  - name: on 20 cores 4.8% is quiet, and 5.2% fires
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
        series: kneepoint_run_watched_node{run="a", node="n", role="measured"}
        values: 1x60
      - series: kneepoint_machine_cpu_cores{node="n"}
        values: 20x60
      - &cpu-usage-seconds
        series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="kp-a", pod="app", container="main"}
        values: 0+7x60
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="ci", pod="build", container="main"}
        values: 0 4.8 9.6 14.4 19.6
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointOtherWorkOnNode
        exp_alerts:
          - exp_labels: {run: a, node: n, severity: warning}
            exp_annotations:
              summary: Other pods are using a measured node's CPU.
              description: Pods that are not part of a use 1.04 cores of n.
              runbook: docs/reference/alerts.md#kneepointotherworkonnode
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointOtherWorkOnNode"})
        eval_time: 15s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointOtherWorkOnNode"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: on 2 cores 0.18 is quiet, and 0.22 fires, even before the application runs
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - &machine-cpu-cores
        series: kneepoint_machine_cpu_cores{node="n"}
        values: 2x60
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="ci", pod="build", container="main"}
        values: 0 0.9 1.8 2.7 3.8
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointOtherWorkOnNode
        exp_alerts:
          - exp_labels: {run: a, node: n, severity: warning}
            exp_annotations:
              summary: Other pods are using a measured node's CPU.
              description: Pods that are not part of a use 0.22 cores of n.
              runbook: docs/reference/alerts.md#kneepointotherworkonnode

  - name: a pod's own cgroup and the whole node's are not added to its containers
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *machine-cpu-cores
      - *cpu-usage-seconds
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="kp-a", pod="app"}
        values: 0+7x60
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", id="/"}
        values: 0+10x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}

  - name: two runs on one node are other work to each other
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_info{run="b", app_namespace="kp-b"}
        values: 1x60
      - series: kneepoint_run_running{run="b"}
        values: 1x60
      - series: kneepoint_run_pushed_timestamp_seconds{run="b"}
        values: 0x60
      - series: kneepoint_run_stuck_after_seconds{run="b"}
        values: 900x60
      - *watched-node
      - series: kneepoint_run_watched_node{run="b", node="n", role="measured"}
        values: 1x60
      - *machine-cpu-cores
      - *cpu-usage-seconds
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="kp-b", pod="app", container="main"}
        values: 0+2x60
    alert_rule_test:
      - eval_time: 20s
        alertname: KneepointOtherWorkOnNode
        exp_alerts:
          - exp_labels: {run: a, node: n, severity: warning}
            exp_annotations:
              summary: Other pods are using a measured node's CPU.
              description: Pods that are not part of a use 0.40 cores of n.
              runbook: docs/reference/alerts.md#kneepointotherworkonnode
          - exp_labels: {run: b, node: n, severity: warning}
            exp_annotations:
              summary: Other pods are using a measured node's CPU.
              description: Pods that are not part of b use 1.40 cores of n.
              runbook: docs/reference/alerts.md#kneepointotherworkonnode

  - name: work on a load node is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_watched_node{run="a", node="n", role="load"}
        values: 1x60
      - *machine-cpu-cores
      - &cpu-usage-seconds-2
        series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="ci", pod="build", container="main"}
        values: 0+5x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}

  - name: a pod that has gone is forgotten at once
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *machine-cpu-cores
      - series: kneepoint_container_cpu_usage_seconds_total{node="n", namespace="ci", pod="build", container="main"}
        values: 0 5 10 15 stale
    alert_rule_test:
      - eval_time: 15s
        alertname: KneepointOtherWorkOnNode
        exp_alerts:
          - exp_labels: {run: a, node: n, severity: warning}
            exp_annotations:
              summary: Other pods are using a measured node's CPU.
              description: Pods that are not part of a use 1.00 cores of n.
              runbook: docs/reference/alerts.md#kneepointotherworkonnode
      - {eval_time: 20s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}

  - name: with no cAdvisor it is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}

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
      - *cpu-usage-seconds-2
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointOtherWorkOnNode, exp_alerts: []}
