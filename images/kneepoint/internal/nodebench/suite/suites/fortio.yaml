suite: fortio
defaults: {image: fortio, scope: network, seconds: 60, parser: fortio, unit: ms, better: less}
# -r narrows the histogram's buckets, which start at a whole millisecond by default. Without
# -resolve-ip-type, fortio looks for IPv4 addresses alone.
tests:
  - name: fortio-http
    servers:
      - {name: fortio, image: fortio, port: 8080, command: [fortio, server, -ui-path=, "-http-port={{.Port}}"]}
    command: [fortio, load, -keepalive=false, -c=20, -qps=2000, -payload-size=50, "-t={{.Seconds}}s", -r=0.00001, -json=-,
              -resolve-ip-type=ip, "http://{{.Address}}/"]
    metric: HTTP/1.1 p99.9 latency
  # Only -ping sends the payload.
  - name: fortio-grpc
    servers:
      - {name: fortio, image: fortio, port: 8079, command: [fortio, server, -ui-path=, "-grpc-port={{.Port}}"]}
    command: [fortio, load, -grpc, -ping, -s=10, -c=20, -qps=2000, -payload-size=50, "-t={{.Seconds}}s", -r=0.00001, -json=-,
              -resolve-ip-type=ip, "{{.Address}}"]
    metric: gRPC p99.9 latency
