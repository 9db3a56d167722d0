# Live watts, for dashboards. A trial's saved figure comes from the raw samples instead (docs/read-results.md).
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kneepoint-power
spec:
  groups:
    - name: kneepoint-power
      interval: 5s
      rules:
        # rate() would take a counter's wrap for a restart from zero, so these average the intervals that have none.
        - record: kneepoint:zone_power_watts
          labels: {source: rapl, zone: package}
          expr: |
            sum by (node) (avg_over_time((
              irate({__name__=~"node_rapl_package.*_joules_total", job="power-exporter", path=~".*/intel-rapl:.*"}[30s])
              and
              idelta({__name__=~"node_rapl_package.*_joules_total", job="power-exporter", path=~".*/intel-rapl:.*"}[30s]) >= 0
            )[15s:3s]) > 0)
        - record: kneepoint:zone_power_watts
          labels: {source: rapl, zone: dram}
          expr: |
            sum by (node) (avg_over_time((
              irate(node_rapl_dram_joules_total{job="power-exporter", path=~".*/intel-rapl:.*"}[30s])
              and idelta(node_rapl_dram_joules_total{job="power-exporter", path=~".*/intel-rapl:.*"}[30s]) >= 0
            )[15s:3s]) > 0)
        - record: kneepoint:zone_power_watts
          labels: {source: rapl, zone: psys}
          expr: |
            sum by (node) (avg_over_time((
              irate(node_rapl_psys_joules_total{job="power-exporter", path=~".*/intel-rapl:.*"}[30s])
              and idelta(node_rapl_psys_joules_total{job="power-exporter", path=~".*/intel-rapl:.*"}[30s]) >= 0
            )[15s:3s]) > 0)
        - record: kneepoint:zone_power_watts
          labels: {source: kepler}
          expr: |
            sum by (node, zone) (label_replace(label_replace(
              max by (node_name, zone, path) (
                rate(kepler_node_cpu_joules_total{zone=~"(package|dram|psys).*", path!~".*intel-rapl-mmio.*"}[2m]) > 0
              ),
              "node", "$1", "node_name", "(.+)"), "zone", "$1", "zone", "([a-z]+).*"))

        # The sensors of a node, each of which is a whole figure.
        - record: kneepoint:sensor_power_watts
          labels: {source: ipmi, scope: machine}
          expr: |
            max by (node) (
              label_replace(ipmi_dcmi_power_consumption_watts{instance!~".*:.*"} > 0, "node", "$1", "instance", "(.+)")
            )
        - record: kneepoint:sensor_power_watts
          labels: {source: redfish, scope: machine}
          expr: |
            max by (node) (
              label_replace(idrac_power_control_consumed_watts{instance!~".*:.*"} > 0, "node", "$1", "instance", "(.+)")
            )
        - record: kneepoint:sensor_power_watts
          labels: {source: ampere-hwmon, scope: cpu-package}
          expr: |
            sum by (node) (
              node_hwmon_power_watt{job="power-exporter"}
              and on (node, chip, sensor) node_hwmon_sensor_label{label=~"(?i)(cpu|io).power"}
              and on (node, chip) node_hwmon_chip_names{chip_name="apm_xgene"}
            ) > 0
        - record: kneepoint:sensor_power_watts
          expr: |
            label_replace(kneepoint:zone_power_watts{zone="package"} + ignoring (zone) kneepoint:zone_power_watts{zone="dram"},
              "scope", "cpu-package+dram", "", "")
            or on (node, source)
            label_replace(sum without (zone) (kneepoint:zone_power_watts{zone="package"}), "scope", "cpu-package", "", "")
            or on (node, source)
            label_replace(sum without (zone) (kneepoint:zone_power_watts{zone="psys"}), "scope", "platform", "", "")

        # One series a node, so that a sum counts no watt twice.
        - record: kneepoint:node_power_watts
          expr: |
            kneepoint:sensor_power_watts{source="ipmi"}
            or on (node) kneepoint:sensor_power_watts{source="redfish"}
            or on (node) kneepoint:sensor_power_watts{source="rapl"}
            or on (node) kneepoint:sensor_power_watts{source="ampere-hwmon"}
            or on (node) kneepoint:sensor_power_watts{source="kepler"}
