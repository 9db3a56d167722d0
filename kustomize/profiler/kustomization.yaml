# The optional install that flame-graph=true needs. It runs nothing: a step starts the pods, for one trial.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/part-of: kneepoint}
configurations:
  - guarded-images.yaml
# `make install` and `make dist` keep this order, so that the guard is applied before the right that it limits.
resources:
  - guard.yaml
  - namespace.yaml
  - pod.yaml
  - rbac.yaml
