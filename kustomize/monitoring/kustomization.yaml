# All the monitoring for a cluster that has none: kube-prometheus, fitted to benchmarks, and the add-on.
# Beside an existing Prometheus use `make install`, which applies only addon/. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - https://github.com/prometheus-operator/kube-prometheus?ref=v0.18.0&timeout=300s
  - addon
  - network-policies
patches:
  - path: grafana-dashboards.yaml
  # The exporters mount host paths, which a cluster's default Pod Security level may forbid.
  - patch: |
      apiVersion: v1
      kind: Namespace
      metadata: {name: monitoring, labels: {pod-security.kubernetes.io/enforce: privileged}}
  # These work harder during a trial, so they keep off the measured nodes.
  - target: {kind: Prometheus, name: k8s}
    patch: |
      - op: add
        path: /spec/affinity
        value:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                preference: {matchExpressions: [{key: kneepoint.io/role, operator: In, values: [load]}]}
      - op: add
        path: /spec/tolerations
        value: [{key: kneepoint.io/role, operator: Equal, value: load}]
  - target: {kind: Deployment, name: grafana}
    patch: |
      - op: add
        path: /spec/template/spec/affinity
        value:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                preference: {matchExpressions: [{key: kneepoint.io/role, operator: In, values: [load]}]}
      - op: add
        path: /spec/template/spec/tolerations
        value: [{key: kneepoint.io/role, operator: Equal, value: load}]
  # The release's limit of 200Mi is below what Grafana 13 takes when idle. Its compression of replies, which is on by
  # default since 13.0, makes it grow further: https://github.com/grafana/grafana/issues/123017.
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: grafana, namespace: monitoring}
      spec:
        template:
          spec:
            containers:
              - name: grafana
                env: [{name: GF_SERVER_ENABLE_GZIP, value: "false"}]
                resources: {requests: {memory: 384Mi}, limits: {memory: 1Gi}}
  # A rate needs two samples inside a trial.
  - target: {kind: ServiceMonitor, name: node-exporter}
    patch: |
      - {op: replace, path: /spec/endpoints/0/interval, value: 5s}
  # The limit on node-exporter's proxy was set for a third as many scrapes.
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: node-exporter, namespace: monitoring}
      spec:
        template:
          spec:
            containers:
              - name: kube-rbac-proxy
                resources: {limits: {cpu: 60m}}
  # Nothing here uses prometheus-adapter, and it would take the metrics API from a cluster's metrics-server.
  - target: {labelSelector: app.kubernetes.io/name=prometheus-adapter}
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: {name: any}
