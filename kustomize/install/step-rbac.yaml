# The account of every step but the load pods.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kneepoint-step
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kneepoint-step
rules:
  - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
  # Parameters, and the load pods' fate. guards.yaml limits a patch to the title and description.
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [get, patch]}
  # The submit form gives every default as if it had been typed.
  - {apiGroups: [argoproj.io], resources: [workflowtemplates], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  # Saved results, and users' applications and edge lists.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, create, update]}
  # The Secrets that parameters and the artifact repository name.
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
  # Trials on offer to clients outside the cluster.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, create, delete]}
  # What would refuse a load pod.
  - {apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kneepoint-step
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kneepoint-step}
subjects:
  - {kind: ServiceAccount, name: kneepoint-step}
---
# Cluster-wide, a step can choose nodes, make a run's namespace, and bind the roles that are meant for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kneepoint-namespaces
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, create, delete]}
  # To see whether a running Service may be loaded, and which pods it has.
  - {apiGroups: [""], resources: [services], verbs: [get]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  # To name the policy that keeps a step from Prometheus.
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [create]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [kneepoint-step, kneepoint-load, kneepoint-client]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kneepoint-namespaces
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kneepoint-namespaces}
subjects:
  - {kind: ServiceAccount, name: kneepoint-step}
---
# Bound by the deploy step, in the run's namespace alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kneepoint-step
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, deletecollection]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, create, patch]}
  - {apiGroups: [""], resources: [secrets, services, serviceaccounts], verbs: [create, patch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, limitranges], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [list, create, patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, create, patch, deletecollection]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, patch]}
  # A namespace that is kept is closed to clients outside the cluster.
  - apiGroups: ["", networking.k8s.io]
    resources: [services, networkpolicies]
    resourceNames: [kneepoint-outside, kneepoint-outside-barrier]
    verbs: [delete]
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], resourceNames: [kneepoint-client], verbs: [delete]}
  # Only an event says why a StatefulSet's pod was refused.
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # Each node benchmark's servers make way for the next's.
  - {apiGroups: [apps], resources: [statefulsets], verbs: [deletecollection]}
