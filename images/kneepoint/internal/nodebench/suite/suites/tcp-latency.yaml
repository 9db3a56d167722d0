suite: tcp-latency
# sockperf halves a round trip unless given --full-rtt. Each end sets TCP_NODELAY unless given --tcp-avoid-nodelay.
# It reserves 16 bytes for every message that --mps and --time allow, so both are bounded; no network reaches this rate.
defaults:
  image: toolbox
  scope: network
  seconds: 10
  servers:
    - &server
      name: sockperf
      image: toolbox
      command: [sockperf, server, --tcp, --port, "{{.Port}}"]
      port: 11111
      # The server takes one connection at a time, so a probe's would wait for the client's to end.
      probe: [sockperf, --version]
  command: [sockperf, ping-pong, --tcp, --ip, "{{.Host}}", --port, "{{.Port}}", --time, &time "{{min .Seconds 60}}",
            --mps, "600000", --msg-size, "64", --full-rtt]
  parser: sockperf
  unit: us
  better: less
tests:
  - {name: tcp-round-trip, metric: median round trip of one 64-byte message}
  # Nagle's algorithm holds a message only while an earlier one is unacknowledged, so these two send bursts.
  # They start one every 50 ms: sent back to back, the few that escape a stall would far outnumber those that meet one.
  - name: tcp-nagle-off
    command: [sockperf, ping-pong, --tcp, --ip, "{{.Host}}", --port, "{{.Port}}", --time, *time, --mps, "200",
              --msg-size, "64", --full-rtt, --burst, "10"]
    parser: sockperf-p75
    metric: p75 round trip in a burst of ten with TCP_NODELAY
  - name: tcp-nagle-on
    servers:
      - <<: *server
        command: [sockperf, server, --tcp, --port, "{{.Port}}", --tcp-avoid-nodelay]
    command: [sockperf, ping-pong, --tcp, --ip, "{{.Host}}", --port, "{{.Port}}", --time, *time, --mps, "200",
              --msg-size, "64", --full-rtt, --burst, "10", --tcp-avoid-nodelay]
    parser: sockperf-p75
    metric: p75 round trip in a burst of ten with Nagle's algorithm
    caveat: A gap of some 40 ms over tcp-nagle-off is the kernel's wait before it acknowledges, and not the network's speed.
  - name: path-mtu
    servers:
      - {name: echo, image: toolbox, port: 11112, command: ["{{.Kneepoint}}", node-test, echo, "{{.Port}}"]}
    command: ["{{.Kneepoint}}", node-test, path-mtu, "{{.Address}}"]
    parser: ""
    pattern: '^path MTU: (\d+) bytes'
    metric: MTU of the path to the client and back
    unit: bytes
    better: neither
