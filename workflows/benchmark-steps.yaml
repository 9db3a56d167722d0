apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: benchmark-steps
  annotations:
    workflows.argoproj.io/description: The steps that the benchmark, study and scale-out templates share. Submit one of those.
spec:
  # Steps hand on two small JSON values. `setup` (from check) has the run's id, images and placement.
  # `next` (from claim, then from each record) has what to do next. All else is saved in the cluster.
  # With several deployments (lanes, or a study's variants), `next` has a branch for each, with its own two values.
  #
  # `argo stop` fails a dag at once, and abandons whatever in it is unfinished. So that `argo retry` can go on from there:
  # - A task that follows a dag also depends on an earlier pod. It would otherwise have no parent.
  # - A retry reopens the nearest dag before the failed pod, which ends again only if that pod is in it or depends on it.
  # - A loop is over dags, not pods, and in search only claim is retried. Argo would otherwise wait for them for ever.
  #   A retryStrategy adds a node to the graph, which a stop can leave unfinished.
  #
  # The comment above each output that has a globalName is its description in the manual.
  templates:
    - name: search
      inputs:
        parameters: [{name: setup}, {name: surveys}]
      dag:
        tasks:
          - name: claim
            template: claim
            arguments: &same-run
              parameters:
                - &setup-given {name: setup, value: "{{inputs.parameters.setup}}"}
          - name: measure
            template: measure
            depends: claim
            arguments:
              parameters:
                - *setup-given
                - &surveys-given {name: surveys, value: "{{inputs.parameters.surveys}}"}
                - {name: next, value: "{{tasks.claim.outputs.parameters.next}}"}
          # `argo retry` repeats only the failed steps, whose deployment the exit handler has removed. They fail again at
          # once, and reopen, which failed the first time, now succeeds, so the run goes on from its saved trials.
          - name: reopen
            template: reopen
            depends: claim || !claim || measure
            when: "{{tasks.measure.status}} != Succeeded"
            arguments: *same-run
          # Argo stops recursion at depth 100, so a long search also comes back here after every 40 rounds of trials.
          # Without `get`, Argo would wait for the output of a measure that failed.
          - name: go-on
            template: search
            depends: reopen
            when: "{{=tasks.reopen.status == 'Succeeded' or get(tasks.measure, 'outputs').parameters.unfinished == 'true'}}"
            arguments: {parameters: [*setup-given, *surveys-given]}

    - name: measure
      inputs:
        parameters: [{name: setup}, {name: surveys}, {name: next}]
      dag:
        # A branch that sets one of several deployments up ends before the trials.
        target: >-
          {{=inputs.parameters.next contains '"target":"get-ready"' ? 'get-ready' : 'next'}}
        tasks:
          # Before deploy, which refuses a CPU that can't run the application. A node that can't be read is unknown.
          - name: node
            template: survey-node
            when: &undeployed "{{=jsonpath(inputs.parameters.next, '$.deploy')}}"
            withParam: "{{inputs.parameters.surveys}}"
            arguments: {parameters: [*setup-given, {name: hostname, value: "{{item}}"}]}
          - {name: deploy, template: deploy, depends: "!node.Omitted", when: *undeployed, arguments: *same-run}
          - {name: get-ready, template: get-ready, depends: deploy, when: *undeployed, arguments: *same-run}
          - name: next
            template: next
            depends: deploy && get-ready
            arguments:
              parameters:
                - *setup-given
                - &next-given {name: next, value: "{{inputs.parameters.next}}"}
      outputs:
        parameters:
          - {name: unfinished, valueFrom: {expression: "'next' in tasks ? tasks.next.outputs.parameters.unfinished : false"}}

    - name: get-ready
      inputs:
        parameters: [{name: setup}]
      dag:
        tasks:
          - name: prepare
            template: prepare
            when: &has-data "{{=jsonpath(inputs.parameters.setup, '$.prepare')}}"
            arguments: *same-run
          # Trial 0 sends a user's requests a few times, with no load. What went wrong is for verify to say.
          - name: try
            template: load
            depends: prepare
            when: "{{=jsonpath(inputs.parameters.setup, '$.try') and !jsonpath(inputs.parameters.setup, '$.outside')}}"
            arguments:
              parameters:
                - *setup-given
                - {name: part, value: "0"}
                - name: next
                  value: '{"trial":"0","stream":"0","rate":"1","duration":"1s","warmup":"0s","deadline":"600s","memory":"256Mi"}'
          - name: try-outside
            template: await-clients
            depends: "!try.Omitted"
            when: "{{=jsonpath(inputs.parameters.setup, '$.try') and jsonpath(inputs.parameters.setup, '$.outside')}}"
            arguments: {parameters: [*setup-given, {name: deadline, value: 7h}, {name: try, value: "true"}]}
          - {name: verify, template: verify, depends: "!try-outside.Omitted", when: *has-data, arguments: *same-run}
          - name: idle
            template: idle
            depends: verify
            when: "{{=jsonpath(inputs.parameters.setup, '$.idle')}}"
            arguments: *same-run

    - name: survey-node
      inputs:
        parameters: [{name: setup}, {name: hostname}]
      dag:
        tasks:
          - name: survey
            template: survey
            arguments: {parameters: [*setup-given, {name: hostname, value: "{{inputs.parameters.hostname}}"}]}

    # Each round's dag holds the next round, so that its tasks depend only on pods. In Argo's UI a trial's node therefore
    # spins until the search pauses or ends, and turns red if the run is cut short.
    # Only the tasks that lead to the target run, or are drawn: a round, a branch's trial, the results, or a pause.
    # Argo validates target and depends with a placeholder in place of the JSON, on which jsonpath would fail.
    - name: next
      inputs:
        parameters: [{name: setup}, {name: next}]
      annotations:
        workflows.argoproj.io/display-name: "{{=jsonpath(inputs.parameters.next, '$.name')}}"
      dag:
        target: "{{=inputs.parameters.next startsWith '{' ? jsonpath(inputs.parameters.next, '$.target') : 'next'}}"
        tasks:
          - {name: reset, template: reset, arguments: *same-run}
          - name: profile
            template: profile
            depends: >-
              {{=inputs.parameters.next contains '"reset":true' ? 'reset' : ''}}
            arguments: *same-run
          - name: load
            template: load
            depends: &ready >-
              {{=inputs.parameters.next contains '"profile":true' ? 'profile' :
              (inputs.parameters.next contains '"reset":true' ? 'reset' : '')}}
            arguments: {parameters: [*setup-given, *next-given, {name: part, value: "0"}]}
          - name: load-pod
            template: load-part
            depends: *ready
            withParam: "{{=jsonpath(inputs.parameters.setup, '$.parts')}}"
            arguments: {parameters: [*setup-given, *next-given, {name: part, value: "{{item}}"}]}
          - name: await-clients
            template: await-clients
            depends: *ready
            arguments:
              parameters: [*setup-given, {name: deadline, value: "{{=jsonpath(inputs.parameters.next, '$.deadline')}}"}]
          - name: branch
            template: branch
            withParam: "{{=jsonpath(inputs.parameters.next, '$.indexes')}}"
            arguments: {parameters: [*next-given, {name: index, value: "{{item}}"}]}
          # What a lost load pod or a failed branch means is for record to say.
          - name: record
            template: record
            depends: >-
              {{=inputs.parameters.next contains '"branches":' ? '!branch.Omitted' :
              (inputs.parameters.setup contains '"outside":true' ? '!await-clients.Omitted' :
              (inputs.parameters.setup contains '"parts":"[0]"' ? '!load.Omitted' : '!load-pod.Omitted'))}}
            arguments: {parameters: [*setup-given, {name: round, value: "{{=jsonpath(inputs.parameters.next, '$.round')}}"}]}
            hooks:
              verdict:
                template: label
                expression: tasks.record.status == 'Succeeded'
                arguments: {parameters: [{name: text, value: "{{tasks.record.outputs.parameters.label}}"}]}
          - name: next
            template: next
            depends: record
            arguments: {parameters: [*setup-given, {name: next, value: "{{tasks.record.outputs.parameters.next}}"}]}

          - name: knee
            template: knee
            arguments: &same-variant
              parameters: [*setup-given, {name: suffix, value: "{{=jsonpath(inputs.parameters.setup, '$.suffix')}}"}]
          - name: report
            template: report
            depends: knee
            when: "{{=jsonpath(inputs.parameters.setup, '$.artifacts')}}"
            arguments: *same-variant
          # Last, so that an artifact repository that is down doesn't fail the run.
          - {name: annotate, template: annotate, depends: "!report.Omitted", arguments: *same-run}

          - name: comparison
            template: comparison
            depends: "!branch.Omitted"
            when: "{{=jsonpath(inputs.parameters.setup, '$.artifacts')}}"
            arguments: *same-run
          - {name: compare, template: compare, depends: "!comparison.Omitted && !branch.Omitted", arguments: *same-run}

          # Argo names a node only when it next looks at it, so the last verdict needs a moment.
          - {name: pause, template: label, arguments: {parameters: [{name: text, value: pause}, {name: for, value: 1s}]}}
      outputs:
        parameters:
          - name: unfinished
            valueFrom: {expression: "'next' in tasks ? tasks.next.outputs.parameters.unfinished : 'pause' in tasks"}

    # One deployment's part of a round, or one variant's results.
    - name: branch
      inputs:
        parameters: [{name: next}, {name: index}]
      annotations:
        workflows.argoproj.io/display-name: "{{=fromJSON(inputs.parameters.next).branches[int(inputs.parameters.index)].name}}"
      dag:
        target: >-
          {{=inputs.parameters.next contains '"task":"set-up"' ? 'set-up' : 'next'}}
        tasks:
          - name: set-up
            template: measure
            arguments:
              parameters:
                - &its-setup
                  name: setup
                  value: "{{=fromJSON(inputs.parameters.next).branches[int(inputs.parameters.index)].setup}}"
                - &its-next
                  name: next
                  value: "{{=fromJSON(inputs.parameters.next).branches[int(inputs.parameters.index)].next}}"
                - name: surveys
                  value: "{{=fromJSON(inputs.parameters.next).branches[int(inputs.parameters.index)].surveys}}"
          - {name: next, template: next, arguments: {parameters: [*its-setup, *its-next]}}

    - name: load-part
      inputs: &one-part
        parameters: [{name: setup}, {name: next}, {name: part}]
      dag:
        tasks:
          - name: load
            template: load
            arguments: {parameters: [*setup-given, *next-given, {name: part, value: "{{inputs.parameters.part}}"}]}

    # A node with no pod, which only shows its name in the graph.
    - name: label
      inputs:
        parameters: [{name: text}, {name: for, default: 0s}]
      annotations:
        workflows.argoproj.io/display-name: "{{inputs.parameters.text}}"
      suspend: {duration: "{{inputs.parameters.for}}"}

    # Not retried, so that a bad parameter fails at once.
    - name: check
      inputs:
        parameters: [{name: template}]
      timeout: 10m
      # These pods don't know the run's nodes, and shouldn't land on one that another run measures.
      <<: &unplaced
        volumes: &scratch
          - {name: scratch, emptyDir: {}}
        # Where Argo archives logs with a Secret that this namespace lacks, a pod never starts. A location of their
        # own keeps these pods out of the archive, so that they can start and say so.
        archiveLocation: {raw: {data: unused}}
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                preference: {matchExpressions: [{key: kneepoint.io/role, operator: In, values: [load]}]}
      container:
        args: [step, check, "--workflow={{workflow.name}}", "--template={{inputs.parameters.template}}"]
        <<: &kneepoint
          image: "{{workflow.parameters.kneepoint-image}}"
          command: [kneepoint]
          resources:
            requests: {cpu: 100m, memory: 64Mi}
          <<: &confined
            imagePullPolicy: IfNotPresent
            volumeMounts:
              - {name: scratch, mountPath: /tmp}
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
      outputs:
        parameters:
          - {name: setup, valueFrom: {path: /tmp/outputs/setup, default: ""}}
          - {name: surveys, valueFrom: {path: /tmp/outputs/surveys, default: ""}}

    - name: claim
      inputs: &setup
        parameters: [{name: setup}]
      timeout: 168h
      # A lost pod is replaced, here to keep the run's place in the queue. For the later steps, reopen sees to that.
      retryStrategy: &if-lost {limit: 2, retryPolicy: OnError}
      <<: &placed
        volumes: *scratch
        podSpecPatch: "{{=jsonpath(inputs.parameters.setup, '$.placement')}}"
      container:
        args:
          - step
          - claim
          - &run "--run={{=jsonpath(inputs.parameters.setup, '$.run')}}"
          - &uid "--workflow-uid={{workflow.uid}}"
        <<: *kneepoint
      outputs:
        parameters:
          - &next-output {name: next, valueFrom: {path: /tmp/outputs/next, default: ""}}

    - name: reopen
      inputs: *setup
      timeout: 15m
      <<: *placed
      container: {args: [step, reopen, *run, *uid], <<: *kneepoint}

    # Runs in Helm's image when the application has charts.
    - name: deploy
      inputs: *setup
      timeout: &rollout-deadline "{{=jsonpath(inputs.parameters.setup, '$.rollout_deadline')}}"
      <<: *placed
      initContainers: &install-kneepoint
        - {name: install, args: [load, install, /tmp/bin], <<: *kneepoint}
      container:
        image: "{{=jsonpath(inputs.parameters.setup, '$.deploy_image')}}"
        command: [/tmp/bin/kneepoint]
        args: [step, deploy, *run, *uid, &lane "--lane={{=jsonpath(inputs.parameters.setup, '$.lane')}}"]
        env:
          - {name: HOME, value: /tmp}
        <<: *confined

    - name: prepare
      inputs: *setup
      timeout: 3h
      <<: *placed
      container: {args: [step, prepare, *run, *uid, *lane], <<: *kneepoint}

    - name: verify
      inputs: *setup
      timeout: 1h
      <<: *placed
      container: {args: [step, verify, *run, *uid, *lane], <<: *kneepoint}

    - name: survey
      inputs:
        parameters: [{name: setup}, {name: hostname}]
      timeout: 5m
      volumes: *scratch
      nodeSelector: {kubernetes.io/hostname: "{{inputs.parameters.hostname}}"}
      podSpecPatch: "{{=jsonpath(inputs.parameters.setup, '$.tolerations')}}"
      container: {args: [step, survey, *run, *uid, *lane, "--hostname={{inputs.parameters.hostname}}"], <<: *kneepoint}

    - name: idle
      inputs: *setup
      timeout: 7h
      <<: *placed
      container: {args: [step, idle, *run, *uid, *lane], <<: *kneepoint}

    - name: reset
      inputs: *setup
      timeout: *rollout-deadline
      <<: *placed
      container: {args: [step, reset, *run, *uid, *lane], <<: *kneepoint}

    - name: profile
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: {args: [step, profile, *run, *uid, *lane], <<: *kneepoint}

    - name: await-clients
      inputs:
        parameters: [{name: setup}, {name: deadline}, {name: try, default: "false"}]
      timeout: "{{inputs.parameters.deadline}}"
      <<: *placed
      container: {args: [step, await-clients, *run, *uid, *lane, "--try={{inputs.parameters.try}}"], <<: *kneepoint}

    - name: load
      inputs: *one-part
      metadata:
        labels:
          kneepoint.io/run: "{{=jsonpath(inputs.parameters.setup, '$.run')}}"
          kneepoint.io/trial: "{{=jsonpath(inputs.parameters.next, '$.trial')}}"
      serviceAccountName: kneepoint-load
      timeout: "{{=jsonpath(inputs.parameters.next, '$.deadline')}}"
      volumes:
        - {name: scratch, emptyDir: {}}
        - {name: app, configMap: {name: "{{=jsonpath(inputs.parameters.setup, '$.folder')}}", optional: true}}
      # A request gives the generator its share of a busy node. A limit would throttle it.
      podSpecPatch: |
        <<: {{=jsonpath(inputs.parameters.setup, '$.placement')}}
        containers:
          - name: main
            resources: {requests: {cpu: 400m, memory: "{{=jsonpath(inputs.parameters.next, '$.memory')}}"}}
            env: {{=jsonpath(inputs.parameters.setup, '$.secrets')}}
      initContainers: *install-kneepoint
      container:
        image: "{{=jsonpath(inputs.parameters.setup, '$.load_image')}}"
        command: [/tmp/bin/kneepoint]
        args:
          - load
          - "--trial={{=jsonpath(inputs.parameters.next, '$.trial')}}"
          - "--stream={{=jsonpath(inputs.parameters.next, '$.stream')}}"
          - "--part={{inputs.parameters.part}}"
          - "--rate={{=jsonpath(inputs.parameters.next, '$.rate')}}"
          - "--duration={{=jsonpath(inputs.parameters.next, '$.duration')}}"
          - "--warmup={{=jsonpath(inputs.parameters.next, '$.warmup')}}"
          - "--namespace={{=jsonpath(inputs.parameters.setup, '$.namespace')}}"
          - --work-dir=/tmp
          - --app=/kneepoint-app
        env:
          - name: KNEEPOINT_LOAD
            valueFrom:
              configMapKeyRef:
                name: "{{=jsonpath(inputs.parameters.setup, '$.record')}}"
                key: "{{=jsonpath(inputs.parameters.setup, '$.load_key')}}"
                optional: true
        <<: *confined
        volumeMounts:
          - {name: scratch, mountPath: /tmp}
          - {name: app, mountPath: /kneepoint-app}

    - name: record
      inputs:
        parameters: [{name: setup}, {name: round}]
      timeout: 10m
      <<: *placed
      container: {args: [step, record, *run, *uid, "--round={{inputs.parameters.round}}"], <<: *kneepoint}
      outputs:
        parameters:
          - {name: verdict, valueFrom: {path: /tmp/outputs/verdict, default: ""}}
          - {name: label, valueFrom: {path: /tmp/outputs/label, default: ""}}
          - *next-output

    # The suffix keeps a study's variants apart among the workflow's outputs, as in knee-rps-arm.
    - name: knee
      inputs: &setup-and-suffix
        parameters: [{name: setup}, {name: suffix, default: ""}]
      timeout: 10m
      <<: *placed
      container: {args: [step, knee, *run, *uid], <<: *kneepoint}
      outputs:
        parameters:
          # The run's id: the workflow's name, with five characters added if an earlier result has that name.
          - name: run
            globalName: "{{='run' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/run, default: ""}
          # The knee in requests a second. It is only a limit on the knee unless `knee-bound` is `exact`.
          - name: knee-rps
            globalName: "{{='knee-rps' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/knee-rps, default: ""}
          # The low end of an adaptive search's 95% interval, or else a rate that passed. Empty if there is none.
          - name: knee-low
            globalName: "{{='knee-low' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/knee-low, default: ""}
          # The high end of that interval, or else a rate that failed. Empty if there is none.
          - name: knee-high
            globalName: "{{='knee-high' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/knee-high, default: ""}
          # `exact`, `at-least` or `below`.
          - name: knee-bound
            globalName: "{{='knee-bound' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/knee-bound, default: ""}
          # The answer in one line.
          - name: summary
            globalName: "{{='summary' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/summary, default: ""}
          # The bottleneck in one line.
          - name: diagnosis
            globalName: "{{='diagnosis' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/diagnosis, default: ""}
          # A link to the run in Grafana.
          - name: dashboard
            globalName: "{{='dashboard' + inputs.parameters.suffix}}"
            valueFrom: {path: /tmp/outputs/dashboard, default: ""}

    - name: annotate
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: {args: [step, annotate, *run, *uid], <<: *kneepoint}

    # Left unpacked, the Argo UI shows them.
    - name: report
      inputs: *setup-and-suffix
      # The workflow's description links to this pod's artifact.
      metadata:
        labels:
          kneepoint.io/report: "{{=jsonpath(inputs.parameters.setup, '$.run')}}"
      timeout: 10m
      <<: *placed
      container: {args: [step, report, *run, *uid], <<: *kneepoint}
      outputs:
        artifacts:
          # The report, as one web page.
          - name: report
            globalName: "{{='report' + inputs.parameters.suffix}}"
            path: /tmp/outputs/report.html
            archive: {none: {}}
          # The whole run, as result.json.
          - name: result
            globalName: "{{='result' + inputs.parameters.suffix}}"
            path: /tmp/outputs/result.json
            archive: {none: {}}
          # A CSV row for each trial. Not in node-benchmarks.
          - name: trials
            globalName: "{{='trials' + inputs.parameters.suffix}}"
            path: /tmp/outputs/trials.csv
            archive: {none: {}}
            optional: true
          # The scores as CSV. Only in node-benchmarks.
          - name: scores
            globalName: "{{='scores' + inputs.parameters.suffix}}"
            path: /tmp/outputs/scores.csv
            archive: {none: {}}
            optional: true
          # The traces that were kept. Not in node-benchmarks.
          - name: traces
            globalName: "{{='traces' + inputs.parameters.suffix}}"
            path: /tmp/outputs/traces
            optional: true
          # The load generator's own output. Not in node-benchmarks.
          - name: generator
            globalName: "{{='generator' + inputs.parameters.suffix}}"
            path: /tmp/outputs/generator
            optional: true

    - name: compare
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: &compare {args: [step, compare, *run, *uid], <<: *kneepoint}
      outputs:
        parameters:
          # The study's id, for `kneepoint runs get` and `resume`.
          - {name: study, globalName: study, valueFrom: {path: /tmp/outputs/study, default: ""}}
          # The comparison's first sentence, or a scale-out's knee at each size.
          - {name: summary, globalName: summary, valueFrom: {path: /tmp/outputs/summary, default: ""}}
          # A link to the variants in Grafana's Compare dashboard.
          - {name: dashboard, globalName: dashboard, valueFrom: {path: /tmp/outputs/dashboard, default: ""}}
          # A scale-out's speed-up and efficiency against the smallest size with an exact knee. Empty in a study.
          - {name: scaling, globalName: scaling, valueFrom: {path: /tmp/outputs/scaling, default: ""}}

    # Apart from compare, so that an artifact repository that is down doesn't cost a study its outputs.
    - name: comparison
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: *compare
      outputs:
        artifacts:
          # A study's comparison, as one web page.
          - {name: comparison, globalName: comparison, path: /tmp/outputs/comparison.html, archive: {none: {}}}

    - name: gate
      timeout: 10m
      retryStrategy: *if-lost
      <<: *unplaced
      container: {args: [step, gate, *uid], <<: *kneepoint}

    - name: finish
      timeout: 15m
      retryStrategy: {limit: 1, retryPolicy: Always}
      <<: *unplaced
      container: {args: [step, finish, *uid], <<: *kneepoint}
      outputs:
        parameters:
          - {name: partial, valueFrom: {path: /tmp/outputs/partial, default: ""}}
