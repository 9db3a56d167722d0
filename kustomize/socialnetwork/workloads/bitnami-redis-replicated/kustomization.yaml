# Bitnami's Redis primary and read replicas, for the home timeline.
# A chart writes its namespace into host names, and kustomize leaves its output alone, so the namespace is set here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
components: [../../components/placement]
helmCharts:
  - name: redis
    version: 22.0.7
    repo: oci://registry-1.docker.io/bitnamicharts
    releaseName: home-timeline-redis
    namespace: socialnetwork
    additionalValuesFiles: [values.yaml]
    valuesMerge: replace
    valuesInline: {fullnameOverride: home-timeline-redis, nameOverride: home-timeline-redis}
patches:
  # Not a value: the chart also pastes its command value into a script.
  - target: {kind: StatefulSet}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/command
        value:
          - sh
          - -c
          - |
            ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
            exec "$0" "$@"
          - /bin/bash
