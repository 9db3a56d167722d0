#!/usr/bin/env bash
# Removes Kneepoint, however it was installed, from the cluster of the current kubeconfig.
# The namespace kneepoint holds the results, and stays unless RESULTS=delete.
# `kubectl delete -f install.yaml` does less: it leaves runs' namespaces, the dashboards' mount and network-policies.yaml.
# A release ships this beside bin/kneepoint, so it sources nothing and keeps to what macOS has.
set -euo pipefail

kneepoint=$(dirname "$0")/../bin/kneepoint
ours=app.kubernetes.io/part-of=kneepoint

die() {
  printf 'error: %s\n' "$@" >&2
  exit 1
}

refuse_if_running() {
  local running
  grep -q '^workflows  *.* argoproj.io/' <<<"$served" || return 0
  running=$(kubectl get workflows.argoproj.io --namespace kneepoint --selector workflows.argoproj.io/completed!=true \
    --output 'jsonpath={.items[*].metadata.name}')
  [[ -z $running ]] || die "nothing was removed, as these workflows have not ended: $running" \
    "wait for them, or end them with: argo stop -n kneepoint $running"
}

# installed_resources prints each kind of object that an install makes and this cluster serves, apart from namespaces.
installed_resources() {
  local kinds
  kinds=$("$kneepoint" manifests --profiler | awk '/^apiVersion: / { api = $2 } /^kind: / && $2 != "Namespace" { print api, $2 }') || return
  awk 'NF == 2 { installed[$0]; next }
    ($(NF - 2) " " $NF) in installed { print $1 (split($(NF - 2), api, "/") == 2 ? "." api[1] : "") }' <<<"$kinds"$'\n'"$served"
}

# unmount_dashboards undoes kustomize/monitoring/grafana-dashboards.yaml.
unmount_dashboards() {
  local namespace mount mounts
  mounts=$(kubectl get deployments --all-namespaces --field-selector metadata.name=grafana --output \
    'jsonpath={range .items[*]}{.metadata.namespace} {..volumeMounts[?(@.name=="kneepoint-dashboards")].mountPath}{"\n"}{end}')
  while read -r namespace mount; do
    [[ -n $mount ]] || continue
    echo "unmounting the dashboards, which replaces the pod of Grafana in $namespace"
    kubectl patch deployment grafana --namespace "$namespace" --patch "
      spec:
        template:
          spec:
            containers: [{name: grafana, volumeMounts: [{mountPath: $mount, \$patch: delete}]}]
            volumes: [{name: kneepoint-dashboards, \$patch: delete}]"
  done <<<"$mounts"
}

results=${RESULTS:-keep}
[[ $# == 0 ]] || die "this takes no arguments; RESULTS=delete in the environment deletes the results too"
[[ $results == keep || $results == delete ]] || die "RESULTS is '$results': give keep or delete"
[[ -x $kneepoint ]] || die "$kneepoint is missing: run 'make build'"
command -v kubectl >/dev/null || die "kubectl is missing: put it on PATH"
served=$(kubectl api-resources --no-headers) || [[ -n $served ]] || die "kubectl can't reach a cluster: check KUBECONFIG"

refuse_if_running
resources=$(installed_resources | paste -s -d , -)
"$kneepoint" cleanup --kept || die "the install was left in place, as its runs could not be cleaned up: mend that, and run this again"
unmount_dashboards
# This goes first, so that the right to create privileged pods in it never outlives its guard.
kubectl delete namespace kneepoint-profiler --ignore-not-found
kubectl delete "$resources" --all-namespaces --selector "$ours"
if [[ $results == delete ]]; then
  kubectl delete namespace kneepoint --ignore-not-found
  echo "removed Kneepoint and its results from $(kubectl config current-context)"
else
  echo "removed Kneepoint from $(kubectl config current-context); any results are still in the namespace kneepoint"
fi
