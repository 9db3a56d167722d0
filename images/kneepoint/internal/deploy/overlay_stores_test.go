package deploy

import (
	"strings"
	"testing"
)

func TestOverlayCannotNameAStoreOutsideTheRun(t *testing.T) {
	o := withOverlay(t, map[string]string{"kustomization.yaml": `
configMapGenerator:
  - name: stores
    behavior: merge
    literals:
      - USER_MONGODB_URI=mongodb://root:hidden@db.shop:27017/?tls=true
      - HOME_TIMELINE_REDIS_URL=redis://192.0.2.1:6379
      - USER_TIMELINE_REDIS_URL=redis://user-timeline-redis.run-7.svc:6379/1
      - SOCIAL_GRAPH_REDIS_URL=redis://cache.social-graph-redis:6379
      - USER_MEMCACHED_ADDR=user-memcached:11211,cache.example:11211
      - MONGODB_SHARDS=a/user-mongodb:27017,b/shard.shop.svc:27017
secretGenerator:
  - {name: more, literals: ["MONGODB_URI=mongodb://prefixed:27017", "url=redis://referred:6379"]}
patches:
  - patch: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: keeper}, spec: {template: {spec: {
        hostAliases: [{ip: 192.0.2.2, hostnames: [user-mongodb]}],
        containers: [{name: main, envFrom: [{prefix: MEDIA_, secretRef: {name: more}}], env: [
          {name: SOCIAL_GRAPH_REDIS_URL, valueFrom: {secretKeyRef: {name: more, key: url}}},
          {name: POST_STORAGE_MEMCACHED_ADDR, value: "$(HOST):11211"}]}]}}}}
  - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: user-service}, spec: {template: {spec: {dnsPolicy: Default}}}}"
`})
	o.App = "builtin"
	_, err := Render(t.Context(), o)
	refused := []string{
		"USER_MONGODB_URI names db.shop,", "names 192.0.2.1,", "names cache.social-graph-redis,", "names cache.example,", "names shard.shop.svc,",
		"MEDIA_MONGODB_URI names prefixed,", "names referred,", "names $(HOST),", "keeper has hostAliases", "user-service has the dnsPolicy Default",
	}
	for _, words := range refused {
		wantError(t, err, words)
	}
	if err != nil && (strings.Count(err.Error(), "\n") != len(refused) || strings.Contains(err.Error(), "hidden")) {
		t.Errorf("it refuses an own store, or shows a password: %v", err)
	}
}
