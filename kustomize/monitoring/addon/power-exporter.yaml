# kube-prometheus's own node-exporter gives no watts: it has no hwmon collector, and only root may read RAPL.
# This one is on the pod network and has a job of its own, so it shares no port or series with that.
# It reads its sensors whether or not a run wants power. If you delete it, KneepointExporterMissing fires during runs.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: power-exporter
  labels:
    app.kubernetes.io/name: power-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: power-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: power-exporter
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      securityContext:
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: power-exporter
          image: quay.io/prometheus/node-exporter:v1.11.1
          imagePullPolicy: IfNotPresent
          args:
            - --path.sysfs=/host/sys
            - --collector.disable-defaults
            - --collector.rapl
            - --collector.hwmon
            # Only Ampere's power chip, under each name that it can have. Reading others, as of NVMe drives, can stall a node.
            - --collector.hwmon.chip-include=apmc0d29|apmc0d8a|hwmonslimpro|apm_xgene
            - --web.disable-exporter-metrics
          ports:
            - {name: metrics, containerPort: 9100}
          readinessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # Runtimes mask the energy counters under a container's own /sys.
            - {name: sys, mountPath: /host/sys, readOnly: true}
      volumes:
        - name: sys
          hostPath: {path: /sys, type: Directory}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: power-exporter
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: power-exporter
  podMetricsEndpoints:
    - port: metrics
      # A trial of 15 s then has intervals to spare for one in which a counter wraps.
      interval: 3s
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: node
        # A zone stays the same series when this pod is replaced.
        - action: labeldrop
          regex: container|endpoint|pod
      metricRelabelings:
        - action: keep
          sourceLabels: [__name__]
          regex: node_rapl_.*|node_hwmon_(power_watt|chip_names|sensor_label)|node_scrape_collector_success
---
# The kernel keeps energy counters from users because they are a side channel, so only this namespace and Prometheus may ask.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: power-exporter
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: power-exporter
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              app.kubernetes.io/name: prometheus
      ports:
        - {port: metrics}
