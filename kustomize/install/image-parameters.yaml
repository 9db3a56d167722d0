# The templates name their images in parameters and settings. This lets the `images` of any kustomization above replace them.
images:
  - {kind: WorkflowTemplate, path: "spec/arguments/parameters[]/value"}
  - {kind: ConfigMap, path: data/socialnetwork-image}
  - {kind: ConfigMap, path: data/wrk2-image}
  - {kind: ConfigMap, path: data/k6-image}
  - {kind: ConfigMap, path: data/helm-image}
  - {kind: ConfigMap, path: data/toolbox-image}
  - {kind: ConfigMap, path: data/memtier-image}
  - {kind: ConfigMap, path: data/fortio-image}
  - {kind: ConfigMap, path: data/cassandra-image}
