# Ampere's DeathStarBench on OCI brief (2022). It gives the first rate, but no step, last rate or data:
# those, and the early stop, are ours. The study rebuilt the application for arm64: give such images with images.
# Unlike this deployment, upstream's chart has 1,024 connections for each nginx worker and Memcached server, and limits
# of 100m CPU and 128Mi. An overlay can add Redis's --io-threads.
app: upstream
workload: compose-post
nodes: 1
pages: upstream
generator: wrk2
threads: 100
connections: 1000
search: sweep
rates: 1000..20000/500
start-rate: 1000
stop-after-failures: 3
repeats: 5
# With wrk2's unmeasured first 10 s, this makes the study's 5 minutes.
duration: 290s
warmup: 0s
aggregate: worst
sla: 2s
rule: highest-pass
abort: false
mongodb: standalone
redis: standalone
memcached: standalone
# The stores of upstream's chart at the time. Keep these in your list if you give images too.
# MongoDB 4.4 is the oldest release that the keeper's driver accepts.
images: mongo=mongo:4.4.6,redis=redis:6.2.4,memcached=memcached:1.6.7
