# Ampere's Web Services Efficiency reference architecture (2023). It ran on 1, 2 and 3 nodes, as the scale-out
# template does; with benchmark, give -p nodes=N. The study used an arm64 port of the application: give it with images.
# Unlike this deployment, upstream's chart has 1,024 connections for each nginx worker and Memcached server, and limits
# of 100m CPU and 128Mi. An overlay can add Redis's --io-threads.
app: upstream
workload: mixed
pages: upstream
generator: wrk2
threads: 10
connections: 1000
search: sweep
rates: 5000..18000/500
start-rate: 5000
repeats: 5
# With wrk2's unmeasured first 10 s, this makes the study's 5 minutes.
duration: 290s
warmup: 0s
aggregate: geomean
sla: 2s
rule: highest-pass
abort: false
graph: https://raw.githubusercontent.com/delimitrou/DeathStarBench/6ecb09706140f8730b5385c08f1386c654c3c526/socialNetwork/datasets/social-graph/socfb-Reed98/socfb-Reed98.edges
posts-per-user: 0
mongodb: sharded
redis: one-cluster
memcached: standalone
# The control plane was one of the measured nodes.
tolerations: node-role.kubernetes.io/control-plane
# The study turned monitoring off while measuring. It used Bitnami's charts, but stores=bitnami has version 8 of both stores.
# The stores of upstream's chart at the time. Keep these in your list if you give images too.
# MongoDB 4.4 is the oldest release that the keeper's driver accepts.
images: mongo=mongo:4.4.6,redis=redis:6.2.4,memcached=memcached:1.6.7
