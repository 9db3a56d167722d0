suite: iperf3
defaults:
  image: toolbox
  scope: network
  servers:
    - name: iperf3
      image: toolbox
      command: [iperf3, --server, --port, "{{.Port}}", --interval, "0"]
      port: 5201
      # The server would take a probe's connection for a client, or for one of a client's streams.
      probe: [iperf3, --version]
  parser: iperf3
  metric: bandwidth from the node
  unit: Mbit/s
  better: more
tests:
  - name: iperf3-single
    command: [iperf3, --client, "{{.Host}}", --port, "{{.Port}}", --reverse, --time, "{{.Seconds}}", --interval, "0", --json]
  - name: iperf3-parallel
    command: [iperf3, --client, "{{.Host}}", --port, "{{.Port}}", --reverse, --time, "{{.Seconds}}", --interval, "0", --json,
              --parallel, "{{min .Threads 128}}"]
