# A config server, shards of one data node each, and routers. The keeper joins them up.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [names.yaml]
components: [../../components/measured, ../../components/mongodb-server]
patches:
  - path: roles.yaml
  # A router takes a server's flags, but has no data.
  - target: {name: mongos, kind: Deployment}
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/command/3, value: mongos}
      - {op: test, path: /spec/template/spec/containers/0/command/8, value: --dbpath=/data/db}
      - {op: remove, path: /spec/template/spec/containers/0/command/8}
  - target: {kind: Service}
    patch: |-
      - {op: add, path: /spec/clusterIP, value: None}
      - {op: add, path: /spec/publishNotReadyAddresses, value: true}
