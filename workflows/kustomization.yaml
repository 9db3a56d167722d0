apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - benchmark.yaml
  - benchmark-steps.yaml
  - study.yaml
  - scale-out.yaml
  - node-benchmarks.yaml
  - settings.yaml
replacements:
  # Every template's pods have benchmark's settings. Each target has one name, as kubectl 1.34 matches no pattern there.
  - source: {name: benchmark, fieldPath: spec.podSpecPatch}
    targets:
      - {select: {name: study}, fieldPaths: [spec.podSpecPatch], options: {create: true}}
      - {select: {name: scale-out}, fieldPaths: [spec.podSpecPatch], options: {create: true}}
      - {select: {name: node-benchmarks}, fieldPaths: [spec.podSpecPatch], options: {create: true}}
  - source: {name: benchmark, fieldPath: spec.podMetadata}
    targets:
      - {select: {name: study}, fieldPaths: [spec.podMetadata], options: {create: true}}
      - {select: {name: scale-out}, fieldPaths: [spec.podMetadata], options: {create: true}}
      - {select: {name: node-benchmarks}, fieldPaths: [spec.podMetadata], options: {create: true}}
  - source: {name: benchmark, fieldPath: spec.podGC}
    targets:
      - {select: {name: study}, fieldPaths: [spec.podGC], options: {create: true}}
      - {select: {name: scale-out}, fieldPaths: [spec.podGC], options: {create: true}}
      - {select: {name: node-benchmarks}, fieldPaths: [spec.podGC], options: {create: true}}
  # study and scale-out take every parameter of benchmark, the latter with a list for nodes.
  # Without ^ and $, share-nodes would match too.
  - source: {name: benchmark, fieldPath: spec.arguments.parameters}
    targets:
      - select: {name: study}
        fieldPaths: [spec.arguments.parameters]
      - select: {name: scale-out}
        fieldPaths: [spec.arguments.parameters]
  - source: {name: scale-out, fieldPath: "metadata.annotations.[kneepoint.io/nodes-value]"}
    targets:
      - select: {name: scale-out}
        fieldPaths: ["spec.arguments.parameters.[name=^nodes$].value"]
  - source: {name: scale-out, fieldPath: "metadata.annotations.[kneepoint.io/nodes-description]"}
    targets:
      - select: {name: scale-out}
        fieldPaths: ["spec.arguments.parameters.[name=^nodes$].description"]
# Unlike a patch, a transformer comes after the replacements.
transformers:
  - "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: variants}, target: {name: study}, path: study-variants.yaml}"
