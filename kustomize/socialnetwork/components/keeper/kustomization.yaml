# The keeper serves the application's hooks: it forms the stores, writes the data and holds its snapshot. It is not measured.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [keeper.yaml]
