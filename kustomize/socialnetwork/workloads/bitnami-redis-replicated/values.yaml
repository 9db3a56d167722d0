# The chart's own images no longer pull, and it refuses any others without this setting.
global:
  security: {allowInsecureImages: true}
image: {repository: bitnamilegacy/redis, tag: 8.2.1-debian-12-r0}
networkPolicy: {enabled: false}
# A password would be made anew by each build.
auth: {enabled: false}
architecture: replication
commonConfiguration: |-
  appendonly no
  save ""
  maxclients 1000000

master: &server
  # A preset is a hard CPU limit.
  resourcesPreset: none
  resources:
    requests: {cpu: 20m, memory: 32Mi}
  # Claims would outlive the run, and a new pod has to be an empty store.
  persistence: {enabled: false}
  podAntiAffinityPreset: ""
  pdb: {create: false}
  enableServiceLinks: false
  terminationGracePeriodSeconds: 2
  livenessProbe: {enabled: false}
  readinessProbe: {initialDelaySeconds: 1, failureThreshold: 120}
replica:
  <<: *server
  replicaCount: 2
  podManagementPolicy: Parallel
  # Headless, so that reads are spread over every replica.
  service: {clusterIP: None}
