# The sensors of power, in order of preference. The live rule in alerts/power.yaml follows the same order.
# sensors.go describes the keys. In a query, $hosts matches the measured nodes.
- source: ipmi
  scope: machine
  zones:
    - series: ipmi_dcmi_power_consumption_watts
      selector: ipmi_dcmi_power_consumption_watts{instance=~$hosts}
      node: instance

- source: redfish
  scope: machine
  zones:
    - series: idrac_power_control_consumed_watts
      selector: idrac_power_control_consumed_watts{instance=~$hosts}
      node: instance
      parts: [id]
      nested: true

# These selectors match both ways in which node_exporter names a zone, and leave out the copy under intel-rapl-mmio.
- source: rapl
  scope: cpu-package+dram
  zones:
    - &rapl-package
      series: node_rapl_package_joules_total
      selector: >-
        {__name__=~"node_rapl_(package(_[0-9]+_die_[0-9]+)?_)?joules_total", rapl_zone=~"package.*|",
        path=~".*/intel-rapl:[0-9:]+", instance=~$hosts}
      <<: &rapl {node: instance, parts: [path, zone], joules: true}
    - series: node_rapl_dram_joules_total
      selector: >-
        {__name__=~"node_rapl_(dram(_[0-9]+_die_[0-9]+)?_)?joules_total", rapl_zone=~"dram.*|",
        path=~".*/intel-rapl:[0-9:]+", instance=~$hosts}
      <<: *rapl

- source: rapl
  scope: cpu-package
  zones: [*rapl-package]

- source: rapl
  scope: platform
  zones:
    - series: node_rapl_psys_joules_total
      selector: >-
        {__name__=~"node_rapl_(psys(_[0-9]+_die_[0-9]+)?_)?joules_total", rapl_zone=~"psys.*|",
        path=~".*/intel-rapl:[0-9:]+", instance=~$hosts}
      <<: *rapl

- source: ampere-hwmon
  scope: cpu-package
  zones:
    - series: node_hwmon_power_watt of the chip apm_xgene
      selector: node_hwmon_power_watt{instance=~$hosts}
      only: >-
        node_hwmon_sensor_label{instance=~$hosts, label=~"(?i)(cpu|io).power"}
        and on (instance, chip) node_hwmon_chip_names{chip_name="apm_xgene"}
      node: instance
      parts: [chip, sensor]

- source: kepler
  scope: cpu-package+dram
  zones:
    - &kepler-package
      selector: kepler_node_cpu_joules_total{zone=~"package.*", path!~".*intel-rapl-mmio.*", node_name=~$hosts}
      <<: &kepler {series: kepler_node_cpu_joules_total, node: node_name, parts: [path, zone], joules: true}
    - selector: kepler_node_cpu_joules_total{zone=~"dram.*", path!~".*intel-rapl-mmio.*", node_name=~$hosts}
      <<: *kepler

- source: kepler
  scope: cpu-package
  zones: [*kepler-package]

- source: kepler
  scope: platform
  zones:
    - selector: kepler_node_cpu_joules_total{zone=~"psys.*", path!~".*intel-rapl-mmio.*", node_name=~$hosts}
      <<: *kepler
