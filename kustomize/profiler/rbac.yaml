# A profiler reads its order from a ConfigMap, and writes its profile there.
apiVersion: v1
kind: ServiceAccount
metadata: {name: profiler, namespace: kneepoint-profiler}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: profiler, namespace: kneepoint-profiler}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: profiler, namespace: kneepoint-profiler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: profiler}
subjects:
  - {kind: ServiceAccount, name: profiler, namespace: kneepoint-profiler}
---
# guard.yaml limits which pods a step may create. A step can't change a pod, or run a command in one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kneepoint-step, namespace: kneepoint-profiler}
rules:
  - {apiGroups: [""], resources: [podtemplates], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [get, create, delete, deletecollection]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, create, patch, delete, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kneepoint-step, namespace: kneepoint-profiler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kneepoint-step}
subjects:
  - {kind: ServiceAccount, name: kneepoint-step, namespace: kneepoint}
