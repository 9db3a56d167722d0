# The rule waits 9 s.
rule_files: [../run.yaml]
evaluation_interval: 3s
tests:
  - name: down for 6 s is quiet, and for 9 s fires
    interval: 3s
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
      - series: node_uname_info{instance="n", nodename="host"}
        values: 1x60
      - &up
        series: up{job="power-exporter", node="n"}
        values: 1x60
      - &cpu-exporter
        series: up{job="cpu-exporter", node="n"}
        values: 1x60
      - &up-2
        series: up{job="pushgateway"}
        values: 1x60
      - series: up{job="kneepoint-cadvisor", node="n"}
        values: 1 1 0x9
    alert_rule_test:
      - {eval_time: 12s, alertname: KneepointExporterMissing, exp_alerts: []}
      - eval_time: 15s
        alertname: KneepointExporterMissing
        exp_alerts:
          - exp_labels: {run: a, node: n, exporter: cadvisor, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from cadvisor on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointExporterMissing"})
        eval_time: 12s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointExporterMissing"})
        eval_time: 15s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: exporters that were never there fire
    interval: 3s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *up-2
    alert_rule_test:
      - eval_time: 9s
        alertname: KneepointExporterMissing
        exp_alerts:
          - exp_labels: {run: a, node: n, exporter: cadvisor, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from cadvisor on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing
          - exp_labels: {run: a, node: n, exporter: cpu-exporter, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from cpu-exporter on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing
          - exp_labels: {run: a, node: n, exporter: node-exporter, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from node-exporter on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing
          - exp_labels: {run: a, node: n, exporter: power-exporter, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from power-exporter on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing

  - name: kube-prometheus-stack's node-exporter is found by its host's name
    interval: 3s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - &up-3
        series: up{job="kneepoint-cadvisor", node="n"}
        values: 1x60
      - *up
      - *cpu-exporter
      - *up-2
      - series: node_uname_info{instance="192.0.2.7:9100", nodename="n"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 30s, alertname: KneepointExporterMissing, exp_alerts: []}

  - name: on OKE it is found by the address that names the node
    interval: 3s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *up-2
      - {series: 'kneepoint_run_watched_node{run="a", node="192.0.2.7", role="measured"}', values: 1x60}
      - {series: 'up{job="kneepoint-cadvisor", node="192.0.2.7"}', values: 1x60}
      - {series: 'up{job="power-exporter", node="192.0.2.7"}', values: 1x60}
      - {series: 'up{job="cpu-exporter", node="192.0.2.7"}', values: 1x60}
      - {series: 'node_uname_info{instance="192.0.2.7:9100", nodename="oke-pool-0"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 30s, alertname: KneepointExporterMissing, exp_alerts: []}

  - name: whatever the names, it is found by its kubelet's address, until it stops
    interval: 3s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *watched-node
      - *up
      - *up-2
      - *cpu-exporter
      - {series: 'up{job="kneepoint-cadvisor", node="n", instance="192.0.2.7:10250"}', values: 1x60}
      - {series: 'node_uname_info{instance="192.0.2.7:9100", nodename="host"}', values: 1x10 stale}
      - {series: 'node_uname_info{instance="192.0.2.8:9100", nodename="another"}', values: 1x60}
    alert_rule_test:
      - {eval_time: 30s, alertname: KneepointExporterMissing, exp_alerts: []}
      - eval_time: 45s
        alertname: KneepointExporterMissing
        exp_alerts:
          - exp_labels: {run: a, node: n, exporter: node-exporter, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from node-exporter on n, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing

  - name: a load node needs only cAdvisor
    interval: 3s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_watched_node{run="a", node="n", role="load"}
        values: 1x60
      - *up-3
      - *up-2
    alert_rule_test:
      - {eval_time: 30s, alertname: KneepointExporterMissing, exp_alerts: []}

  - name: the Pushgateway fires although the run's series went with it
    interval: 3s
    input_series:
      - series: kneepoint_run_info{run="a", app_namespace="kp-a"}
        values: 1x3 stale
      - series: kneepoint_run_running{run="a"}
        values: 1x3 stale
      - series: kneepoint_run_pushed_timestamp_seconds{run="a"}
        values: 0x3 stale
      - series: kneepoint_run_stuck_after_seconds{run="a"}
        values: 900x3 stale
      - series: up{job="pushgateway"}
        values: 1x3 0x20
    alert_rule_test:
      - {eval_time: 18s, alertname: KneepointExporterMissing, exp_alerts: []}
      - eval_time: 21s
        alertname: KneepointExporterMissing
        exp_alerts:
          - exp_labels: {run: a, exporter: pushgateway, severity: warning}
            exp_annotations:
              summary: Figures of a run are going unmeasured.
              description: Prometheus gets nothing from pushgateway, which a needs.
              runbook: docs/reference/alerts.md#kneepointexportermissing

  - name: a run that has ended is quiet
    interval: 3s
    input_series:
      - *info
      - series: kneepoint_run_running{run="a"}
        values: 1 0x60
      - *pushed
      - *stuck-after
      - *watched-node
    alert_rule_test:
      - {eval_time: 30s, alertname: KneepointExporterMissing, exp_alerts: []}
