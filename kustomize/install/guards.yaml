# RBAC can't limit a right to create by name or label, or a patch by field. These policies do, and match no account but ours.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kneepoint-step
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, DELETE]}
      - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], resources: [rolebindings], operations: [CREATE]}
  matchConditions:
    - {name: a-step, expression: "request.userInfo.username == 'system:serviceaccount:kneepoint:kneepoint-step'"}
  variables:
    - name: target
      expression: >-
        request.resource.resource == 'rolebindings' ? dyn(namespaceObject) : (request.operation == 'DELETE' ? oldObject : object)
  validations:
    - message: a Kneepoint step may make, delete and take rights in only the namespace of a run
      expression: >-
        variables.target.metadata.name.startsWith('kp-') && has(variables.target.metadata.labels) &&
        'kneepoint.io/workflow-uid' in variables.target.metadata.labels
    # A step may run pods there, and a privileged one would be root on its node.
    - message: a run's namespace must enforce the Pod Security level baseline
      expression: >-
        request.operation == 'DELETE' || (variables.target.metadata.?labels[?'pod-security.kubernetes.io/enforce'].orValue('') ==
        'baseline' && !('pod-security.kubernetes.io/enforce-version' in variables.target.metadata.labels))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kneepoint-step
spec: {policyName: kneepoint-step, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kneepoint-title
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [argoproj.io], apiVersions: ["*"], resources: [workflows], operations: [UPDATE]}
  matchConditions:
    - {name: a-step, expression: "request.userInfo.username == 'system:serviceaccount:kneepoint:kneepoint-step'"}
  variables:
    # Each level of the object, before and after, with the keys that may differ. The API server writes managedFields.
    - name: levels
      expression: >-
        [dyn(object), dyn(oldObject)].map(o,
        [o, o.metadata, has(o.metadata.annotations) ? o.metadata.annotations : dyn({})])
    - name: free
      expression: >-
        [['metadata'], ['annotations', 'managedFields'],
        ['workflows.argoproj.io/title', 'workflows.argoproj.io/description']]
  validations:
    - message: a Kneepoint step may change only a workflow's title and description
      expression: >-
        [0, 1, 2].all(level, variables.levels.all(one, variables.levels.all(other, one[level].all(key,
        key in variables.free[level] || (key in other[level] && other[level][key] == one[level][key])))))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kneepoint-title
spec: {policyName: kneepoint-title, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kneepoint-load
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}
  matchConditions:
    - {name: a-load-pod, expression: "request.userInfo.username == 'system:serviceaccount:kneepoint:kneepoint-load'"}
  validations:
    - message: a load pod may save only a part of a trial, or a node test's scores
      expression: object.metadata.name.matches('^(trial-[0-9]+-part-[0-9]+|kneepoint-[a-z0-9-]+[.]scores-[0-9a-f]+)$')
    - message: a load pod may save only in the namespace of its own workflow
      expression: >-
        request.userInfo.extra['authentication.kubernetes.io/pod-name'][0].startsWith(
        namespaceObject.metadata.labels['kneepoint.io/workflow'] + '-')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kneepoint-load
spec: {policyName: kneepoint-load, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kneepoint-client
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: [UPDATE]}
  matchConditions:
    - {name: a-client, expression: "request.userInfo.username == 'system:serviceaccount:kneepoint:kneepoint-client'"}
  validations:
    - message: a client may save only a part of a trial
      expression: request.operation == 'UPDATE' || object.metadata.name.matches('^trial-[0-9]+-part-[0-9]+$')
    # An order tells other clients what to send, and where.
    - message: a client may only take or renew a trial that is on offer
      expression: >-
        request.operation == 'CREATE' || (has(oldObject.metadata.labels) && 'kneepoint.io/offer' in oldObject.metadata.labels &&
        object.metadata.labels == oldObject.metadata.labels && object.metadata.annotations == oldObject.metadata.annotations &&
        !has(object.metadata.finalizers))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kneepoint-client
spec: {policyName: kneepoint-client, validationActions: [Deny]}
