apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: scale-out
  annotations:
    workflows.argoproj.io/description: A study over node counts, which reports speed-up and efficiency.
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
            templateRef: {name: benchmark-steps, template: check}
            arguments: {parameters: [{name: template, value: scale-out}]}
          - name: search
            templateRef: {name: benchmark-steps, template: search}
            depends: check
            arguments:
              parameters:
                - {name: setup, value: "{{tasks.check.outputs.parameters.setup}}"}
                - {name: surveys, value: "{{tasks.check.outputs.parameters.surveys}}"}

    - name: finish
      steps:
        - - name: tear-down
            templateRef: {name: benchmark-steps, template: finish}
          # Here, so that a workflow that it fails still has its outputs.
          - name: gate
            templateRef: {name: benchmark-steps, template: gate}
            when: "{{workflow.status}} == Succeeded"
