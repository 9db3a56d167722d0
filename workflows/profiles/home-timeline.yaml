# The replication guide of Microservices Benchmarking with DeathStarBench. It also set the kubelets'
# cpuManagerPolicy to static, which is yours to do, and built the application at upstream's commit 25f60f07.
# Unlike this deployment, upstream's chart has 1,024 connections for each nginx worker and Memcached server, and limits
# of 100m CPU and 128Mi. An overlay can add Redis's --io-threads.
app: upstream
workload: read-home-timeline
nodes: 3
pages: upstream
generator: wrk2
threads: 100
connections: 10%
search: sweep
rates: 71000..100000/1000
start-rate: 71000
repeats: 1
# With wrk2's unmeasured first 10 s, this makes the study's minute.
duration: 50s
warmup: 0s
sla: 100ms
rule: first-break
abort: false
graph: https://raw.githubusercontent.com/delimitrou/DeathStarBench/6ecb09706140f8730b5385c08f1386c654c3c526/socialNetwork/datasets/social-graph/socfb-Reed98/socfb-Reed98.edges
posts-per-user: 110
replicas: home-timeline-service=18,post-storage-service=18,nginx-thrift=3,post-storage-memcached=3
nginx-workers: 110
redis: replicated
redis-replicas: 6
# The guide took the home timeline's Redis from Bitnami's chart, at no stated version. Here one image serves every Redis.
# The stores of upstream's chart at the time. Keep these in your list if you give images too.
# MongoDB 4.4 is the oldest release that the keeper's driver accepts.
images: mongo=mongo:4.4.6,redis=redis:6.2.4,memcached=memcached:1.6.7
