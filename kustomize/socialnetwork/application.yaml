# DeathStarBench's socialNetwork: our own implementation (app=builtin), or the published images (app=upstream).
# Text in {{ }} is a Go template over the run's deployment. docs/contributing.md describes the document.
name: socialNetwork
apps: [builtin, upstream]
summary: "{{.Stores}} stores: MongoDB {{.MongoDB}}, Redis {{.Redis}}, Memcached {{.Memcached}}"
description: >-
  Kneepoint's own socialNetwork, which is not comparable with published figures.
  Stores ({{.Stores}}): MongoDB {{.MongoDB}}, Redis {{.Redis}}, Memcached {{.Memcached}}
target: {service: nginx-thrift, port: 8080}
hooks: {service: keeper, port: 8080, file: graph}

deploy:
  kustomize: overlays/3-node
  components: [components/keeper]
  replicas:
    - {workloads: "nginx-thrift|.*-service|.*-mcrouter|.*mongos", count: "{{.Nodes}}"}
    - {workloads: ".*-mongodb", fixed: copies would each hold different data; use mongodb=sharded}
    - {workloads: mongodb-shard, count: "{{.Nodes}}"}
    - workloads: "mongodb-(config|shard|sharded-configsvr|sharded-shard.*)"
      fixed: there is one config server, and a shard for each node
    - {workloads: ".*redis-cluster", fixed: a cluster has 3 primaries and 3 replicas}
    - {workloads: ".*-redis-replicas", count: "{{.RedisReplicas}}", fixed: use redis-replicas}
    - workloads: ".*-redis(-master)?"
      fixed: copies would each hold different data; use redis=cluster, or redis=replicated with redis-replicas
  values:
    Deployment/.*:
      NGINX_WORKERS: '{{or .NginxWorkers "auto"}}'
      CLUSTER_DOMAIN: "{{.ClusterDomain}}"
    Chart/.*:
      clusterDomain: "{{.ClusterDomain}}"
    ConfigMap/tracing:
      OTEL_EXPORTER_OTLP_ENDPOINT: "{{.OTLPEndpoint}}"
      OTEL_TRACES_SAMPLER_ARG: "{{if .OTLPEndpoint}}{{decimal .TraceSampling}}{{end}}"
      OTEL_RESOURCE_ATTRIBUTES: "{{if and .OTLPEndpoint .RunID}}kneepoint.run={{.TraceTag}}{{end}}"
    Secret/jwt:
      JWT_SECRET: "{{random}}{{random}}"
  # SERVERS is mcrouter's, which passes a flush on to them.
  storeVariables: >-
    .*_(MONGODB_URI|REDIS_URL|REDIS_REPLICAS|MEMCACHED_ADDR)|REDIS_CLUSTERS|MONGODB_SHARDS|MONGODB_CONFIG_SERVER|SERVERS
  images:
    [bitnami-mongodb-sharded, bitnami-redis, bitnami-redis-cluster, kneepoint, mcrouter, media-frontend, memcached, mongo,
     nginx, openresty-thrift, redis, social-network-microservices, socialnetwork]

needs:
  # From version 5 on, MongoDB's own image dies of an illegal instruction on an older CPU.
  recentCPU: {program: MongoDB, image: mongo, versions: '(.*/)?mongo:([5-9]|\d\d).*'}

traces:
  service: nginx-thrift
  flushSeconds: 1.5
  # A trace names a store by its standalone server, whatever the topology.
  stores:
    - {workloads: "mongos|mongodb-shard|mongodb-sharded-(mongos|shard.*)", traced: ".*-mongodb"}
    - {workloads: redis-cluster, traced: ".*-redis"}
    - {workloads: "(.*)-mcrouter", traced: "${1}-memcached"}
    - {workloads: "(.*-(?:mongodb|redis|memcached))(-.*)?", traced: "${1}"}
sidecars: {gateway: nginx-thrift}
singleThreaded: {workloads: ".*redis.*", program: Redis}

parameters:
  - when: app
    is: [builtin, upstream]
    uses:
      [workload, pages, graph, users, posts-per-user, seed-concurrency, stores, mongodb, redis, redis-replicas, memcached,
       memcached-count, nginx-workers, charts, socialnetwork-image]
  - {when: app, is: [builtin, upstream, FOLDER], uses: [trace-sampling, otlp-endpoint, jaeger-url, traces-per-trial]}
  - {when: app, is: [upstream], uses: [upstream-source]}
  - {when: workload, is: [mixed, read-home-timeline, read-user-timeline], uses: [pages]}
  - {when: graph, is: [synthetic], uses: [users]}
  - {when: stores, is: [bitnami], uses: [charts]}
  - {when: redis, is: [replicated], uses: [redis-replicas]}
  - {when: memcached, is: [spread, mcrouter], uses: [memcached-count]}

