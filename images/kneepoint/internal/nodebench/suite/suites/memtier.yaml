suite: memtier
defaults:
  image: memtier
  # The last progress line. The Totals row divides by a length that can be a second out, as it averages its
  # connections' clocks in whole seconds.
  pattern: '\] +0 threads [^(]*\(avg: +(\d+)\) ops/sec'
  reject: 'handle error response|Connection error|connection dropped'
  unit: ops/s
  better: more
tests:
  - name: memtier-memcached
    servers:
      - name: memcached
        image: toolbox
        # A value of 1 MiB and its key don't fit the default item size.
        command: [memcached, "--listen={{.Host}}", "--port={{.Port}}", "--threads={{.Threads}}", --max-item-size=2m,
                  --memory-limit=1024, --conn-limit=16384]
        port: 7000
    command: [memtier_benchmark, "--server={{.Host}}", "--port={{.Port}}", --protocol=memcache_binary, "--threads={{.Threads}}",
              --clients=25, --ratio=1:1, --data-size-range=10240-1048576, --key-pattern=S:S, "--test-time={{.Seconds}}",
              --hide-histogram]
    metric: Memcached operations
  - name: memtier-redis
    process_per_thread: true
    servers:
      - name: redis
        image: toolbox
        # Without a limit, each process would grow by gigabytes.
        command: [redis-server, --bind, "{{.Host}}", --port, "{{.Port}}", --save, "", --maxmemory, 1gb,
                  --maxmemory-policy, allkeys-random]
        port: 7000
    command: [memtier_benchmark, "--server={{.Host}}", "--port={{.Port}}", --protocol=redis, --threads=1,
              --clients=25, --ratio=1:1, --data-size-range=10240-1048576, --key-pattern=S:S, "--test-time={{.Seconds}}",
              --hide-histogram]
    metric: Redis operations
