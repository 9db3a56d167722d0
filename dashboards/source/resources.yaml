uid: kneepoint-resources
title: Resources
description: What one run's nodes and services used.
extends: shared/one-run.yaml

variables:
  - {name: node, title: Node, label: node, expr: pushed:run_node_info, styles: [all-at-first]}

rows:
  - title: Nodes
    panels:
      - kind: against-rate
        title: Node CPU against rate
        description: The share of CPU time that wasn't idle, on the ten busiest nodes. <ten-rates>
        unit: percentunit
        width: 12
        styles: [from-zero, up-to-one]
        queries:
          - expr: max by (rate, node) (pushed:rate_node_cpu_ratio{node=~"$node"})
            legend: "{{node}}"

      - kind: against-rate
        title: Generator CPU against rate
        description: "Cores used by all load pods: the highest among each rate's trials."
        unit: none
        width: 12
        styles: [from-zero]
        queries:
          - {expr: max by (rate) (pushed:trial_generator_cores), legend: cores}

      - kind: table
        title: Nodes in one trial
        description: Whole nodes, whatever ran on them. <one-trial>
        width: 24
        height: 6
        queries:
          - expr: max by (node, trial, rate) (pushed:node_info{node=~"$node"})
        columns:
          - {title: Node, label: node}
          - {title: Trial, label: trial}
          - {title: Offered (per second), label: rate}
          - {title: CPU, unit: percentunit, expr: 'max by (node) (pushed:node_cpu_ratio{node=~"$node"})'}
          - {title: Cores, unit: none, expr: 'max by (node) (pushed:node_cpu_cores{node=~"$node"})'}
          - {title: Peak memory, unit: bytes, expr: 'max by (node) (pushed:node_memory_bytes{node=~"$node"})'}
          - {title: Received, unit: Bps, expr: 'max by (node) (pushed:node_receive_bytes_per_second{node=~"$node"})'}
          - {title: Sent, unit: Bps, expr: 'max by (node) (pushed:node_transmit_bytes_per_second{node=~"$node"})'}
          - {title: Drops, unit: pps, expr: 'max by (node) (pushed:node_drops_per_second{node=~"$node"})'}
          - {title: Disk reads, unit: Bps, expr: 'max by (node) (pushed:node_disk_read_bytes_per_second{node=~"$node"})'}
          - {title: Disk writes, unit: Bps, expr: 'max by (node) (pushed:node_disk_write_bytes_per_second{node=~"$node"})'}

  - title: Services
    panels:
      - kind: against-rate
        title: Service CPU against rate
        description: Cores used by each of the ten busiest services. <ten-rates>
        unit: none
        width: 12
        styles: [from-zero]
        queries:
          - expr: max by (rate, service) (pushed:rate_service_cpu_cores)
            legend: "{{service}}"

      - kind: against-rate
        title: Throttling against rate
        description: >-
          The worst pod's share of periods in which it reached its CPU limit. Only services with a limit have one. <ten-rates>
        unit: percentunit
        width: 12
        styles: [from-zero, up-to-one]
        queries:
          - expr: max by (rate, service) (pushed:rate_service_throttled_ratio)
            legend: "{{service}}"

      - kind: table
        title: Services in one trial
        description: Sums over the pods of the 40 busiest services. CPU cost is for each request or iteration served. <one-trial>
        width: 24
        height: 12
        descending: Cores
        queries:
          - expr: max by (service, trial, rate) (pushed:service_info)
        columns:
          - {title: Service, label: service}
          - {title: Trial, label: trial}
          - {title: Offered (per second), label: rate}
          - {title: Cores, unit: none, expr: max by (service) (pushed:service_cpu_cores)}
          - {title: Pod's limit (cores), unit: none, expr: max by (service) (pushed:service_pod_limit_cores)}
          - {title: Throttled, unit: percentunit, expr: max by (service) (pushed:service_throttled_ratio)}
          - {title: CPU cost, unit: s, expr: max by (service) (pushed:service_cpu_seconds_per_request)}
          - {title: Peak memory, unit: bytes, expr: max by (service) (pushed:service_memory_bytes)}
          - {title: Received, unit: Bps, expr: max by (service) (pushed:service_receive_bytes_per_second)}
          - {title: Sent, unit: Bps, expr: max by (service) (pushed:service_transmit_bytes_per_second)}
          - {title: Drops, unit: pps, expr: max by (service) (pushed:service_drops_per_second)}

      - kind: table
        title: Where latency was added
        description: Each service's own time on the mean critical path of sampled traces, under light and heavy load.
        width: 24
        descending: Added
        queries:
          - expr: max by (request, service) (pushed:path_heavy_seconds)
        columns:
          - {title: Request, label: request}
          - {title: Service, label: service}
          - {title: Light, unit: s, expr: "max by (request, service) (pushed:path_light_seconds)"}
          - {title: Heavy, unit: s, expr: "max by (request, service) (pushed:path_heavy_seconds)"}
          - {title: Added, unit: s, expr: "max by (request, service) (pushed:path_heavy_seconds - pushed:path_light_seconds)"}

  - title: Over time, within Prometheus's retention
    panels:
      - kind: over-time
        title: Node CPU
        description: Cores in use on each measured node, by any process. <live-rate>
        unit: none
        width: 12
        queries:
          - expr: max by (node) (rate(kneepoint_container_cpu_usage_seconds_total{id="/", node=~"$node"}[$__rate_interval]))
            legend: "{{node}}"

      - kind: over-time
        title: Node memory
        description: The working set of each measured node.
        unit: bytes
        width: 12
        queries:
          - expr: max by (node) (kneepoint_container_memory_working_set_bytes{id="/", node=~"$node"})
            legend: "{{node}}"

      # These three draw a line for each Deployment or StatefulSet. Each reset renames the pods, so those would make hundreds.
      - kind: over-time
        title: Service CPU
        description: Cores used by each service's pods. <live-rate>
        unit: none
        width: 12
        queries:
          - expr: >-
              sum by (service) (label_replace(rate(kneepoint_container_cpu_usage_seconds_total{<containers>}[$__rate_interval]),
              "service", "$1", "pod", "<pod-name>"))
            legend: "{{service}}"

      - kind: over-time
        title: Service throttling
        description: The worst container's share of periods in which it reached its CPU limit. <live-rate>
        unit: percentunit
        width: 12
        queries:
          - expr: >-
              max by (service)
              (label_replace(rate(kneepoint_container_cpu_cfs_throttled_periods_total{<containers>}[$__rate_interval])
              / (rate(kneepoint_container_cpu_cfs_periods_total{<containers>}[$__rate_interval]) > 0),
              "service", "$1", "pod", "<pod-name>"))
            legend: "{{service}}"

      - kind: over-time
        title: Service memory
        description: The working set of each service's pods.
        unit: bytes
        width: 12
        queries:
          - expr: >-
              sum by (service) (label_replace(kneepoint_container_memory_working_set_bytes{<containers>},
              "service", "$1", "pod", "<pod-name>"))
            legend: "{{service}}"

      - kind: over-time
        title: Pod network
        description: Bytes received and sent by the run's pods on each node, between each other too. <live-rate>
        unit: Bps
        width: 12
        # Every cgroup of a pod may repeat an interface, so max counts each once.
        queries:
          - expr: >-
              sum by (node) (max by (node, pod, interface)
              (rate(kneepoint_container_network_receive_bytes_total{<interfaces>}[$__rate_interval])))
            legend: "{{node}} received"
          - expr: >-
              sum by (node) (max by (node, pod, interface)
              (rate(kneepoint_container_network_transmit_bytes_total{<interfaces>}[$__rate_interval])))
            legend: "{{node}} sent"
