apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: scale-out
  annotations:
    workflows.argoproj.io/description: Runs the benchmark on each node count in turn, and reports speed-up and efficiency.
    kneepoint.io/nodes-value: 1,2,3
    kneepoint.io/nodes-description: Numbers of measured nodes, such as 1,2,3. The cluster needs one more, for the load.
spec:
  entrypoint: scale-out
  onExit: finish
  serviceAccountName: kneepoint-step
  imagePullSecrets:
    - name: "{{workflow.parameters.pull-secret}}"
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  # kustomization.yaml replaces these with all of benchmark's.
  arguments:
    parameters:
      - {name: kneepoint-image, value: kneepoint.local/kneepoint:0.1.0}
      - {name: pull-secret, value: ""}

  templates:
    - name: scale-out
      dag:
        tasks:
          - name: check
            templateRef: {name: benchmark-steps, template: sizes}
          - name: size
            template: size
            depends: check
            arguments:
              parameters:
                - {name: sizes, value: "{{tasks.check.outputs.parameters.sizes}}"}

    # Measures the first of the sizes, then goes on to the rest, or reports. In a loop, `argo retry` would start them all at once.
    - name: size
      inputs:
        parameters: [{name: sizes}]
      annotations:
        workflows.argoproj.io/display-name: "nodes-{{=int(fromJSON(inputs.parameters.sizes)[0])}}"
      dag:
        target: "{{=inputs.parameters.sizes contains ',' ? 'size' : 'scaling'}}"
        tasks:
          - name: check
            templateRef: {name: benchmark-steps, template: check}
            arguments:
              parameters:
                - {name: nodes, value: "{{=int(fromJSON(inputs.parameters.sizes)[0])}}"}
          - name: search
            templateRef: {name: benchmark-steps, template: search}
            depends: check
            arguments:
              parameters:
                - {name: setup, value: "{{tasks.check.outputs.parameters.setup}}"}
                - {name: surveys, value: "{{tasks.check.outputs.parameters.surveys}}"}
          # Runs whatever came of the search. Naming check gives it a parent after `argo stop`, as `argo retry` needs.
          - name: tear-down
            templateRef: {name: benchmark-steps, template: finish}
            depends: check || !check || search
          - name: size
            template: size
            depends: &torn-down tear-down || !tear-down
            arguments:
              parameters:
                - {name: sizes, value: "{{=fromJSON(inputs.parameters.sizes)[1:]}}"}
          - name: scaling
            templateRef: {name: benchmark-steps, template: scaling}
            depends: *torn-down

    - name: finish
      steps:
        - - name: tear-down
            templateRef: {name: benchmark-steps, template: finish}
          # Here, so that a workflow that it fails still has its outputs.
          - name: gate
            templateRef: {name: benchmark-steps, template: gate}
            when: "{{workflow.status}} == Succeeded"
