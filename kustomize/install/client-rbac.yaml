# The account of load clients outside the cluster. It has no token until `kneepoint client kubeconfig` asks for one.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kneepoint-client
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kneepoint-client
rules:
  # Trials on offer. guards.yaml limits an update to taking one and renewing it.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kneepoint-client
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kneepoint-client}
subjects:
  - {kind: ServiceAccount, name: kneepoint-client}
---
# Bound by the deploy step, in the namespace of a run with load-from=outside alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kneepoint-client
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [kneepoint.app], verbs: [get]}
