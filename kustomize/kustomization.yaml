# All of Kneepoint but its namespace, for a cluster with Argo and kube-prometheus. `make dist` renders it as install.yaml.
# `make install` takes the same parts, and fits them to any Prometheus. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - install
  - monitoring/addon
  # The policies for Prometheus and Grafana are left out: on pods that have no policy yet, they would shut out every other client.
  - monitoring/network-policies/jaeger.yaml
  - monitoring/network-policies/pushgateway.yaml
