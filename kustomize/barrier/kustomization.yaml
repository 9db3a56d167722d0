# The start barrier, at which several load pods wait for each other, and outside clients read the time.
# It is not measured.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [barrier.yaml]
