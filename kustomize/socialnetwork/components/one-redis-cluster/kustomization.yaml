# Follows redis-clusters or bitnami-redis-clusters. The builtin application's keys don't collide, so one cluster does.
# Upstream's do: its home and user timelines merge, as they do under its own chart.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: stores
    behavior: merge
    literals:
      - USER_TIMELINE_REDIS_URL=redis-cluster://redis-cluster:6379
      - REDIS_CLUSTERS=redis-cluster:6379
patches:
  - target: {labelSelector: app.kubernetes.io/name=user-timeline-redis-cluster}
    patch: "{$patch: delete, kind: any, metadata: {name: any}}"
