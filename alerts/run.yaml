# Every alert belongs to one run, and ends with it. `make docs` writes the runbook, docs/reference/alerts.md, from
# the annotations.
#
# Rates use the last two samples, however often a kubelet refreshes them. Beside each live alert, a rule records when the
# older of those was taken, so that a trial's record can leave out an alert that rests on what came before it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kneepoint-run
spec:
  groups:
    # One group, as each rule reads those before it.
    - name: kneepoint-run
      interval: 3s
      rules:
        - record: kneepoint:run_overdue:seconds
          expr: |
            time() - max by (run) (kneepoint_run_pushed_timestamp_seconds) - max by (run) (kneepoint_run_stuck_after_seconds)
            and on (run) kneepoint_run_running == 1
        # A deleted workflow never reports its end, so a run is given up after 4 hours, or when a newer one takes its namespace.
        - record: kneepoint:run_active
          expr: |
            group by (run, namespace) (
              topk by (namespace) (1,
                label_replace(
                  group by (run, app_namespace) (kneepoint_run_info or kneepoint_run_lane_info),
                  "namespace", "$1", "app_namespace", "(.*)"
                )
                * on (run) group_left max by (run) (kneepoint_run_pushed_timestamp_seconds)
                and on (run) kneepoint:run_overdue:seconds < 4 * 3600
              )
            )
        - record: kneepoint:run_active_node
          expr: group by (run, node, role) (kneepoint_run_watched_node) and on (run) kneepoint:run_active

        # The share of requests that the gateway answered late. Its histogram's next bound stands in for the SLA's limit.
        - record: kneepoint:run_sla_bucket
          expr: |
            group by (run, le) (
              label_replace(kneepoint_run_sla_seconds <= 0.005, "le", "0.005", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.01, "le", "0.01", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.025, "le", "0.025", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.05, "le", "0.05", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.1, "le", "0.1", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.25, "le", "0.25", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 0.5, "le", "0.5", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 1, "le", "1", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 2, "le", "2", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 5, "le", "5", "", "")
              or on (run) label_replace(kneepoint_run_sla_seconds <= 10, "le", "10", "", "")
            )
            and on (run) kneepoint:run_active
        # Each `and` drops the pods that a reset has removed. Prometheus 3 writes the bound 2 as 2.0.
        - record: kneepoint:run_late_requests:ratio
          expr: |
            1 - sum by (run) (
              label_replace(
                irate(socialnetwork_request_duration_seconds_bucket{server="nginx-thrift"}[30s])
                and socialnetwork_request_duration_seconds_bucket{server="nginx-thrift"},
                "le", "$1", "le", "(.*)\\.0"
              )
              * on (namespace) group_left (run) kneepoint:run_active
              and on (run, le) kneepoint:run_sla_bucket
            )
            / sum by (run) (
              (
                irate(socialnetwork_request_duration_seconds_count{server="nginx-thrift"}[30s]) > 0
                and socialnetwork_request_duration_seconds_count{server="nginx-thrift"}
              )
              * on (namespace) group_left (run) kneepoint:run_active
            )
        - record: kneepoint:run_requests:irate
          expr: |
            sum by (run, code) (
              (
                irate(socialnetwork_requests_total{server="nginx-thrift"}[30s]) > 0
                and socialnetwork_requests_total{server="nginx-thrift"}
              )
              * on (namespace) group_left (run) kneepoint:run_active
            )
        - record: kneepoint:run_failed_requests:ratio
          expr: sum by (run) (kneepoint:run_requests:irate{code=~"[45].."}) / sum by (run) (kneepoint:run_requests:irate)
        - alert: KneepointSLABroken
          expr: |
            kneepoint:run_late_requests:ratio > on (run) 1 - max by (run) (kneepoint_run_sla_percentile) / 100
            or on (run) kneepoint:run_failed_requests:ratio > on (run) 1 - max by (run) (kneepoint_run_sla_percentile) / 100
          labels: {severity: info, seen: live}
          annotations:
            summary: The application is missing its SLA.
            description: "{{ $value | humanizePercentage }} of the latest requests of {{ $labels.run }} were late or failed."
            cause: >-
              The built-in application's gateway answered more requests late, or with an error, than the SLA's percentile
              allows. Time in NGINX or the network isn't seen, and a tighter `error-budget` isn't applied.
            remedy: >-
              Do nothing near or above the knee. At light load, read the trial's reasons and the application's logs, and
              check that the SLA is above the idle latency.
            runbook: docs/reference/alerts.md#kneepointslabroken
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointSLABroken}
          expr: |
            min by (run) (
              (
                timestamp(socialnetwork_request_duration_seconds_count{server="nginx-thrift"})
                - idelta(socialnetwork_request_duration_seconds_count{server="nginx-thrift"}[30s])
                / (irate(socialnetwork_request_duration_seconds_count{server="nginx-thrift"}[30s]) > 0)
              )
              * on (namespace) group_left (run) kneepoint:run_active
            )
            and on (run) ALERTS{alertname="KneepointSLABroken", alertstate="firing", seen="live"}
        - alert: KneepointSLABroken
          expr: max by (run, trial) (kneepoint_latest_trial_broke_sla) == 1 and on (run) kneepoint:run_active
          labels: {severity: info, seen: verdict}
          annotations:
            summary: The application is missing its SLA.
            description: Trial {{ $labels.trial }} of {{ $labels.run }} failed.
            cause: >-
              The latest trial failed, whatever the application.
            remedy: >-
              Do nothing near or above the knee. At light load, read the trial's reasons and the application's logs, and
              check that the SLA is above the idle latency.
            runbook: docs/reference/alerts.md#kneepointslabroken

        # Of each container on a run's nodes, and of each such node as a whole, which has the id "/".
        - record: kneepoint:cgroup_cpu:cores
          expr: |
            max by (node, namespace, pod, container, id) (
              (
                irate(kneepoint_container_cpu_usage_seconds_total{container!~"|POD"}[1m])
                or irate(kneepoint_container_cpu_usage_seconds_total{id="/"}[1m])
              ) > 0.01
              and kneepoint_container_cpu_usage_seconds_total
              and on (node) kneepoint:run_active_node
            )
        - record: kneepoint:cgroup_cpu_start:timestamp_seconds
          expr: |
            min by (node, namespace, pod, container, id) (
              timestamp(kneepoint_container_cpu_usage_seconds_total)
              - idelta(kneepoint_container_cpu_usage_seconds_total[1m]) / irate(kneepoint_container_cpu_usage_seconds_total[1m])
            )
            and kneepoint:cgroup_cpu:cores

        - alert: KneepointGeneratorSaturated
          expr: |
            max by (run, node) (
              kneepoint:run_active_node{role="load"}
              * on (node) group_left max by (node) (kneepoint:cgroup_cpu:cores{id="/"})
              / on (node) group_left max by (node) (kneepoint_machine_cpu_cores)
            ) > 0.9
            and on (node) kneepoint:cgroup_cpu:cores{namespace="kneepoint", pod=~".+-load-[0-9]+"}
          labels: {severity: warning, seen: live}
          annotations:
            summary: The load generator is short of CPU.
            description: The load node {{ $labels.node }} of {{ $labels.run }} is {{ $value | humanizePercentage }} busy.
            cause: >-
              A load node is over 90% busy, so latencies include the generator's own waiting.
            remedy: >-
              Raise `load-pods`, use larger load nodes, or move other work off them. `app=calibration` shows what they can
              offer.
            runbook: docs/reference/alerts.md#kneepointgeneratorsaturated
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointGeneratorSaturated}
          expr: |
            max by (run) (
              ALERTS{alertname="KneepointGeneratorSaturated", alertstate="firing", seen="live"}
              * on (node) group_left min by (node) (kneepoint:cgroup_cpu_start:timestamp_seconds{id="/"})
            )
        - alert: KneepointGeneratorSaturated
          expr: max by (run, trial) (kneepoint_latest_trial_generator_saturated) == 1 and on (run) kneepoint:run_active
          labels: {severity: warning, seen: verdict}
          annotations:
            summary: The load generator is short of CPU.
            description: Trial {{ $labels.trial }} of {{ $labels.run }} is invalid, as its generator lacked CPU.
            cause: >-
              The latest trial was invalid because its generator lacked CPU.
            remedy: >-
              Raise `load-pods`, use larger load nodes, or move other work off them. `app=calibration` shows what they can
              offer.
            runbook: docs/reference/alerts.md#kneepointgeneratorsaturated

        # The CPU exporter's counters are fresher than cAdvisor's, but only cAdvisor knows whose each cgroup is.
        - record: kneepoint:run_limited_container
          expr: |
            group by (node, id, namespace, pod, container) (kneepoint_container_cpu_cfs_periods_total{container!~"|POD"})
            * on (namespace) group_left (run) kneepoint:run_active
        # A nearly idle container runs in few periods, so the share alone would make much of one or two.
        - alert: KneepointCPUThrottled
          expr: |
            max by (run, namespace, pod, container) (
              kneepoint:run_limited_container * on (node, id) group_left max by (node, id) (
                (irate(kneepoint_cgroup_cpu_cfs_throttled_periods_total[1m]) > 1)
                / irate(kneepoint_cgroup_cpu_cfs_periods_total[1m])
                and kneepoint_cgroup_cpu_cfs_periods_total
                or (irate(kneepoint_container_cpu_cfs_throttled_periods_total[1m]) > 1)
                / irate(kneepoint_container_cpu_cfs_periods_total[1m])
                unless on (node, id) kneepoint_cgroup_cpu_cfs_periods_total
              )
            ) > 0.25
          labels: {severity: warning}
          annotations:
            summary: A CPU limit is holding back the application.
            description: >-
              {{ $labels.pod }} of {{ $labels.run }} was throttled in {{ $value | humanizePercentage }} of scheduler periods.
            cause: >-
              A container of the application is throttled in over 25% of its scheduler periods, and more than once a second.
            remedy: >-
              Raise or remove that CPU limit, unless it is what you are measuring. If you set none, look for a LimitRange or
              an admission webhook that adds one.
            runbook: docs/reference/alerts.md#kneepointcputhrottled
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointCPUThrottled}
          expr: |
            max by (run) (
              ALERTS{alertname="KneepointCPUThrottled", alertstate="firing"}
              * on (namespace, pod, container) group_left min by (namespace, pod, container) (
                kneepoint:run_limited_container * on (node, id) group_left min by (node, id) (
                  timestamp(kneepoint_cgroup_cpu_cfs_periods_total)
                  - idelta(kneepoint_cgroup_cpu_cfs_periods_total[1m])
                  / (irate(kneepoint_cgroup_cpu_cfs_periods_total[1m]) > 0)
                  or on (node, id) timestamp(kneepoint_container_cpu_cfs_periods_total)
                  - idelta(kneepoint_container_cpu_cfs_periods_total[1m])
                  / (irate(kneepoint_container_cpu_cfs_periods_total[1m]) > 0)
                )
              )
            )

        # A restart gives a pod a second container. A reset reuses a StatefulSet's pod names, but not the UID in a cgroup's id.
        - alert: KneepointPodRestarted
          expr: |
            max by (run, namespace, pod, container) (
              count by (run, namespace, pod, container, uid) (
                label_replace(
                  group by (namespace, pod, container, id) (
                    last_over_time(kneepoint_container_start_time_seconds{container!~"|POD"}[5m])
                  ),
                  "uid", "$1", "id", ".*pod([0-9a-f_-]{32,36}).*"
                )
                * on (namespace) group_left (run) kneepoint:run_active
              ) > 1
              and on (namespace, pod, container, uid)
              label_replace(kneepoint_container_start_time_seconds, "uid", "$1", "id", ".*pod([0-9a-f_-]{32,36}).*")
            )
          labels: {severity: warning}
          annotations:
            summary: A container of the application restarted.
            description: The container {{ $labels.container }} of {{ $labels.pod }} restarted in {{ $labels.run }}.
            cause: >-
              A container of the application restarted in the last 5 minutes. A reset's new pods don't count. Nor does an
              evicted pod, which the trial's `restarts` names.
            remedy: >-
              Run `kubectl describe pod` and `kubectl logs --previous` with `-n kp-RUN`. `OOMKilled` asks for more memory or
              less data.
            runbook: docs/reference/alerts.md#kneepointpodrestarted
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointPodRestarted}
          expr: |
            max by (run) (
              ALERTS{alertname="KneepointPodRestarted", alertstate="firing"}
              * on (namespace, pod, container) group_left max by (namespace, pod, container) (
                kneepoint_container_start_time_seconds
              )
            )

        # Pods only: the rest of a node's CPU includes the kernel's work on the application's own packets.
        - record: kneepoint:run_other_work:cores
          expr: |
            group by (run, node) (kneepoint:run_active_node{role="measured"})
            * on (node) group_left sum by (node) (kneepoint:cgroup_cpu:cores{container!=""})
            - (
              sum by (run, node) (kneepoint:cgroup_cpu:cores * on (namespace) group_left (run) kneepoint:run_active)
              or 0 * group by (run, node) (kneepoint:run_active_node)
            )
        - alert: KneepointOtherWorkOnNode
          expr: |
            kneepoint:run_other_work:cores > 0.2
            and kneepoint:run_other_work:cores > on (node) group_left 0.05 * max by (node) (kneepoint_machine_cpu_cores)
          labels: {severity: warning}
          annotations:
            summary: Other pods are using a measured node's CPU.
            description: Pods that are not part of {{ $labels.run }} use {{ $value | printf "%.2f" }} cores of {{ $labels.node }}.
            cause: >-
              Pods outside the run's namespace use over 5% of a measured node's CPUs, and over 0.2 cores. That includes this
              run's load pods on a shared node. Processes outside pods, and a virtual machine's neighbours, aren't seen.
            remedy: >-
              Find the pods with `topk(5, kneepoint:cgroup_cpu:cores{node="NODE", container!=""})`, move them or choose
              other nodes, and run again. The knee may be too low, and the watts include their work.
            runbook: docs/reference/alerts.md#kneepointotherworkonnode
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointOtherWorkOnNode}
          expr: |
            max by (run) (
              ALERTS{alertname="KneepointOtherWorkOnNode", alertstate="firing"}
              * on (node) group_left min by (node) (kneepoint:cgroup_cpu_start:timestamp_seconds{container!=""})
            )

        # node-exporter's instance is the node's name under kube-prometheus, and an address and port under kube-prometheus-stack.
        # That address may be the node's name too, as on OKE, and is always its kubelet's.
        # A run's own series go with the Pushgateway, so that case looks back for them.
        - alert: KneepointExporterMissing
          expr: |
            group by (run, node, exporter) (
              label_replace(
                kneepoint:run_active_node unless on (node) up{job="kneepoint-cadvisor"} == 1,
                "exporter", "cadvisor", "", ""
              )
              or label_replace(
                kneepoint:run_active_node{role="measured"} unless on (node) up{job="cpu-exporter"} == 1,
                "exporter", "cpu-exporter", "", ""
              )
              or label_replace(
                kneepoint:run_active_node{role="measured"} unless on (node) up{job="power-exporter"} == 1,
                "exporter", "power-exporter", "", ""
              )
              or label_replace(
                label_replace(kneepoint:run_active_node{role="measured"}, "host", "$1", "node", "([^.]*).*")
                unless on (node) label_replace(node_uname_info, "node", "$1", "instance", "(.*?)(:[0-9]+)?")
                unless on (node) (
                  label_replace(up{job="kneepoint-cadvisor"}, "address", "$1", "instance", "(.+):[0-9]+")
                  and on (address)
                  label_replace(node_uname_info{instance=~".+:[0-9]+"}, "address", "$1", "instance", "(.+):[0-9]+")
                )
                unless on (host) label_replace(node_uname_info, "host", "$1", "nodename", "([^.]*).*"),
                "exporter", "node-exporter", "", ""
              )
              or label_replace(
                last_over_time(kneepoint:run_active[10m])
                and on (run) last_over_time(kneepoint_run_running[10m]) == 1
                unless on () up{job="pushgateway"} == 1,
                "exporter", "pushgateway", "", ""
              )
            )
          for: 9s
          labels: {severity: warning}
          annotations:
            summary: Figures of a run are going unmeasured.
            description: >-
              Prometheus gets nothing from {{ $labels.exporter }}{{ with $labels.node }} on {{ . }}{{ end }},
              which {{ $labels.run }} needs.
            cause: >-
              For 9 s Prometheus got nothing from the named `exporter`. Without `cadvisor`, the run loses its services'
              memory and network, and the CPU and restart alerts; without `cpu-exporter`, short trials' CPU; without
              `node-exporter`, nodes' memory and disks; without `power-exporter`, RAPL and hwmon watts. Without
              `pushgateway` it loses every other alert, and this one lasts 10 minutes.
            remedy: >-
              Read the target's error at Prometheus's `/targets`. If there is no target, run `make install` again and read
              its warnings. Pod Security can refuse Kneepoint's two exporters, and `cpu-exporter` must be able to pull
              Kneepoint's image.
            runbook: docs/reference/alerts.md#kneepointexportermissing
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointExporterMissing}
          expr: max by (run) (timestamp(ALERTS{alertname="KneepointExporterMissing", alertstate="firing"}))

        - alert: KneepointRunStuck
          expr: kneepoint:run_overdue:seconds > 0
          labels: {severity: warning}
          annotations:
            summary: A run has stopped making progress.
            description: The next trial of {{ $labels.run }} is {{ $value | humanizeDuration }} overdue.
            cause: >-
              No trial was recorded for a trial's length, plus `rollout-timeout`, plus 10 minutes. Before its first trial a
              run also gets a second `rollout-timeout`, `idle-duration` and an hour for writing the data, which a very large
              graph can exceed.
            remedy: >-
              Run `argo get -n kneepoint WORKFLOW`, and look for a pending pod or a stopped controller. `argo stop` keeps
              the trials. After a workflow was deleted or terminated, `kneepoint cleanup` ends its alerts; otherwise its
              other alerts stop 4 hours after this one starts.
            runbook: docs/reference/alerts.md#kneepointrunstuck
        - record: kneepoint:alert_evidence_start:timestamp_seconds
          labels: {alertname: KneepointRunStuck}
          expr: max by (run) (timestamp(ALERTS{alertname="KneepointRunStuck", alertstate="firing"}))
