apiVersion: apps/v1
kind: Deployment
metadata:
  name: argo-server
  namespace: argo
spec:
  template:
    spec:
      containers:
        - name: argo-server
          image: kneepoint.local/lab/argo:pinned
          args: [server, --secure=false, --auth-mode=client]
          env:
            # These are off in the version of client-go that Argo is released with.
            - {name: KUBE_FEATURE_WatchListClient, value: "false"}
            - {name: KUBE_FEATURE_InOrderInformersBatchProcess, value: "false"}
          readinessProbe:
            httpGet:
              scheme: HTTP
            initialDelaySeconds: 0
            periodSeconds: 5
            timeoutSeconds: 5
