# The chart's own images no longer pull, and it refuses any others without this setting.
global:
  security: {allowInsecureImages: true}
image: {repository: bitnamilegacy/redis-cluster, tag: 8.2.1-debian-12-r0}
networkPolicy: {enabled: false}
# A password would be made anew by each build.
usePassword: false
cluster: {nodes: 6, replicas: 1}
# Headless, so that the keeper can find every member.
service: {clusterIP: None}
pdb: {create: false}
# Claims would outlive the run, and a new pod has to be an empty store.
persistence: {enabled: false}
redis:
  useAOFPersistence: "no"
  configmap: |-
    save ""
    maxclients 1000000
  command:
    - sh
    - -c
    - |
      ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
      exec "$0" "$@"
    - /bin/bash
    - -c
  # A preset is a hard CPU limit.
  resourcesPreset: none
  resources:
    requests: {cpu: 20m, memory: 32Mi}
  podAntiAffinityPreset: ""
  terminationGracePeriodSeconds: 2
  livenessProbe: {enabled: false}
  readinessProbe: {failureThreshold: 120}
