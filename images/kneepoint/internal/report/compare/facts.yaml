# What `compare` sets side by side.

# nodes are facts of a measured node. A value is a Go template over record.Node and record.Hardware, and an empty one or 0 is
# unknown. An effect marks a difference that is known to mislead. Their sizes are from Ampere and Uber's study of Redis and
# Cassandra on OCI (2024).
nodes:
  - {what: architecture, value: "{{.Architecture}}"}
  - {what: machine, value: "{{or .InstanceType .Machine}}"}
  - {what: CPU model, value: "{{.CPUModel}}"}
  - {what: CPUs, value: "{{.CPUs}}"}
  - {what: cores, value: "{{.Cores}}"}
  - {what: sockets, value: "{{.Sockets}}"}
  - what: threads per core
    value: "{{.ThreadsPerCore}}"
    effect: With SMT a CPU is half a core. Idle or busy siblings moved Redis's throughput by 35% in one study.
  - what: L3 domains
    value: "{{.L3Domains}}"
    effect: Cores on one L3 domain or across two moved Redis's throughput by 30% in one study.
  - what: NUMA nodes
    value: "{{.NUMANodes}}"
    effect: Memory on another NUMA node is slower to reach.
  - what: hypervisor
    value: "{{.Hypervisor}}"
    effect: Bare metal against a virtual machine moved Redis's throughput by 15% in one study.
  - what: idle driver
    value: "{{.IdleDriver}}"
    effect: It sets the time to wake. Guest polling (haltpoll) moved Redis's throughput by 30% in one study.
  - what: boost
    value: "{{.Boost}}"
    effect: Boost flatters a lightly loaded CPU, and so latency at low rates.
  - what: governor
    value: "{{.Governor}}"
    effect: It sets the clock speed under partial load, and so both latency and watts.
  - what: MTU
    value: "{{.MTU}}"
    effect: 1500 against 9000 showed in Cassandra's latency even at low load in one study.
  - {what: memory (GiB), value: "{{.MemoryGiB}}"}
  - {what: operating system, value: "{{.OS}}"}
  - {what: kernel, value: "{{.Kernel}}"}
  - {what: container runtime, value: "{{.Runtime}}"}
  - {what: Kubernetes, value: "{{.Kubelet}}"}

# settings are the workflow's parameters that can move a knee, apart from those that make the method.
settings:
  - search
  - aggregate
  - rule
  - reset
  - warmup
  - load-from
  - load-pods
  - threads
  - connections
  - arrivals
  - graph
  - users
  - posts-per-user
  - stores
  - mongodb
  - redis
  - redis-replicas
  - memcached
  - memcached-count
  - replicas
  - nginx-workers
  - resources
  - overlay
  - trace-sampling
  - calibration-capacity
  - socialnetwork-image
  - wrk2-image
  - k6-image
  - images
  - share-nodes
