# DeathStarBench's published images in place of the builtin application. The front ends also mount the
# upstream-* ConfigMaps of Lua, which `kneepoint render` adds.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: nginx
    behavior: replace
    files: [nginx.conf, media-frontend.conf]
patches:
  - path: root.yaml
    target: {kind: Deployment, name: nginx-thrift|media-frontend|.*-service}
  - path: configure.yaml
    target: {kind: Deployment, name: nginx-thrift|.*-service}
  - path: service.yaml
    target: {kind: Deployment, name: .*-service}
  - path: commands.yaml
  - path: frontends.yaml
  - target: {kind: Deployment, name: .*-service}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/command/0, value: sh}
      - {op: add, path: /spec/template/spec/containers/0/command/1, value: -c}
      - op: add
        path: /spec/template/spec/containers/0/command/2
        value: |
          ulimit -Sn 1048576 2>/dev/null || ulimit -Sn "$(ulimit -Hn)"
          exec "$0" "$@"
