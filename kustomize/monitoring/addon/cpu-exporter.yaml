# Reads the CPU counters of each node and its pods often enough for a trial of a few seconds.
# Without it, figures come from the kubelet and the cluster's node-exporter, which need a trial of about a minute.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cpu-exporter
  labels:
    app.kubernetes.io/name: cpu-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cpu-exporter
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cpu-exporter
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: cpu-exporter
          image: kneepoint.local/kneepoint:0.1.0
          imagePullPolicy: IfNotPresent
          command: [kneepoint, cpu-exporter, --sys=/host/sys]
          env:
            - {name: GOMAXPROCS, value: "1"}
          ports:
            - {name: metrics, containerPort: 9100}
          readinessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # A container's own /sys shows only its own cgroup and network.
            - {name: host-sys, mountPath: /host/sys, readOnly: true}
      volumes:
        - name: host-sys
          hostPath: {path: /sys, type: Directory}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: cpu-exporter
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: cpu-exporter
  podMetricsEndpoints:
    - port: metrics
      # The shortest trial, one that is aborted after 5 s, then holds two readings.
      interval: 2s
      honorTimestamps: true
      trackTimestampsStaleness: true
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: node
        # A cgroup stays the same series when this pod is replaced.
        - action: labeldrop
          regex: container|endpoint|namespace|pod
---
# What every pod of a node uses is for Prometheus alone to read.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cpu-exporter
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: cpu-exporter
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              app.kubernetes.io/name: prometheus
      ports:
        - {port: metrics}
