apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - upstream/cluster-install-no-crds
patches:
  - path: controller.yaml
  - path: controller-config.yaml
  - path: server.yaml
