apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-exporter
  namespace: monitoring
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: node-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: node-exporter
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
      containers:
        - name: node-exporter
          image: kneepoint.local/lab/node-exporter:pinned
          args:
            - --collector.disable-defaults
            - --collector.cpu
            - --collector.cpufreq
            - --collector.diskstats
            - --collector.loadavg
            - --collector.meminfo
            - --collector.netclass
            - --collector.netclass.ignored-devices=^veth.*
            - --collector.netdev
            - --collector.netdev.device-exclude=^veth.*
            - --collector.netstat
            - --collector.pressure
            - --collector.softnet
            - --collector.stat
            - --collector.uname
          ports:
            - {name: http, containerPort: 9100}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
metadata:
  name: node-exporter
  namespace: monitoring
  labels:
    app.kubernetes.io/name: node-exporter
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: node-exporter
  ports:
    - {name: http, port: 9100, targetPort: http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: node-exporter
  namespace: monitoring
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: node-exporter
  endpoints:
    - port: http
      interval: 15s
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
