apiVersion: apps/v1
kind: Deployment
metadata:
  name: pushgateway
  labels:
    app.kubernetes.io/name: pushgateway
spec:
  # Its data is in memory, so a second pod would hold only part of it.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: pushgateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pushgateway
      # An autoscaler that moved this pod in a run would lose what it holds.
      annotations:
        karpenter.sh/do-not-disrupt: "true"
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: kneepoint.io/role, operator: In, values: [load]}
      tolerations:
        - {key: kneepoint.io/role, operator: Equal, value: load}
      containers:
        - name: pushgateway
          image: docker.io/prom/pushgateway:v1.11.1
          imagePullPolicy: IfNotPresent
          # The saved trials are the record, and the knee step pushes them again.
          args: [--persistence.file=]
          ports:
            - {name: http, containerPort: 9091}
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 6
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: pushgateway
  labels:
    app.kubernetes.io/name: pushgateway
spec:
  selector:
    app.kubernetes.io/name: pushgateway
  ports:
    - {name: http, port: 9091, targetPort: http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: pushgateway
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pushgateway
      app.kubernetes.io/part-of: kneepoint
  endpoints:
    - port: http
      # The knee step waits for a scrape.
      interval: 3s
      honorLabels: true
      relabelings:
        # A pushed series stays the same series when this pod is replaced.
        - action: labeldrop
          regex: container|endpoint|namespace|pod|service
        - targetLabel: instance
          replacement: pushgateway
