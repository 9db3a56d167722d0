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
      - name: resume
        value: ""
        description: >-
          Id of a run that was cut short, or has failed tests. It keeps its scores, and runs the other tests with its own
          parameters and nodes. On the form, change no other field.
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
  # The graph keeps the rules in benchmark-steps, by which `argo retry` can go on after `argo stop`.
  templates:
    - name: node-benchmarks
      dag:
        # With artifacts as the only target, its continueOn would forgive every earlier failure too.
        target: run artifacts
        tasks:
          - {name: check, template: check}
          - name: run
            template: run
            dependencies: [check]
            arguments:
              parameters:
                - &checked {name: setup, value: "{{tasks.check.outputs.parameters.setup}}"}
                - {name: surveys, value: "{{tasks.check.outputs.parameters.surveys}}"}
                - {name: pulls, value: "{{tasks.check.outputs.parameters.pulls}}"}
          - name: artifacts
            template: artifacts
            dependencies: [check, run]
            when: "{{=jsonpath(tasks.check.outputs.parameters.setup, '$.artifacts')}}"
            continueOn: &whatever {failed: true, error: true}
            arguments: {parameters: [*checked]}

    # As benchmark-steps' search, which explains reopen.
    - name: run
      inputs: &from-check
        parameters: [{name: setup}, {name: surveys}, {name: pulls}]
      dag:
        tasks:
          - name: claim
            templateRef: {name: benchmark-steps, template: claim}
            arguments: &same-run
              parameters:
                - &setup {name: setup, value: "{{inputs.parameters.setup}}"}
          - name: measure
            template: measure
            depends: claim
            arguments: &same-lists
              parameters:
                - *setup
                - {name: surveys, value: "{{inputs.parameters.surveys}}"}
                - {name: pulls, value: "{{inputs.parameters.pulls}}"}
          - name: reopen
            templateRef: {name: benchmark-steps, template: reopen}
            depends: claim || !claim || measure
            when: "{{tasks.measure.status}} != Succeeded"
            arguments: *same-run
          - {name: go-on, template: run, depends: reopen, when: "{{tasks.reopen.status}} == Succeeded", arguments: *same-lists}

    - name: measure
      inputs: *from-check
      dag:
        tasks:
          - name: survey
            templateRef: {name: benchmark-steps, template: survey-node}
            withParam: "{{inputs.parameters.surveys}}"
            continueOn: *whatever
            arguments: {parameters: [*setup, {name: hostname, value: "{{item}}"}]}
          - name: image
            template: image
            withParam: "{{inputs.parameters.pulls}}"
            continueOn: *whatever
            arguments:
              parameters:
                - *setup
                - &item-host {name: host, value: "{{item.host}}"}
                - &item-image {name: image, value: "{{item.image}}"}
          - {name: schedule, template: schedule, dependencies: [survey, image], arguments: *same-run}
          - name: node
            template: node
            dependencies: [schedule]
            withParam: "{{tasks.schedule.outputs.parameters.lanes}}"
            continueOn: *whatever
            arguments:
              parameters:
                - *setup
                - *item-host
                - &item-node {name: node, value: "{{item.node}}"}
                - {name: tests, value: "{{tasks.schedule.outputs.parameters.local}}"}
          - name: network
            template: network
            dependencies: [schedule, node]
            continueOn: *whatever
            arguments: {parameters: [*setup, {name: tests, value: "{{tasks.schedule.outputs.parameters.network}}"}]}
          - {name: result, template: result, dependencies: [schedule, network], arguments: *same-run}

    # `argo retry` reopens the nearest dag before a failed pod. These two have their own, as an earlier one would never end again.
    - name: result
      inputs: &only-setup
        parameters: [{name: setup}]
      dag:
        tasks:
          - {name: score, template: score, arguments: *same-run}

    - name: artifacts
      inputs: *only-setup
      dag:
        tasks:
          - {name: report, templateRef: {name: benchmark-steps, template: report}, arguments: *same-run}

    - name: image
      inputs: &one-image
        parameters: [{name: setup}, {name: host}, {name: image}]
      annotations:
        workflows.argoproj.io/display-name: image
      dag:
        tasks:
          - name: pull
            template: pull
            arguments:
              parameters:
                - *setup
                - &host {name: host, value: "{{inputs.parameters.host}}"}
                - &image {name: image, value: "{{inputs.parameters.image}}"}

    # The nodes run side by side, each with one test at a time.
    - name: node
      inputs:
        parameters: [{name: setup}, {name: tests}, {name: node}, {name: host}]
      annotations:
        workflows.argoproj.io/display-name: "{{=trim(sprig.trunc(63, 'on-' + inputs.parameters.node), '-.')}}"
      parallelism: 1
      dag:
        tasks:
          - name: test
            template: node-test
            withParam: "{{=filter(fromJSON(inputs.parameters.tests), inputs.parameters.node not in split(.except, ','))}}"
            continueOn: *whatever
            arguments:
              parameters:
                - *setup
                - &node {name: node, value: "{{inputs.parameters.node}}"}
                - *host
                - &item-test {name: test, value: "{{item.test}}"}
                - &item-deadline {name: deadline, value: "{{item.deadline}}"}
                - *item-image
                - {name: server, value: "{{item.server}}"}

    - name: node-test
      inputs: &test-and-server
        parameters: [{name: setup}, {name: node}, {name: host}, {name: test}, {name: image}, {name: deadline}, {name: server}]
      annotations: &named-for-test
        workflows.argoproj.io/display-name: "test-{{inputs.parameters.test}}"
      dag:
        target: "{{=inputs.parameters.server == '' ? 'alone' : 'with-server'}}"
        tasks:
          - name: alone
            template: test
            arguments: &same-test
              parameters:
                - *setup
                - *node
                - *host
                - &test {name: test, value: "{{inputs.parameters.test}}"}
                - *image
                - &deadline {name: deadline, value: "{{inputs.parameters.deadline}}"}
                - {name: server, value: "{{inputs.parameters.server}}"}
          - {name: with-server, template: test-with-server, arguments: *same-test}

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
      annotations: *named-for-test
      dag:
        tasks:
          - name: serve
            template: serve
            arguments: {parameters: [*setup, *node, *test]}
          - name: client
            template: test
            dependencies: [serve]
            arguments: {parameters: [*setup, *node, *host, *test, *image, *deadline]}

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
      inputs: *one-image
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
      inputs: *only-setup
      timeout: 15m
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
                key: "test-{{workflow.uid}}-{{inputs.parameters.test}}.json"
                optional: true
        <<: *wrapped

    - name: test-with-server
      inputs: *test-and-server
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
