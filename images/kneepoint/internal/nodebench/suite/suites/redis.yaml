suite: redis
defaults:
  image: toolbox
  # redis-benchmark runs for a count, not a time. With --threads it would round its clock to a quarter of a second.
  command: [redis-benchmark, -h, "{{.Host}}", -p, "{{.Port}}", -t, "set,get", -r, "100000", -n, "{{mul .Seconds 20000}}", --csv]
  parser: redis-benchmark
  reject: 'Error from server'
  unit: requests/s
  better: more
tests:
  - name: redis-benchmark
    scope: network
    servers:
      - &redis
        name: redis
        image: toolbox
        command: [redis-server, --port, "{{.Port}}", --save, "", --protected-mode, "no"]
        port: 6379
    metric: Redis requests
    caveat: the client has one thread, and can be the limit before Redis is.
  - name: redis-benchmark-twemproxy
    scope: cluster
    servers: &proxied
      - *redis
      - name: twemproxy
        image: toolbox
        beside_client: true
        command: [nutcracker, "--conf-file={{.Dir}}/twemproxy.yml", --stats-addr=127.0.0.1,
                  --output=, --pid-file=/tmp/twemproxy.pid]
        port: 6380
        files:
          twemproxy.yml: |
            redis:
              listen: {{.Address}}
              redis: true
              hash: murmur
              distribution: ketama
              servers:
            {{- range $i, $host := .Backends}}
                - {{$host}}:6379:1 redis-{{$i}}
            {{- end}}
    metric: Redis requests through twemproxy
    caveat: &one-proxy one twemproxy thread can be the limit before the nodes are, and then more nodes only add cost.
  - name: memtier-twemproxy
    scope: cluster
    image: memtier
    servers: *proxied
    command: [memtier_benchmark, "--server={{.Host}}", "--port={{.Port}}", --protocol=redis, "--threads={{min .Threads 8}}",
              --clients=25, --ratio=1:1, --key-maximum=1000000, "--test-time={{.Seconds}}", --hide-histogram]
    parser: ""
    # As in the memtier suite.
    pattern: '\] +0 threads [^(]*\(avg: +(\d+)\) ops/sec'
    reject: 'handle error response|Connection error|connection dropped'
    metric: Redis operations through twemproxy
    caveat: *one-proxy
    unit: ops/s
