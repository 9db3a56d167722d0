apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: node-benchmarks
  annotations:
    workflows.argoproj.io/description: Benchmarks each node's CPU, memory, network and caches, and flags a slow one.
spec:
  entrypoint: node-benchmarks
  onExit: finish
  serviceAccountName: kneepoint-step
  imagePullSecrets:
    - name: "{{workflow.parameters.pull-secret}}"
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}

  # The check step reads these from the Workflow object. Those that benchmark has too mean the same, with the same defaults.
  arguments:
    parameters:
      # What most runs need. Argo's form shows the parameters in this order.
      - name: suites
        value: all
        description: Suites or single tests, such as sysbench,iperf3,stress-ng-matrix.
      - name: node-selector
        value: ""
        description: Label selector for the nodes that may be measured, such as kubernetes.io/arch=arm64.
      - name: node-count
        value: ""
        description: Number of measured nodes. Empty means all that match, apart from the load nodes.
      - name: iterations
        value: "15"
        description: Runs of each test, in each mode.
      - name: test-duration
        value: ""
        description: Length of an iteration, in whole seconds. Empty uses each test's own, 30s or 60s.

      # The tests
      - name: custom-suites
        value: ""
        description: ConfigMap with one file of your own suites, which suites can then name.
      - name: thread-modes
        value: all,cores,one
        description: Thread counts of the tests that run on a node, as its CPU threads, its cores, and one.
      - name: hang-timeout
        value: 2m
        description: How long an iteration may overrun before its test is ended as failed.

      # The nodes
      - name: load-node-selector
        value: ""
        description: Label selector for the client node. Empty means kneepoint.io/role=load, or else a spare node.
      - name: tolerations
        value: ""
        description: >-
          Taints to tolerate, such as dedicated=bench:NoSchedule. A key alone tolerates any value and effect. The check
          and tear-down steps don't use them.
      - name: rollout-timeout
        value: 10m
        description: How long an image's pull, a server's pod or a test's preparation may take.
      - name: keep
        value: "false"
        enum: ["true", "false"]
        description: Leave the run's namespace in place afterwards.

      # The result
      - name: baseline-node
        value: ""
        description: Node to which the others' scores are normalised. Empty means the first.
      - name: slow-threshold
        value: 10%
        description: A node is flagged when it is behind its twins by more than this, and by more than chance.
      - name: system-name
        value: ""
        description: Name of this system in reports and comparisons. Empty uses the run's.
      - name: price-per-hour
        value: ""
        description: Price of one measured node for an hour, in dollars.
      - name: power
        value: auto
        enum: [auto, none, ipmi, redfish, rapl, ampere-hwmon, kepler]
        description: >-
          Source of watts. auto takes the first that every measured node has. A named source that a node lacks stops the
          run.
      - name: idle-watts
        value: ""
        description: Wall power of one idle node. With peak-watts, it gives a labelled estimate where there is no sensor.
      - name: peak-watts
        value: ""
        description: Wall power of one node with every CPU busy.

      # Argo puts these into the pods itself, so they can't be in settings.yaml with the other images.
      - name: kneepoint-image
        value: kneepoint.local/kneepoint:0.1.0
        description: Image of the steps. make install sets it.
      - name: pull-secret
        value: ""
        description: Image pull Secret in the workflow's namespace.

  # `setup` (from check) has the run's id and placement. The lists to loop over come from check and schedule.
  templates:
    - name: node-benchmarks
      dag:
        # With report as the only target, its continueOn would forgive every earlier failure too.
        target: score report
        tasks:
          - {name: check, template: check}
          - name: claim
            templateRef: {name: benchmark-steps, template: claim}
            dependencies: [check]
            arguments: &same-run
              parameters:
                - &checked {name: setup, value: "{{tasks.check.outputs.parameters.setup}}"}
          - name: survey
            templateRef: {name: benchmark-steps, template: survey}
            dependencies: [claim]
            withParam: "{{tasks.check.outputs.parameters.surveys}}"
            continueOn: &whatever {failed: true, error: true}
            arguments: {parameters: [*checked, {name: hostname, value: "{{item}}"}]}
          - name: pull
            template: pull
            dependencies: [claim]
            withParam: "{{tasks.check.outputs.parameters.pulls}}"
            continueOn: *whatever
            arguments:
              parameters:
                - *checked
                - &item-host {name: host, value: "{{item.host}}"}
                - &item-image {name: image, value: "{{item.image}}"}
          - {name: schedule, template: schedule, dependencies: [survey, pull], arguments: *same-run}
          - name: node
            template: node
            dependencies: [schedule]
            withParam: "{{tasks.schedule.outputs.parameters.lanes}}"
            arguments:
              parameters:
                - *checked
                - *item-host
                - &item-node {name: node, value: "{{item.node}}"}
                - {name: tests, value: "{{tasks.schedule.outputs.parameters.local}}"}
          - name: network
            template: network
            dependencies: [node]
            arguments: {parameters: [*checked, {name: tests, value: "{{tasks.schedule.outputs.parameters.network}}"}]}
          - {name: score, template: score, dependencies: [network], arguments: *same-run}
          - name: report
            templateRef: {name: benchmark-steps, template: report}
            dependencies: [score]
            when: "{{=jsonpath(tasks.check.outputs.parameters.setup, '$.artifacts')}}"
            continueOn: *whatever
            arguments: *same-run

    # The nodes run side by side, each with one test at a time.
    - name: node
      inputs:
        parameters: [{name: setup}, {name: tests}, {name: node}, {name: host}]
      annotations:
        workflows.argoproj.io/display-name: "{{=trim(sprig.trunc(63, 'on-' + inputs.parameters.node), '-.')}}"
      parallelism: 1
      dag:
        tasks:
          - name: alone
            template: test
            withParam: >-
              {{=filter(fromJSON(inputs.parameters.tests), .server == '' and inputs.parameters.node not in split(.except, ','))}}
            continueOn: *whatever
            arguments: &listed-test
              parameters:
                - &setup {name: setup, value: "{{inputs.parameters.setup}}"}
                - &node {name: node, value: "{{inputs.parameters.node}}"}
                - &host {name: host, value: "{{inputs.parameters.host}}"}
                - &item-test {name: test, value: "{{item.test}}"}
                - &item-deadline {name: deadline, value: "{{item.deadline}}"}
                - *item-image
                - {name: server, value: "{{item.server}}"}
          - name: with-server
            template: test-with-server
            dependencies: [alone]
            withParam: >-
              {{=filter(fromJSON(inputs.parameters.tests), .server != '' and inputs.parameters.node not in split(.except, ','))}}
            continueOn: *whatever
            arguments: *listed-test

    # These share the client node, so they run one at a time over the whole cluster.
    - name: network
      inputs:
        parameters: [{name: setup}, {name: tests}]
      parallelism: 1
      dag:
        tasks:
          - name: test
            template: network-test
            withParam: "{{inputs.parameters.tests}}"
            continueOn: *whatever
            arguments: {parameters: [*setup, *item-node, *item-host, *item-test, *item-image, *item-deadline]}

    - name: network-test
      inputs: &one-test
        parameters: [{name: setup}, {name: node}, {name: host}, {name: test}, {name: image}, {name: deadline}]
      annotations: &named-for-test
        workflows.argoproj.io/display-name: "test-{{inputs.parameters.test}}"
      dag:
        tasks:
          - name: serve
            template: serve
            arguments: {parameters: [*setup, *node, &test {name: test, value: "{{inputs.parameters.test}}"}]}
          - name: client
            template: test
            dependencies: [serve]
            arguments:
              parameters:
                - *setup
                - *node
                - *host
                - *test
                - {name: image, value: "{{inputs.parameters.image}}"}
                - {name: deadline, value: "{{inputs.parameters.deadline}}"}

    # Not retried, so that a bad parameter fails at once.
    - name: check
      timeout: 10m
      # As for benchmark's check, which explains it.
      archiveLocation: {raw: {data: unused}}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference: {matchExpressions: [{key: kneepoint.io/role, operator: In, values: [load]}]}
      volumes: &scratch
        - {name: scratch, emptyDir: {}}
      container:
        args: [step, check-nodes, "--workflow={{workflow.name}}"]
        <<: &kneepoint
          image: "{{workflow.parameters.kneepoint-image}}"
          command: [kneepoint]
          resources:
            requests: {cpu: 100m, memory: 64Mi}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
          <<: &confined
            imagePullPolicy: IfNotPresent
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
      outputs:
        parameters:
          - {name: setup, valueFrom: {path: /tmp/outputs/setup, default: ""}}
          - {name: surveys, valueFrom: {path: /tmp/outputs/surveys, default: ""}}
          - {name: pulls, valueFrom: {path: /tmp/outputs/pulls, default: ""}}

    - name: pull
      inputs:
        parameters: [{name: setup}, {name: host}, {name: image}]
      annotations:
        workflows.argoproj.io/display-name: pull-image
      metadata:
        labels:
          kneepoint.io/run: &run-id "{{=jsonpath(inputs.parameters.setup, '$.run')}}"
          kneepoint.io/pull: "{{workflow.uid}}"
      timeout: "{{=jsonpath(inputs.parameters.setup, '$.pull_deadline')}}"
      <<: &in-tool-image
        serviceAccountName: kneepoint-load
        nodeSelector: {kubernetes.io/hostname: "{{inputs.parameters.host}}"}
        podSpecPatch: "{{=jsonpath(inputs.parameters.setup, '$.test_patch')}}"
        volumes:
          - {name: scratch, emptyDir: {}}
          - {name: memory, emptyDir: {medium: Memory}}
        initContainers:
          - {name: install, args: [load, install, /tmp/bin], <<: *kneepoint}
      container:
        image: "{{inputs.parameters.image}}"
        args: [--version]
        <<: &wrapped
          command: [/tmp/bin/kneepoint]
          # The tests' files go here, and a container's own /dev/shm is too small for stress-ng's shm.
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: memory, mountPath: /dev/shm}
          terminationMessagePolicy: FallbackToLogsOnError
          <<: *confined

    - name: schedule
      inputs: &only-setup
        parameters: [{name: setup}]
      timeout: 15m
      retryStrategy: &once-more {limit: 1, retryPolicy: Always}
      <<: &placed
        volumes: *scratch
        podSpecPatch: "{{=jsonpath(inputs.parameters.setup, '$.placement')}}"
      container:
        args:
          - step
          - schedule
          - &run "--run={{=jsonpath(inputs.parameters.setup, '$.run')}}"
          - &uid "--workflow-uid={{workflow.uid}}"
        <<: *kneepoint
      outputs:
        parameters:
          - {name: lanes, valueFrom: {path: /tmp/outputs/lanes, default: ""}}
          - {name: local, valueFrom: {path: /tmp/outputs/local, default: ""}}
          - {name: network, valueFrom: {path: /tmp/outputs/network, default: ""}}

    - name: serve
      inputs:
        parameters: [{name: setup}, {name: node}, {name: test}]
      timeout: "{{=jsonpath(inputs.parameters.setup, '$.serve_deadline')}}"
      retryStrategy: {limit: 2, retryPolicy: OnError}
      <<: *placed
      container:
        args: [step, serve, *run, *uid, "--test={{inputs.parameters.test}}", &node-flag "--node={{inputs.parameters.node}}"]
        <<: *kneepoint

    # One pod runs every mode and iteration of a test, and ends an iteration that hangs.
    - name: test
      inputs: *one-test
      annotations: *named-for-test
      metadata: &test-metadata
        labels:
          kneepoint.io/run: *run-id
          kneepoint.io/test: "{{inputs.parameters.test}}"
        annotations:
          kneepoint.io/node: "{{inputs.parameters.node}}"
      timeout: "{{inputs.parameters.deadline}}"
      <<: *in-tool-image
      container: &tool
        image: "{{inputs.parameters.image}}"
        args: [node-test, *node-flag, --work-dir=/dev/shm]
        env: &job
          - name: KNEEPOINT_TEST
            valueFrom:
              configMapKeyRef:
                name: "{{=jsonpath(inputs.parameters.setup, '$.record')}}"
                key: "test-{{inputs.parameters.test}}.json"
                optional: true
        <<: *wrapped

    - name: test-with-server
      inputs:
        parameters: [{name: setup}, {name: node}, {name: host}, {name: test}, {name: image}, {name: deadline}, {name: server}]
      annotations: *named-for-test
      metadata: *test-metadata
      timeout: "{{inputs.parameters.deadline}}"
      <<: *in-tool-image
      container: *tool
      sidecars:
        - name: server
          image: "{{inputs.parameters.server}}"
          args: [node-test, --serve, --work-dir=/dev/shm]
          env: *job
          <<: *wrapped

    - name: score
      inputs: *only-setup
      timeout: 15m
      retryStrategy: *once-more
      <<: *placed
      container: {args: [step, score, *run, *uid], <<: *kneepoint}
      outputs:
        parameters:
          # The run's id: the workflow's name, with five characters added if an earlier result has that name.
          - {name: run, globalName: run, valueFrom: {path: /tmp/outputs/run, default: ""}}
          # The result in one line.
          - {name: summary, globalName: summary, valueFrom: {path: /tmp/outputs/summary, default: ""}}
          # The nodes that are flagged as slow.
          - {name: slow-nodes, globalName: slow-nodes, valueFrom: {path: /tmp/outputs/slow-nodes, default: ""}}
          # The number of scores that failed.
          - {name: failed, globalName: failed, valueFrom: {path: /tmp/outputs/failed, default: ""}}
          # A link to the run in Grafana.
          - {name: dashboard, globalName: dashboard, valueFrom: {path: /tmp/outputs/dashboard, default: ""}}

    - name: finish
      steps:
        - - name: tear-down
            templateRef: {name: benchmark-steps, template: finish}
