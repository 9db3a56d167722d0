# The chart's own images no longer pull, and it refuses any others without this setting.
global:
  security: {allowInsecureImages: true}
image: {repository: bitnamilegacy/mongodb-sharded, tag: 8.0.13-debian-12-r0}
networkPolicy: {enabled: false}
# The chart can turn passwords off, but then the image refuses to start. Left unset, they would be made anew by each
# build. These are public, and protect as little as the other stores' lack of any.
auth: {rootPassword: benchmark, replicaSetKey: benchmark}
# Headless, so that clients use every router.
service: {clusterIP: None}
common:
  # As for the official image, whatever image takes this one's place: with 0, MongoDB 8 won't start on Linux 6.19 or later.
  extraEnvVars: [{name: GLIBC_TUNABLES, value: glibc.pthread.rseq=1}]

configsvr:
  <<: &server
    command:
      - sh
      - -c
      - |
        ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
        exec "$0" "$@"
    # The chart's own command.
    args: [/bin/bash, /entrypoint/replicaset-entrypoint.sh]
    # A preset is a hard CPU limit.
    resourcesPreset: none
    resources:
      requests: {cpu: 20m, memory: 32Mi}
    podAntiAffinityPreset: ""
    pdb: {create: false}
    terminationGracePeriodSeconds: 2
    livenessProbe: {enabled: false}
    startupProbe: {enabled: false}
    # The chart's probe starts mongosh, which takes CPU from the pod being measured.
    customReadinessProbe:
      tcpSocket: {port: mongodb}
      periodSeconds: 5
      timeoutSeconds: 5
      failureThreshold: 120
  # Claims would outlive the run, and a new pod has to be an empty store.
  persistence: {enabled: false}
shardsvr:
  dataNode: *server
  persistence: {enabled: false}
mongos:
  <<: *server
  replicaCount: 3
  # The image's own command.
  args: [/opt/bitnami/scripts/mongodb-sharded/entrypoint.sh, /opt/bitnami/scripts/mongodb-sharded/run.sh]
  # A router that starts before the config server hangs, and the chart's probe takes the hung mongosh for a router.
  customLivenessProbe:
    tcpSocket: {port: mongodb}
    initialDelaySeconds: 120
    periodSeconds: 15
    timeoutSeconds: 10
    failureThreshold: 4
