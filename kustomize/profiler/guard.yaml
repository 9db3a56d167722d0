# Whoever can submit a workflow can act as a step, so a step's pod here must run what pod.yaml runs, and nothing else.
# The policy repeats the template rather than taking it as a parameter. After an uninstall, the API server would never
# again see a change to a parameter of a built-in kind, until it was restarted.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kneepoint-profiler
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: kneepoint-profiler}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  variables:
    - name: containers
      expression: object.spec.?initContainers.orValue([]) + object.spec.containers
  validations:
    - message: a profiler's pod may set only the fields that its template sets
      expression: >-
        dyn(object.spec).all(field, field in ['activeDeadlineSeconds', 'automountServiceAccountToken', 'containers', 'dnsPolicy',
        'enableServiceLinks', 'hostPID', 'imagePullSecrets', 'initContainers', 'nodeName', 'preemptionPolicy', 'priority',
        'priorityClassName', 'restartPolicy', 'schedulerName', 'securityContext', 'serviceAccount', 'serviceAccountName',
        'terminationGracePeriodSeconds', 'tolerations', 'volumes']) &&
        variables.containers.all(c, c.terminationMessagePath == '/dev/termination-log' &&
        dyn(c).all(field, field in ['command', 'image', 'imagePullPolicy', 'name', 'resources', 'securityContext',
        'terminationMessagePath', 'terminationMessagePolicy', 'volumeMounts']))
    - message: a profiler's pod must run once, with a deadline and the profiler's account
      expression: >-
        object.spec.restartPolicy == 'Never' && has(object.spec.activeDeadlineSeconds) &&
        object.spec.serviceAccountName == 'profiler'
    - message: a profiler's pod must have the images that its namespace's annotations name
      expression: >-
        variables.containers.map(c, c.image) ==
        ['kneepoint', 'toolbox'].map(name, namespaceObject.metadata.annotations['kneepoint.io/' + name + '-image'])
    - message: a profiler's pod must have its template's commands
      expression: >-
        variables.containers.map(c, c.command) ==
        [['kneepoint', 'load', 'install', '/work'], ['/work/kneepoint', 'profiler', '/work']]
    - message: a profiler's pod must have its template's volumes
      expression: >-
        variables.containers.map(c, dyn(c.volumeMounts)) == [[{'name': 'work', 'mountPath': '/work'}],
        [{'name': 'work', 'mountPath': '/work'},
        {'name': 'token', 'mountPath': '/var/run/secrets/kubernetes.io/serviceaccount'}]] &&
        object.spec.volumes.map(v, v.name) == ['work', 'token'] && has(object.spec.volumes[0].emptyDir) &&
        dyn(object.spec.volumes[1].projected.sources) == [
        dyn({'serviceAccountToken': {'path': dyn('token'), 'expirationSeconds': dyn(3600)}}),
        dyn({'configMap': {'name': dyn('kube-root-ca.crt'), 'items': dyn([{'key': 'ca.crt', 'path': 'ca.crt'}])}})]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kneepoint-profiler
spec: {policyName: kneepoint-profiler, validationActions: [Deny]}
