# Follows upstream, and needs keeper. A service of upstream's that starts while its Redis cluster forms keeps part of
# the slot map for good, and fails a share of its requests. The builtin services wait by themselves.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: {kind: Deployment, name: (home-timeline|user-timeline|social-graph)-service}
