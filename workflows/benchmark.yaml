apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: benchmark
  annotations:
    workflows.argoproj.io/description: Finds the request rate that meets a latency SLA half the time, and a safe rate.
spec:
  entrypoint: benchmark
  onExit: finish
  serviceAccountName: kneepoint-step
  imagePullSecrets:
    - name: "{{workflow.parameters.pull-secret}}"
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  # Argo leaves its own two containers without the settings that Pod Security's level `restricted` needs.
  # Naming main first starts it first. It and wait each look for the step's end once a second, and in Argo's own order
  # wait looks just too early, which adds a second to every step.
  podSpecPatch: |
    initContainers: [{name: init, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
    containers: [{name: main}, {name: wait, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
  # An autoscaler must not move a pod in the middle of a trial.
  podMetadata:
    annotations:
      karpenter.sh/do-not-disrupt: "true"
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
  # The finished pods hold only logs. Argo deletes them only if its controller doesn't restart during the delay.
  podGC: {strategy: OnWorkflowSuccess, deleteDelayDuration: 72h}

  # The check step reads these from the Workflow object, so no value passes through a shell or Argo's substitution.
  arguments:
    parameters:
      # What most runs need. Argo's form shows the parameters in this order.
      - name: app
        value: builtin
        description: >-
          builtin is Kneepoint's own socialNetwork; upstream is DeathStarBench's published images (amd64 only);
          calibration is a server of known capacity. Your own service is configmap:NAME or a git URL.
      - name: workload
        value: mixed
        enum: [mixed, compose-post, read-home-timeline, read-user-timeline]
        description: The request mix. mixed is 60% home timeline, 30% user timeline and 10% compose.
      - name: sla
        value: 2s
        description: Latency limit, such as 2s or 100ms.
      - name: nodes
        value: "1"
        description: Number of measured nodes. The cluster needs one more for the load, unless that comes from outside.
      - name: node-selector
        value: ""
        description: Label selector for the nodes that may be measured, such as kubernetes.io/arch=arm64.
      - name: generator
        value: wrk2
        enum: [wrk2, k6]
        description: Load generator. Their latencies are not comparable. The published wrk2 image is amd64 only.
      - name: search
        value: adaptive
        enum: [adaptive, bracket, sweep]
        description: >-
          adaptive gives a knee with a 95% interval; bracket is a quick bisection with none; sweep runs the listed rates.
      - name: start-rate
        value: "1000"
        description: First rate of an adaptive or bracket search, in requests a second. A rough guess will do.
      - name: duration
        value: 5m
        description: Length of a trial, in whole seconds. Longer trials expose smaller overloads.
      - name: precision
        value: ""
        description: >-
          End an adaptive search once its interval is within this share either side of the knee, such as 10%. In a study it
          is of each ratio. Empty runs deciding-trials.
      - name: time-limit
        value: ""
        description: >-
          How long the run or the study may keep its nodes, such as 45m. The search ends in time, with a wider interval.
      - name: lanes
        value: "1"
        description: Like groups of nodes on which the search runs trials at once. Each has as many as nodes says.

      # What is measured
      - name: sla-percentile
        value: "99"
        description: Share of the requests due, in percent, that must be answered inside the limit.
      - name: error-budget
        value: ""
        description: >-
          Share of requests that may fail or go unanswered, such as 0.1%. It can only tighten the SLA, as errors count
          against the percentile too.
      - name: weights
        value: ""
        description: >-
          Other weights for each request type of workload=mixed or of your own list, such as
          read-home-timeline=80,read-user-timeline=15,compose-post=5.
      - name: request-slas
        value: ""
        description: Latency limits of single request types, in place of sla, such as compose-post=500ms.
      - name: pages
        value: existing
        enum: [existing, upstream]
        description: >-
          Timeline pages that reads ask for. existing draws pages that hold posts; upstream is DeathStarBench's draw, in
          which many are empty. Reads with posts-per-user=0 need upstream.

      # The search
      - name: max-rate
        value: ""
        description: Highest rate ever offered. Empty means 1,000,000. A Service that already runs needs one.
      - name: probe-duration
        value: 20s
        description: Length of the short trials with which an adaptive search locates the knee.
      - name: deciding-trials
        value: "16"
        description: Full-length trials of an adaptive search. More give a narrower interval.
      - name: bracket-trials
        value: "6"
        description: Most trials of a bracket search.
      - name: rates
        value: ""
        description: Rates of a sweep, as a list (1k,2k,4k) or a range with a step (5000..18000/500).
      - name: repeats
        value: "1"
        description: Trials at each rate of a sweep.
      - name: aggregate
        value: geomean
        enum: [geomean, worst]
        description: How a sweep combines the latencies of one rate's repeats.
      - name: rule
        value: first-break
        enum: [first-break, highest-pass]
        description: A sweep's knee is the last passing rate before the first failure, or the highest that passed.
      - name: stop-after-failures
        value: "0"
        description: A sweep ends after this many failing rates in a row. 0 runs every rate.
      - name: invalid-repeats
        value: "2"
        description: How often a trial that says nothing about the application is repeated.
      - name: abort
        value: "true"
        enum: ["true", "false"]
        description: End a trial as soon as it cannot pass. A sweep needs whole trials, and never aborts one.
      - name: reset
        value: "true"
        enum: ["true", "false"]
        description: >-
          Give new pods and the prepared data to each full-length trial, and to a probe after a trial that didn't pass.
          With false, trials affect later ones, and only a restart or a disruption brings new pods.
      - name: warmup
        value: 30s
        description: >-
          Unmeasured load before each full-length trial, and before a probe on new pods. wrk2's first 10 s count towards
          it. May be 0s.

      # The load
      - name: load-from
        value: cluster
        enum: [cluster, outside]
        description: >-
          outside opens the front end on a port of every node, for a machine that runs `kneepoint client`. Every node can
          then be measured.
      - name: load-pods
        value: "1"
        description: Pods, or clients outside the cluster, that share the load.
      - name: client-timeout
        value: 10m
        description: How long a trial waits for its clients outside the cluster. The run then ends, and can be resumed.
      - name: threads
        value: ""
        description: >-
          wrk2's threads or k6's VUs in each load pod. Empty gives wrk2 16 to 64, and k6 one for each 1,000 requests a
          second.
      - name: connections
        value: ""
        description: >-
          wrk2's connections over all load pods, as a number (1000) or a share of the rate (10%). Empty means the rate
          times the SLA's limit, up to 1 s of requests.
      - name: arrivals
        value: fixed
        enum: [fixed, exp]
        description: Spacing of requests. exp (Poisson) needs DeathStarBench's wrk2.
      - name: seed
        value: "1"
        description: Random seed of the graph, the prepared posts and the requests.

      # The data
      - name: graph
        value: synthetic
        description: >-
          Social graph: synthetic (shaped like socfb-Reed98), or your edge list as configmap:NAME or an http(s) URL.
      - name: users
        value: "962"
        description: Users of the synthetic graph.
      - name: posts-per-user
        value: "10"
        description: Posts that each user writes before the first trial.
      - name: seed-concurrency
        value: "32"
        description: Most requests in flight while writing the data.

      # The deployment
      - name: stores
        value: official
        enum: [official, bitnami]
        description: Source of the stores, the official images or Bitnami's charts.
      - name: mongodb
        value: standalone
        enum: [standalone, sharded]
        description: MongoDB topology. sharded has a shard and a router for each node.
      - name: redis
        value: standalone
        enum: [standalone, cluster, one-cluster, replicated]
        description: >-
          Redis topology. one-cluster is upstream's, in which home and user timelines merge; replicated puts the home
          timeline on a primary with read replicas.
      - name: redis-replicas
        value: "2"
        description: Read replicas of redis=replicated.
      - name: memcached
        value: standalone
        enum: [standalone, spread, mcrouter]
        description: Memcached topology.
      - name: memcached-count
        value: "3"
        description: Servers in each cache of memcached=spread or mcrouter.
      - name: replicas
        value: ""
        description: >-
          Replicas of services, front ends, Memcached and routers, such as home-timeline-service=18,nginx-thrift=3. Those
          of a standalone Memcached are independent caches behind one Service.
      - name: nginx-workers
        value: auto
        description: >-
          nginx worker processes in each front end. auto is one a CPU. Each holds 16,000 connections, two a request.
      - name: resources
        value: ""
        description: >-
          Requests and limits of cpu or memory, such as
          post-storage-mongodb.limits.cpu=200m,nginx-thrift.requests.memory=1Gi. gateway names the front end's sidecar.
      - name: overlay
        value: ""
        description: Your own kustomize component, such as https://example.com/team/repo.git//tuning?ref=v1.
      - name: trace-sampling
        value: "0.01"
        description: Share of requests that are traced. The installed Jaeger keeps 20,000, which should cover a trial.
      - name: traces-per-trial
        value: "300"
        description: Most traces that are analysed for each trial.
      - name: flame-graph
        value: "false"
        enum: ["true", "false"]
        description: >-
          Profile the measured nodes with perf, in one more trial at the safe rate. It needs the profiler, an optional install.
      - name: calibration-capacity
        value: "1000"
        description: Requests a second that app=calibration serves.
      - name: resume
        value: ""
        description: >-
          Id of a run or a study that was cut short, or is to have a finer precision. It goes on from its saved trials, with
          its own parameters and nodes. On the form, change no other field but precision and time-limit.
      - name: keep
        value: "false"
        enum: ["true", "false"]
        description: Leave the run's namespace in place afterwards.

      # The cluster
      - name: load-node-selector
        value: ""
        description: Label selector for the load nodes. Empty means kneepoint.io/role=load, or else any spare node.
      - name: share-nodes
        value: "false"
        enum: ["true", "false"]
        description: Let the load run on a measured node where the cluster has none to spare. That lowers the knee.
      - name: tolerations
        value: ""
        description: >-
          Taints to tolerate, such as dedicated=bench:NoSchedule. A key alone tolerates any value and effect. The check
          and tear-down steps don't use them.
      - name: rollout-timeout
        value: 10m
        description: How long the pods may take to become ready, image pulls included.

      # Power
      - name: power
        value: auto
        enum: [auto, none, ipmi, redfish, rapl, ampere-hwmon, kepler]
        description: >-
          Source of watts. auto takes the first that every measured node has. A named source that a node lacks stops the
          run.
      - name: idle-duration
        value: 2m
        description: >-
          How long idle power is read before the first trial, where there is a sensor. It must hold two scrapes, or be 0s.
      - name: idle-watts
        value: ""
        description: Wall power of one idle node. With peak-watts, it gives a labelled estimate where there is no sensor.
      - name: peak-watts
        value: ""
        description: Wall power of one node with every CPU busy.

      # Reports and comparisons
      - name: system-name
        value: ""
        description: Name of this system in reports and comparisons. Empty uses the run's.
      - name: price-per-hour
        value: ""
        description: Price of one measured node for an hour, in dollars.
      - name: units-per-server
        value: ""
        description: Rack units that one measured node takes.
      - name: min-knee
        value: ""
        description: Lowest acceptable knee, in requests a second. Below it the workflow fails, after saving its result.

      # Argo puts these into the pods itself, so they can't be in settings.yaml with the other images.
      - name: kneepoint-image
        value: kneepoint.local/kneepoint:0.1.0
        description: Image of the steps. make install sets it.
      - name: pull-secret
        value: ""
        description: Image pull Secret in the workflow's namespace.

  templates:
    - name: benchmark
      dag:
        tasks:
          - name: check
            templateRef: {name: benchmark-steps, template: check}
            arguments: {parameters: [{name: template, value: benchmark}]}
          - name: search
            templateRef: {name: benchmark-steps, template: search}
            depends: check
            arguments:
              parameters:
                - {name: setup, value: "{{tasks.check.outputs.parameters.setup}}"}
                - {name: surveys, value: "{{tasks.check.outputs.parameters.surveys}}"}

    # Before v4.0.8, `argo stop` fails an exit handler that is a dag.
    - name: finish
      steps:
        - - name: tear-down
            templateRef: {name: benchmark-steps, template: finish}
          # Here, so that a workflow that it fails still has its outputs.
          - name: gate
            templateRef: {name: benchmark-steps, template: gate}
            when: "{{workflow.status}} == Succeeded"
        - - name: partial-report
            templateRef: {name: benchmark-steps, template: report}
            continueOn: {failed: true, error: true}
            when: "{{=steps['tear-down'].outputs.parameters.partial != ''}}"
            arguments:
              parameters:
                - {name: setup, value: "{{steps.tear-down.outputs.parameters.partial}}"}
