# The SLA is p99 within 100 ms, and the gateway answers 1000 requests between scrapes.
rule_files: [../run.yaml]
evaluation_interval: 5s
tests:
  - name: 0.9% late is quiet, and 1.1% fires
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
      - &sla
        series: kneepoint_run_sla_seconds{run="a"}
        values: 0.1x60
      - &sla-percentile
        series: kneepoint_run_sla_percentile{run="a"}
        values: 99x60
      - &request-duration-seconds-count
        series: socialnetwork_request_duration_seconds_count{namespace="kp-a", server="nginx-thrift"}
        values: 0+1000x60
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="0.05"}
        values: 0x60
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="0.1"}
        values: 0 991 1982 2973 3962
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointSLABroken, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointSLABroken
        exp_alerts:
          - exp_labels: {run: a, severity: info, seen: live}
            exp_annotations:
              summary: The application is missing its SLA.
              description: 1.1% of the latest requests of a were late or failed.
              runbook: docs/reference/alerts.md#kneepointslabroken
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointSLABroken"})
        eval_time: 15s
        exp_samples: []
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointSLABroken"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: 0.9% failed is quiet, and 1.1% fires
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *sla
      - *sla-percentile
      - *request-duration-seconds-count
      - series: socialnetwork_requests_total{namespace="kp-a", server="nginx-thrift", code="200"}
        values: 0 991 1982 2973 3962
      - series: socialnetwork_requests_total{namespace="kp-a", server="nginx-thrift", code="500"}
        values: 0 9 18 27 38
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointSLABroken, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointSLABroken
        exp_alerts:
          - exp_labels: {run: a, severity: info, seen: live}
            exp_annotations:
              summary: The application is missing its SLA.
              description: 1.1% of the latest requests of a were late or failed.
              runbook: docs/reference/alerts.md#kneepointslabroken
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointSLABroken"})
        eval_time: 20s
        exp_samples: [{labels: '{run="a"}', value: 15}]

  - name: a limit between bounds takes the next, however Prometheus spells it
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_run_sla_seconds{run="a"}
        values: 1.5x60
      - *sla-percentile
      - *request-duration-seconds-count
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="1.0"}
        values: 0x60
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="2.0"}
        values: 0 1000 2000 3000 3500
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointSLABroken, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointSLABroken
        exp_alerts:
          - exp_labels: {run: a, severity: info, seen: live}
            exp_annotations:
              summary: The application is missing its SLA.
              description: 50% of the latest requests of a were late or failed.
              runbook: docs/reference/alerts.md#kneepointslabroken

  - name: a gateway that a reset removed is forgotten at once
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *sla
      - *sla-percentile
      - series: socialnetwork_request_duration_seconds_count{namespace="kp-a", server="nginx-thrift"}
        values: 0 1000 2000 3000 stale
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="0.1"}
        values: 0 0 0 0 stale
    alert_rule_test:
      - eval_time: 15s
        alertname: KneepointSLABroken
        exp_alerts:
          - exp_labels: {run: a, severity: info, seen: live}
            exp_annotations:
              summary: The application is missing its SLA.
              description: 100% of the latest requests of a were late or failed.
              runbook: docs/reference/alerts.md#kneepointslabroken
      - {eval_time: 20s, alertname: KneepointSLABroken, exp_alerts: []}
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointSLABroken"})
        eval_time: 20s
        exp_samples: []

  - name: another namespace's and an inner service's requests don't count
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *sla
      - *sla-percentile
      - series: socialnetwork_request_duration_seconds_count{namespace="kp-b", server="nginx-thrift"}
        values: 0+1000x60
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-b", server="nginx-thrift", le="0.1"}
        values: 0x60
      - series: socialnetwork_request_duration_seconds_count{namespace="kp-a", server="user-service"}
        values: 0+1000x60
      - series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="user-service", le="0.1"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointSLABroken, exp_alerts: []}

  - name: an idle gateway is quiet
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *sla
      - *sla-percentile
      - series: socialnetwork_request_duration_seconds_count{namespace="kp-a", server="nginx-thrift"}
        values: 7x60
      - &request-duration-seconds-bucket
        series: socialnetwork_request_duration_seconds_bucket{namespace="kp-a", server="nginx-thrift", le="0.1"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointSLABroken, exp_alerts: []}

  - name: missing buckets are not late requests
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - *sla
      - *sla-percentile
      - *request-duration-seconds-count
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointSLABroken, exp_alerts: []}

  - name: a failed trial fires with no request metrics, and is no evidence about the next trial
    interval: 5s
    input_series:
      - *info
      - *running
      - *pushed
      - *stuck-after
      - series: kneepoint_latest_trial_broke_sla{run="a", trial="3"}
        values: 0 0 0 0 1
    alert_rule_test:
      - {eval_time: 15s, alertname: KneepointSLABroken, exp_alerts: []}
      - eval_time: 20s
        alertname: KneepointSLABroken
        exp_alerts:
          - exp_labels: {run: a, trial: "3", severity: info, seen: verdict}
            exp_annotations:
              summary: The application is missing its SLA.
              description: Trial 3 of a failed.
              runbook: docs/reference/alerts.md#kneepointslabroken
    promql_expr_test:
      - expr: max by (run) (kneepoint:alert_evidence_start:timestamp_seconds{alertname="KneepointSLABroken"})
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
      - *sla
      - *sla-percentile
      - *request-duration-seconds-count
      - *request-duration-seconds-bucket
      - series: kneepoint_latest_trial_broke_sla{run="a", trial="3"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 20s, alertname: KneepointSLABroken, exp_alerts: []}
