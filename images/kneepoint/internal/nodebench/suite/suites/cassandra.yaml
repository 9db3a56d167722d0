suite: cassandra
defaults:
  image: cassandra
  scope: cluster
  servers:
    - name: cassandra
      image: cassandra
      command: [docker-entrypoint.sh, cassandra, -f]
      env: {CASSANDRA_SEEDS: "{{index .Peers 0}}"}
      port: 9042
  prepare: [&stress /opt/cassandra/tools/bin/cassandra-stress, write, n=1000000, -pop, seq=1..1000000,
            -schema, "replication(factor={{min .Nodes 3}})", -rate, threads=100, -node, "{{.Host}}"]
  command: [*stress, "{{.Argument}}", "duration={{.Seconds}}s", -pop, seq=1..1000000,
            -rate, "threads={{mul .Nodes 100}}", -node, "{{.Host}}"]
  pattern: '^Op rate +: +([\d,.]+) op/s'
  reject: 'Total errors +: +[1-9]'
  unit: ops/s
  better: more
tests:
  - {name: cassandra-write, argument: write, metric: Cassandra writes}
  - {name: cassandra-read, argument: read, metric: Cassandra reads}
  - name: cassandra-latency
    command: [*stress, read, "duration={{.Seconds}}s", -pop, seq=1..1000000, -rate, threads=20, fixed=1000/s, -node, "{{.Host}}"]
    pattern: '^Latency 99th percentile +: +([\d,.]+) ms'
    metric: Cassandra p99 read latency at 1,000/s
    unit: ms
    better: less