# Each choice that the parameters match is laid over the above, in order. Its lists add to those, and its text replaces.
choices:
  - {when: {nodes: ["1"]}, deploy: {kustomize: overlays/1-node}}
  - {when: {nodes: ["2"]}, deploy: {kustomize: overlays/2-node}}

  - when: {mongodb: [sharded], stores: [official]}
    deploy:
      components: [components/mongodb-sharded]
      values:
        ConfigMap/stores:
          MONGODB_SHARDS: '{{each .Nodes "mongodb-shard-#/mongodb-shard-#.mongodb-shard:27017"}}'
  - when: {mongodb: [sharded], stores: [bitnami]}
    deploy:
      components: [components/bitnami-mongodb-sharded]
      charts: [workloads/bitnami-mongodb-sharded]
      values:
        Chart/mongodb-sharded: {shards: "{{.Nodes}}"}
        ConfigMap/stores:
          MONGODB_SHARDS: >-
            {{each .Nodes "mongodb-sharded-shard-#/mongodb-sharded-shard#-data-0.mongodb-sharded-headless:27017"}}
    needs:
      amd64: [{choice: stores=bitnami with mongodb=sharded, instead: stores=official, images: [bitnami-mongodb-sharded]}]

  - when: {redis: [cluster, one-cluster], stores: [official]}
    deploy: {components: [components/redis-clusters]}
  - when: {redis: [cluster, one-cluster], stores: [bitnami]}
    deploy: {components: [components/bitnami-redis-clusters], charts: [workloads/bitnami-redis-clusters]}
  # Upstream gives both timelines the same key, so it takes two clusters to keep them apart.
  - when: {redis: [cluster], app: [builtin]}
    deploy: {components: [components/one-redis-cluster]}
  - when: {redis: [one-cluster]}
    deploy: {components: [components/one-redis-cluster]}
  - when: {redis: [replicated], stores: [official]}
    deploy: {components: [components/redis-replicated]}
  - when: {redis: [replicated], stores: [bitnami]}
    deploy: {components: [components/bitnami-redis-replicated], charts: [workloads/bitnami-redis-replicated]}
  - when: {redis: [replicated]}
    deploy: {values: {ConfigMap/stores: {REDIS_REPLICA_COUNT: "{{.RedisReplicas}}"}}}

  - when: {memcached: [spread, mcrouter]}
    deploy: {replicas: [{workloads: ".*-memcached", count: "{{.MemcachedCount}}"}]}
  - when: {memcached: [spread]}
    deploy: {components: [components/memcached-spread]}
  - when: {memcached: [mcrouter]}
    deploy:
      components: [components/memcached-mcrouter]
      values:
        Deployment/post-storage-mcrouter:
          SERVERS: '[{{each (replicas "post-storage-memcached") `"post-storage-memcached-#.post-storage-memcached:11211"`}}]'
        Deployment/user-mcrouter:
          SERVERS: '[{{each (replicas "user-memcached") `"user-memcached-#.user-memcached:11211"`}}]'
    needs:
      amd64: [{choice: memcached=mcrouter, instead: memcached=spread, images: [mcrouter]}]

  - when: {stores: [bitnami]}
    needs:
      ipv4: ["stores=bitnami needs IPv4, for which its charts are set up: use stores=official"]
  - when: {stores: [bitnami], mongodb: [standalone], redis: [standalone]}
    refusal: "stores: bitnami has no standalone stores; add mongodb=sharded, redis=cluster or redis=replicated, or use official"

  - when: {app: [upstream]}
    description: >-
      DeathStarBench's socialNetwork. Stores ({{.Stores}}): MongoDB {{.MongoDB}}, Redis {{.Redis}}, Memcached {{.Memcached}}
    deploy:
      components: [components/upstream]
      # The images lack the front ends' Lua.
      archive:
        name: DeathStarBench at commit 6ecb09706140f8730b5385c08f1386c654c3c526
        url: https://github.com/delimitrou/DeathStarBench/archive/6ecb09706140f8730b5385c08f1386c654c3c526.tar.gz
        checksum: 77d16eb37ecfbcee7b2814ec061e54da93d1baa8a844cc47d88b3613c0a5895e
        suffix: .lua
        configMaps:
          upstream-gen-lua: socialNetwork/gen-lua/
          upstream-lua-scripts: socialNetwork/nginx-web-server/lua-scripts/
          upstream-lua-thrift: socialNetwork/docker/openresty-thrift/lua-thrift/
          upstream-media-lua: socialNetwork/media-frontend/lua-scripts/
    needs:
      amd64:
        - {choice: app=upstream, instead: app=builtin, images: [social-network-microservices, openresty-thrift, media-frontend]}
      ipv4: ["app=upstream needs IPv4, as its services listen on 0.0.0.0 alone: use app=builtin"]
    traces: {service: nginx-web-server, flushSeconds: 10.5}
  - when: {app: [upstream], redis: [cluster, one-cluster]}
    deploy: {components: [components/await-redis-clusters]}
  # Upstream's client can't find the servers behind a name, and speaks a protocol that mcrouter doesn't.
  - when: {app: [upstream], memcached: [spread]}
    deploy:
      values:
        ConfigMap/stores:
          POST_STORAGE_MEMCACHED_ADDR: >-
            {{each (replicas "post-storage-memcached") "post-storage-memcached-#.post-storage-memcached:11211"}}
          USER_MEMCACHED_ADDR: '{{each (replicas "user-memcached") "user-memcached-#.user-memcached:11211"}}'
  - when: {app: [upstream], memcached: [mcrouter]}
    deploy: {values: {ConfigMap/stores: {MEMCACHED_PROTOCOL: text}}}
