apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      # An autoscaler that moved the pod would empty a store, or change the layout, in mid-trial.
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        karpenter.sh/do-not-disrupt: "true"
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kneepoint.io/role, operator: NotIn, values: [load]}
      # Unlike anti-affinity, a spread ignores pods that are terminating, and allows several replicas on a node.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          # A node that the pod can't use must not count as the emptiest.
          nodeAffinityPolicy: Honor
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
