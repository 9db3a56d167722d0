# shellcheck shell=bash disable=SC2154 # common.sh and images.sh set the paths.
# The images that the lab packs in place of published ones, which it cannot pull.
# A stand-in holds the program, its libraries and, if the published image has a shell, dash. It skips the entrypoint script.
# When you change an image's pin, check its line in traits against that image's Dockerfile.

# traits IMAGE prints the packer's flags for what the published image sets, by its Dockerfile at the version in the comment.
# Variables that only say what the build downloads are left out.
traits() {
  case $1 in
  mongo) # 8.0.23
    echo -user 0 -account mongodb:999 -env HOME=/data/db -env GLIBC_TUNABLES=glibc.pthread.rseq=0 \
      -env MONGO_MAJOR=8.0 -env MONGO_VERSION=8.0.23
    ;;
  redis) echo -user 0 -account redis:999 -workdir /data -env REDIS_VERSION=8.8.0 ;;           # 8.8.0
  memcached) echo -user memcache -account memcache:11211 -env MEMCACHED_VERSION=1.6.39 ;;     # 1.6.39
  nginx) echo -user 0 -account nginx:101 -stop-signal SIGQUIT -env NGINX_VERSION=1.28.0 ;;    # 1.28.0
  k6) echo -user 12345 -account k6:12345 -workdir /home/k6 ;;                                 # 1.8.1
  helm) echo -user 0 -workdir /apps ;;                                                        # 3.19.0
  node-exporter) echo -user nobody ;;                                                         # 1.11.1
  pushgateway) echo -user 65534 -workdir /pushgateway ;;                                      # 1.11.1
  jaeger) echo -user 10001 -env JAEGER_LISTEN_HOST=0.0.0.0 ;;                                 # 2.12.0
  prometheus) echo -user nobody -workdir /prometheus ;;                                       # 3.13.5
  prometheus-operator) echo -user 65534 ;;                                                    # 0.92.1
  argo) echo -user 8737 -workdir /home/argo ;;                                                # 4.0.5
  argoexec) echo -user 0 ;;                                                                   # 4.0.5
  *) die "scripts/lab/stand-ins.sh doesn't say how the image $1 runs" ;;
  esac
}

# Argo's images are distroless. The others are built on Debian, Ubuntu, Alpine or BusyBox.
has_shell() { [[ $1 != argo* ]]; }

# supply_lab_images supplies what the lab itself runs. scripts/lab/manifests uses these names.
supply_lab_images() {
  local bin=$cache/bin debian=$cache/tools/debian-lab/root monitoring
  build_packer
  monitoring=$(kustomize build "$root/kustomize/monitoring/addon")
  go_build lab_build ./scripts/pause "$images/bin/pause"
  supply all kneepoint.local/lab/pause:pinned "$images/bin/pause:/pause"
  supply all kneepoint.local/lab/busybox:pinned "$(debian_program "$debian" busybox):/bin/busybox"
  stand_in all kneepoint.local/lab/node-exporter:pinned "$bin/node_exporter:/bin/node_exporter"
  stand_in all kneepoint.local/lab/argoexec:pinned "$bin/argoexec:/bin/argoexec"
  stand_in load kneepoint.local/lab/argo:pinned "$bin/argo:/bin/argo" "$bin/workflow-controller:/bin/workflow-controller"
  stand_in load kneepoint.local/lab/prometheus-operator:pinned "$bin/prometheus-operator:/bin/operator" \
    "$bin/prometheus-config-reloader:/bin/prometheus-config-reloader"
  stand_in load kneepoint.local/lab/prometheus:pinned "$bin/prometheus:/bin/prometheus"
  supply load kneepoint.local/lab/seaweedfs:pinned "$bin/weed:/bin/weed"
  stand_in_each all node-exporter "$monitoring" "$bin/node_exporter:/bin/node_exporter"
  stand_in_each load jaeger "$monitoring" "$bin/jaeger:/bin/jaeger"
  stand_in_each load pushgateway "$monitoring" "$(debian_program "$debian" prometheus-pushgateway):/bin/pushgateway"
}

# supply_stand_ins supplies the published images that a run uses.
supply_stand_ins() {
  local bin=$cache/bin debian=$cache/tools/debian-servers/root application libraries
  application=$(kustomize build "$root/kustomize/socialnetwork/overlays/1-node")
  libraries=$(debian_libraries "$debian")
  stand_in_each all k6 "$(<"$root/workflows/settings.yaml")" "$bin/k6:/usr/bin/k6"
  stand_in_each load helm "$(<"$root/workflows/settings.yaml")" "$bin/helm:/usr/bin/helm"
  stand_in_each application mongo "$application" "$bin/mongod:/usr/bin/mongod" "$bin/mongos:/usr/bin/mongos"
  stand_in_each application redis "$application" "$bin/redis-server:/usr/local/bin/redis-server"
  LD_LIBRARY_PATH=$libraries stand_in_each application memcached "$application" \
    "$(debian_program "$debian" memcached):/usr/local/bin/memcached"
  LD_LIBRARY_PATH=$libraries stand_in_each application nginx "$application" "$(debian_program "$debian" nginx):/usr/sbin/nginx"
}

# stand_in_each NODES IMAGE MANIFESTS PROGRAM... takes every name that the manifests give that image.
stand_in_each() {
  local names name
  names=$(grep -oE "[a-z0-9.-]+(/[a-z0-9._-]+)*/$2:[A-Za-z0-9._-]+" <<<"$3" | sort -u) ||
    die "the manifests name no image of $2, with its registry and tag"
  for name in $names; do stand_in "$1" "$name" "${@:4}"; done
}

# stand_in NODES NAME PROGRAM...
stand_in() {
  local image line flags programs=("${@:3}")
  image=$(basename "${2%:*}")
  line=$(traits "$image")
  read -ra flags <<<"$line"
  if has_shell "$image"; then programs+=(/bin/dash:/bin/sh); fi
  supply "$1" "$2" "${flags[@]}" "${programs[@]}"
}
