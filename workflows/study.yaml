apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: study
  annotations:
    workflows.argoproj.io/description: Finds the knees of several variants of one run, and compares them.
spec:
  entrypoint: study
  onExit: finish
  serviceAccountName: kneepoint-step
  imagePullSecrets:
    - name: "{{workflow.parameters.pull-secret}}"
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  # kustomization.yaml replaces these with all of benchmark's, and adds the one in study-variants.yaml.
  arguments:
    parameters:
      - {name: kneepoint-image, value: kneepoint.local/kneepoint:0.1.0}
      - {name: pull-secret, value: ""}

  templates:
    - name: study
      dag:
        tasks:
          - name: check
            templateRef: {name: benchmark-steps, template: check}
            arguments: {parameters: [{name: template, value: study}]}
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
