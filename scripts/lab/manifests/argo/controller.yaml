apiVersion: apps/v1
kind: Deployment
metadata:
  name: workflow-controller
  namespace: argo
spec:
  strategy:
    type: Recreate
  template:
    spec:
      containers:
        - name: workflow-controller
          image: kneepoint.local/lab/argo:pinned
          args: [--executor-image=kneepoint.local/lab/argoexec:pinned]
          env:
            # As the manual sets it. At the level info, the executor adds lines to every step's log.
            - {name: ARGO_LOGLEVEL, value: warn}
            - {name: DEFAULT_REQUEUE_TIME, value: (ARGO_REQUEUE)}
            # There is one controller, and it would exit if a saturated machine made it miss a renewal.
            - {name: LEADER_ELECTION_DISABLE, value: "true"}
            # These are off in the version of client-go that Argo is released with.
            - {name: KUBE_FEATURE_WatchListClient, value: "false"}
            - {name: KUBE_FEATURE_InOrderInformersBatchProcess, value: "false"}
