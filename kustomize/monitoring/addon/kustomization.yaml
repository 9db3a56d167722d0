# What Kneepoint adds to the monitoring namespace of a kube-prometheus installation.
# It renders offline, and `make install` fits it to the cluster's own Prometheus.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: monitoring
labels:
  - pairs:
      app.kubernetes.io/part-of: kneepoint
resources:
  - ../../../alerts
  - ../../../dashboards
  - cadvisor-monitor.yaml
  - check-rights.yaml
  - cpu-exporter.yaml
  - discovery-rights.yaml
  - jaeger.yaml
  - power-exporter.yaml
  - pushgateway.yaml
  - socialnetwork-monitor.yaml
configMapGenerator:
  - name: jaeger
    files:
      - config.yaml=jaeger-config.yaml
