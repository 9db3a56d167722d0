apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: benchmark-steps
  annotations:
    workflows.argoproj.io/description: The steps that the benchmark and scale-out templates share. Submit one of those.
spec:
  # Steps hand on two small JSON values. `setup` (from check) has the run's id, images and placement.
  # `next` (from claim, then from each record) has the trial to run. All else is saved in the cluster.
  # None is a `dag`: `argo stop` fails one before its pods have ended, and `argo retry` can refuse what that leaves.
  templates:
    - name: run
      inputs:
        parameters:
          - {name: nodes, default: ""}
      steps:
        - - name: check
            template: check
            arguments:
              parameters:
                - {name: nodes, value: "{{inputs.parameters.nodes}}"}
        - - name: measure
            template: measure
            arguments:
              parameters:
                - {name: setup, value: "{{steps.check.outputs.parameters.setup}}"}
                - {name: surveys, value: "{{steps.check.outputs.parameters.surveys}}"}
        - - name: knee
            template: knee
            arguments: &checked
              parameters:
                - {name: setup, value: "{{steps.check.outputs.parameters.setup}}"}
        - - {name: annotate, template: annotate, arguments: *checked}
          - name: artifacts
            template: artifacts
            continueOn: {failed: true, error: true}
            when: "{{=jsonpath(steps.check.outputs.parameters.setup, '$.artifacts')}}"
            arguments:
              parameters:
                - {name: setup, value: "{{steps.check.outputs.parameters.setup}}"}
                - {name: nodes, value: "{{inputs.parameters.nodes}}"}
      outputs:
        parameters:
          - {name: run, valueFrom: {parameter: "{{steps.knee.outputs.parameters.run}}"}}
          - {name: knee-rps, valueFrom: {parameter: "{{steps.knee.outputs.parameters.knee-rps}}"}}
          - {name: knee-low, valueFrom: {parameter: "{{steps.knee.outputs.parameters.knee-low}}"}}
          - {name: knee-high, valueFrom: {parameter: "{{steps.knee.outputs.parameters.knee-high}}"}}
          - {name: knee-bound, valueFrom: {parameter: "{{steps.knee.outputs.parameters.knee-bound}}"}}
          - {name: summary, valueFrom: {parameter: "{{steps.knee.outputs.parameters.summary}}"}}
          - {name: diagnosis, valueFrom: {parameter: "{{steps.knee.outputs.parameters.diagnosis}}"}}
          - {name: dashboard, valueFrom: {parameter: "{{steps.knee.outputs.parameters.dashboard}}"}}

    # `argo retry` repeats only the failed steps, whose deployment the exit handler has removed. They fail again at once,
    # and reopen, which failed the first time, now succeeds, so the run goes on from its saved trials.
    - name: measure
      inputs: &setup-and-surveys
        parameters: [{name: setup}, {name: surveys}]
      steps:
        - - name: attempt
            template: attempt
            continueOn: {failed: true, error: true}
            arguments: &same-nodes
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: surveys, value: "{{inputs.parameters.surveys}}"}
        - - name: reopen
            template: reopen
            when: &cut-short "{{steps.attempt.status}} != Succeeded"
            arguments: &same-run
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
        - - {name: again, template: measure, when: *cut-short, arguments: *same-nodes}

    # A resumed run may lack only its knee.
    - name: attempt
      inputs: *setup-and-surveys
      steps:
        - - {name: claim, template: claim, arguments: *same-run}
        - - name: on-nodes
            template: on-nodes
            when: "{{=jsonpath(steps.claim.outputs.parameters.next, '$.then') != 'knee'}}"
            arguments:
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: surveys, value: "{{inputs.parameters.surveys}}"}
                - {name: next, value: "{{steps.claim.outputs.parameters.next}}"}

    - name: on-nodes
      inputs:
        parameters: [{name: setup}, {name: surveys}, {name: next}]
      steps:
        # First, as deploy refuses a CPU that can't run the application.
        - - {name: hardware, template: hardware, arguments: *same-nodes}
        - - {name: deploy, template: deploy, arguments: *same-run}
        - - name: seed
            template: seed
            when: &has-data "{{=jsonpath(inputs.parameters.setup, '$.seed')}}"
            arguments: *same-run
        - - {name: verify, template: verify, when: *has-data, arguments: *same-run}
        - - name: idle
            template: idle
            when: "{{=jsonpath(inputs.parameters.setup, '$.idle')}}"
            arguments: *same-run
        - - name: search
            template: search
            arguments: &same-trial
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: next, value: "{{inputs.parameters.next}}"}

    # A node whose hardware can't be read is unknown in the result. Two levels, for the reason given at load-pods.
    - name: hardware
      inputs: *setup-and-surveys
      steps:
        - - name: nodes
            template: surveys
            continueOn: {failed: true, error: true}
            arguments: *same-nodes

    - name: surveys
      inputs: *setup-and-surveys
      steps:
        - - name: node
            template: survey
            withParam: "{{inputs.parameters.surveys}}"
            arguments:
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: hostname, value: "{{item}}"}

    # The result is saved in the cluster, so a repository that is down costs only the artifacts. Callers need
    # continueOn too, for the reason given at load-pods.
    - name: artifacts
      inputs:
        parameters: [{name: setup}, {name: nodes}]
      steps:
        - - name: report
            template: report
            continueOn: {failed: true, error: true}
            when: "{{=inputs.parameters.nodes == ''}}"
            arguments: *same-run
          - name: report-of-size
            template: report-of-size
            continueOn: {failed: true, error: true}
            when: "{{=inputs.parameters.nodes != ''}}"
            arguments: *same-run

    # Argo stops recursion at depth 100, so trials run in rounds: `trials` recurses within one, `search` over them.
    - name: search
      inputs: &setup-and-next
        parameters: [{name: setup}, {name: next}]
      steps:
        - - {name: round, template: trials, arguments: *same-trial}
        - - name: search
            template: search
            when: "{{=jsonpath(steps.round.outputs.parameters.next, '$.then') == 'round'}}"
            arguments:
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: next, value: "{{steps.round.outputs.parameters.next}}"}

    - name: trials
      inputs: *setup-and-next
      steps:
        - - name: reset
            template: reset
            when: "{{=jsonpath(inputs.parameters.next, '$.reset')}}"
            arguments: *same-trial
        # A load pod that is lost makes the trial invalid, which is for record to say.
        - - name: load
            template: load-pods
            continueOn: {failed: true, error: true}
            arguments: *same-trial
        - - name: record
            template: record
            arguments: *same-trial
        - - name: more
            template: trials
            when: "{{=jsonpath(steps.record.outputs.parameters.next, '$.then') == 'trial'}}"
            arguments:
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: next, value: "{{steps.record.outputs.parameters.next}}"}
      outputs:
        parameters:
          - name: next
            valueFrom:
              expression: >-
                steps.more.status == 'Skipped' ? steps.record.outputs.parameters.next : steps.more.outputs.parameters.next

    # A template of its own: a pod that times out while pending fails its step group whatever continueOn says.
    - name: load-pods
      inputs: *setup-and-next
      steps:
        - - name: pod
            template: load
            withParam: "{{=jsonpath(inputs.parameters.setup, '$.parts')}}"
            arguments:
              parameters:
                - {name: setup, value: "{{inputs.parameters.setup}}"}
                - {name: next, value: "{{inputs.parameters.next}}"}
                - {name: part, value: "{{item}}"}

    # Not retried, so that a bad parameter fails at once.
    - name: check
      inputs:
        parameters: [{name: nodes}]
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
        args: [step, check, "--workflow={{workflow.name}}", "--nodes={{inputs.parameters.nodes}}"]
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
      # A lost pod is replaced. A step that reports a failure has its own reason, which a retry would only delay.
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
      outputs: &next-output
        parameters:
          - {name: next, valueFrom: {path: /tmp/outputs/next, default: ""}}

    - name: reopen
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: {args: [step, reopen, *run, *uid], <<: *kneepoint}

    # Runs in Helm's image when the stores are charts.
    - name: deploy
      inputs: *setup
      timeout: &rollout-deadline "{{=jsonpath(inputs.parameters.setup, '$.rollout_deadline')}}"
      retryStrategy: *if-lost
      <<: *placed
      initContainers: &install-kneepoint
        - {name: install, args: [load, install, /tmp/bin], <<: *kneepoint}
      container:
        image: "{{=jsonpath(inputs.parameters.setup, '$.deploy_image')}}"
        command: [/tmp/bin/kneepoint]
        args: [step, deploy, *run, *uid]
        env:
          - {name: HOME, value: /tmp}
        <<: *confined

    # Not retried: seeding needs empty stores.
    - name: seed
      inputs: *setup
      timeout: 3h
      <<: *placed
      container: {args: [step, seed, *run, *uid], <<: *kneepoint}

    - name: verify
      inputs: *setup
      timeout: 1h
      retryStrategy: *if-lost
      <<: *placed
      container: {args: [step, verify, *run, *uid], <<: *kneepoint}

    - name: survey
      inputs:
        parameters: [{name: setup}, {name: hostname}]
      timeout: 5m
      volumes: *scratch
      nodeSelector: {kubernetes.io/hostname: "{{inputs.parameters.hostname}}"}
      podSpecPatch: "{{=jsonpath(inputs.parameters.setup, '$.tolerations')}}"
      container: {args: [step, survey, *run, *uid, "--hostname={{inputs.parameters.hostname}}"], <<: *kneepoint}

    - name: idle
      inputs: *setup
      timeout: 7h
      retryStrategy: *if-lost
      <<: *placed
      container: {args: [step, idle, *run, *uid], <<: *kneepoint}

    - name: reset
      inputs: *setup-and-next
      timeout: *rollout-deadline
      retryStrategy: &once-more {limit: 1, retryPolicy: Always}
      <<: *placed
      container: {args: [step, reset, *run, *uid], <<: *kneepoint}

    - name: load
      inputs:
        parameters: [{name: setup}, {name: next}, {name: part}]
      metadata:
        labels:
          kneepoint.io/run: "{{=jsonpath(inputs.parameters.setup, '$.run')}}"
          kneepoint.io/trial: "{{=jsonpath(inputs.parameters.next, '$.trial')}}"
      serviceAccountName: kneepoint-load
      timeout: "{{=jsonpath(inputs.parameters.next, '$.deadline')}}"
      volumes: *scratch
      # A request gives the generator its share of a busy node. A limit would throttle it.
      podSpecPatch: |
        <<: {{=jsonpath(inputs.parameters.setup, '$.placement')}}
        containers:
          - name: main
            resources: {requests: {cpu: 400m, memory: "{{=jsonpath(inputs.parameters.next, '$.memory')}}"}}
      initContainers: *install-kneepoint
      container:
        image: "{{=jsonpath(inputs.parameters.setup, '$.load_image')}}"
        command: [/tmp/bin/kneepoint]
        args:
          - load
          - &trial "--trial={{=jsonpath(inputs.parameters.next, '$.trial')}}"
          - "--part={{inputs.parameters.part}}"
          - "--rate={{=jsonpath(inputs.parameters.next, '$.rate')}}"
          - "--duration={{=jsonpath(inputs.parameters.next, '$.duration')}}"
          - "--warmup={{=jsonpath(inputs.parameters.next, '$.warmup')}}"
          - "--namespace={{=jsonpath(inputs.parameters.setup, '$.namespace')}}"
          - --work-dir=/tmp
        env:
          - name: KNEEPOINT_LOAD
            valueFrom:
              configMapKeyRef:
                name: "{{=jsonpath(inputs.parameters.setup, '$.record')}}"
                key: "load-{{workflow.uid}}.json"
                optional: true
        <<: *confined

    - name: record
      inputs: *setup-and-next
      timeout: 10m
      retryStrategy: *once-more
      <<: *placed
      container: {args: [step, record, *run, *uid, *trial], <<: *kneepoint}
      outputs: *next-output

    - name: knee
      inputs: *setup
      timeout: 10m
      retryStrategy: *once-more
      <<: *placed
      container: {args: [step, knee, *run, *uid], <<: *kneepoint}
      outputs:
        parameters:
          - {name: run, valueFrom: {path: /tmp/outputs/run, default: ""}}
          - {name: knee-rps, valueFrom: {path: /tmp/outputs/knee-rps, default: ""}}
          - {name: knee-low, valueFrom: {path: /tmp/outputs/knee-low, default: ""}}
          - {name: knee-high, valueFrom: {path: /tmp/outputs/knee-high, default: ""}}
          - {name: knee-bound, valueFrom: {path: /tmp/outputs/knee-bound, default: ""}}
          - {name: summary, valueFrom: {path: /tmp/outputs/summary, default: ""}}
          - {name: diagnosis, valueFrom: {path: /tmp/outputs/diagnosis, default: ""}}
          - {name: dashboard, valueFrom: {path: /tmp/outputs/dashboard, default: ""}}

    - name: annotate
      inputs: *setup
      timeout: 10m
      retryStrategy: *if-lost
      <<: *placed
      container: {args: [step, annotate, *run, *uid], <<: *kneepoint}

    # Left unpacked, the Argo UI shows them.
    - name: report
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: {args: [step, report, *run, *uid], <<: *kneepoint}
      outputs:
        artifacts:
          - {name: report, globalName: report, path: /tmp/outputs/report.html, archive: {none: {}}}
          - {name: result, globalName: result, path: /tmp/outputs/result.json, archive: {none: {}}}
          - name: trials
            globalName: trials
            path: /tmp/outputs/trials.csv
            archive: {none: {}}
            optional: true
          - {name: scores, globalName: scores, path: /tmp/outputs/scores.csv, archive: {none: {}}, optional: true}
          - {name: traces, globalName: traces, path: /tmp/outputs/traces, optional: true}
          - {name: generator, globalName: generator, path: /tmp/outputs/generator, optional: true}

    # A scale-out's sizes would overwrite one another's as artifacts of the workflow.
    - name: report-of-size
      inputs: *setup
      timeout: 10m
      <<: *placed
      container: {args: [step, report, *run, *uid], <<: *kneepoint}
      outputs:
        artifacts:
          - {name: report, path: /tmp/outputs/report.html, archive: {none: {}}}
          - {name: result, path: /tmp/outputs/result.json, archive: {none: {}}}
          - {name: trials, path: /tmp/outputs/trials.csv, archive: {none: {}}, optional: true}
          - {name: scores, path: /tmp/outputs/scores.csv, archive: {none: {}}, optional: true}
          - {name: traces, path: /tmp/outputs/traces, optional: true}
          - {name: generator, path: /tmp/outputs/generator, optional: true}

    - name: gate
      timeout: 10m
      retryStrategy: *if-lost
      <<: *unplaced
      container: {args: [step, gate, *uid], <<: *kneepoint}

    - name: finish
      timeout: 15m
      retryStrategy: *once-more
      <<: *unplaced
      container: {args: [step, finish, *uid], <<: *kneepoint}
      outputs:
        parameters:
          - {name: partial, valueFrom: {path: /tmp/outputs/partial, default: ""}}

    - name: sizes
      timeout: 10m
      <<: *unplaced
      container: {args: [step, sizes, "--workflow={{workflow.name}}"], <<: *kneepoint}
      outputs:
        parameters:
          - {name: sizes, valueFrom: {path: /tmp/outputs/sizes, default: ""}}

    - name: scaling
      timeout: 10m
      retryStrategy: *if-lost
      <<: *unplaced
      container: {args: [step, scaling, "--workflow={{workflow.name}}"], <<: *kneepoint}
      outputs:
        parameters:
          - {name: scaling, globalName: scaling, valueFrom: {path: /tmp/outputs/scaling, default: ""}}
          - {name: summary, globalName: summary, valueFrom: {path: /tmp/outputs/summary, default: ""}}
