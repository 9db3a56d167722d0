#!/usr/bin/env bash
# Renders manifests and applies the policies to them.
#   offline   the kustomize trees, and each topology of the builtin application on the official images
#   external  each topology that needs Bitnami's charts or upstream's Lua, with a server-side dry run as well
#   kube-prometheus  only renders kustomize/monitoring, with a server-side dry run
# Offline, external needs CHARTS, a folder of the three unpacked charts (each with common 2.31.4 in its charts/), and
# UPSTREAM, a checkout or archive of DeathStarBench's pinned commit.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
kneepoint=${KNEEPOINT:-$root/bin/kneepoint}
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# render NAME FLAG... leaves the policies to conftest.
render() {
  echo "rendering $1"
  "$kneepoint" render --check=false "${@:2}" >"$out/$1.yaml"
}

# render_topologies APP STORES FLAG...
render_topologies() {
  local app=$1 stores=$2 mongodb redis memcached
  for mongodb in standalone sharded; do
    for redis in standalone cluster one-cluster replicated; do
      # For the builtin application, cluster is one already.
      [[ $app/$redis != builtin/one-cluster ]] || continue
      [[ $stores/$mongodb/$redis != bitnami/standalone/standalone ]] || continue
      for memcached in standalone spread mcrouter; do
        render "$app-$stores-$mongodb-$redis-$memcached" --nodes 3 --app "$app" --stores "$stores" \
          --mongodb "$mongodb" --redis "$redis" --memcached "$memcached" "${@:3}"
      done
    done
  done
}

apply_policies() {
  conftest test --policy "$root/policies" "$out"
}

offline() {
  local tree
  conftest fmt --check "$root/policies"
  conftest verify --policy "$root/policies"
  # install holds the templates of workflows/, with their namespace. kubectl has an older kustomize, and is what users apply with.
  for tree in "$root"/kustomize/{install,profiler,monitoring/{addon,network-policies},calibration,socialnetwork/overlays/*}; do
    kubectl kustomize "$tree" >"$out/plain-${tree##*/}.yaml"
  done
  render calibration --app calibration
  render_topologies builtin official
  apply_policies
}

external() {
  # A dry run needs a namespace that exists. Nothing is stored in it.
  local file flags=(--namespace default --charts "${CHARTS:-}" --upstream-source "${UPSTREAM:-}")
  kubectl get namespace default >/dev/null
  render_topologies builtin bitnami "${flags[@]}"
  render_topologies upstream official "${flags[@]}"
  render_topologies upstream bitnami "${flags[@]}"
  apply_policies
  for file in "$out"/*.yaml; do
    echo "dry run of $(basename "$file" .yaml)"
    kubectl apply --server-side --dry-run=server --validate=strict --filename "$file" >/dev/null
  done
}

# kube_prometheus renders kustomize/monitoring, on the copy of the release in KUBE_PROMETHEUS if that is set.
kube_prometheus() {
  local kinds
  mkdir "$out/kustomize"
  cp -r "$root/kustomize/monitoring" "$out/kustomize"
  cp -r "$root"/{alerts,dashboards} "$out"
  if [[ -n ${KUBE_PROMETHEUS:-} ]]; then
    if [[ ! -f $KUBE_PROMETHEUS/kustomization.yaml || ! -d $KUBE_PROMETHEUS/manifests ]]; then
      echo "error: KUBE_PROMETHEUS is '$KUBE_PROMETHEUS': give a checkout of kube-prometheus" >&2
      exit 1
    fi
    mkdir "$out/release"
    cp -r "$KUBE_PROMETHEUS"/{kustomization.yaml,manifests} "$out/release"
    sed -i 's|- https://.*/kube-prometheus?.*|- ../../release|' "$out/kustomize/monitoring/kustomization.yaml"
  fi
  # Under other names each object is judged as new, and not as a change to a namesake that this cluster has.
  echo '{resources: [monitoring], nameSuffix: -dry-run}' >"$out/kustomize/kustomization.yaml"
  kustomize build "$out/kustomize" >"$out/all.yaml"
  echo "rendered $(grep -c '^kind:' "$out/all.yaml") objects"
  # A dry run stores no definition and no namespace, so the objects that need them must find them there.
  kinds=$(kubectl api-resources --api-group monitoring.coreos.com --output name)
  if [[ $kinds != *alertmanagers* ]] || ! kubectl get namespace monitoring >/dev/null; then
    echo "error: the dry run needs the namespace monitoring and the Prometheus Operator's definitions, as the lab has" >&2
    exit 1
  fi
  kubectl apply --server-side --force-conflicts --dry-run=server --validate=strict --filename "$out/all.yaml" >"$out/accepted"
  echo "the server accepts $(wc -l <"$out/accepted") objects"
}

case ${1:-} in
offline) offline ;;
kube-prometheus) kube_prometheus ;;
external) external ;;
*)
  echo "usage: $0 offline|external|kube-prometheus" >&2
  exit 2
  ;;
esac
