# The parts of kube-prometheus that a run reads, under its names and labels.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/part-of: kube-prometheus
resources:
  - kubelet.yaml
  - node-exporter.yaml
  - prometheus.yaml
  - prometheus-policy.yaml
  - prometheus-rights.yaml
