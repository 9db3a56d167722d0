#!/usr/bin/env bash
# Installs the templates, their rights and the monitors on the cluster of the current kubeconfig.
# Usage: install.sh [NAME=VALUE...], which become this cluster's settings, and its defaults for other parameters.
# docs/install.md explains REGISTRY, PROMETHEUS, MOUNT_DASHBOARDS and PROFILER.
# An add-on that an earlier install put in another namespace stays there until uninstall.sh removes it.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

mount_dashboards=${MOUNT_DASHBOARDS:-false}
[[ $mount_dashboards =~ ^(true|false)$ ]] || die "MOUNT_DASHBOARDS is '$mount_dashboards': give true or false"
[[ ${PROFILER:-} =~ ^(true|false|)$ ]] || die "PROFILER is '$PROFILER': give true or false"
has kubectl || die "kubectl is missing: put it on PATH, or run 'make tools-dev'"
resources=$(kubectl api-resources --output name) || [[ -n $resources ]] || die "kubectl can't reach a cluster: check KUBECONFIG"
grep -qx workflowtemplates.argoproj.io <<<"$resources" || die "this cluster has no Argo Workflows: install it first"
grep -qx servicemonitors.monitoring.coreos.com <<<"$resources" ||
  die "this cluster has no Prometheus Operator: install kube-prometheus first"

defaults=("$@")
if [[ -n ${REGISTRY:-} ]]; then
  for name in kneepoint socialnetwork toolbox; do
    image=${REGISTRY%/}/$name:$(<"$root/VERSION")
    defaults+=("$name-image=$(grep -sF "$image@" "$root/dist/$name.pushed" || echo "$image")")
  done
elif [[ -z $(kubectl get nodes --selector kneepoint.io/lab --output name) ]]; then
  die "give REGISTRY=, the registry to which 'make images' pushed" \
    "if you loaded the images into the nodes yourself, give REGISTRY=kneepoint.local"
fi

# A profiler that is already installed is upgraded with the rest, as the steps and its pods must be of one version.
had_profiler=$(kubectl get namespace kneepoint-profiler --ignore-not-found --output name)
profiler=${PROFILER:-${had_profiler:+true}}
if [[ $profiler == false && -n $had_profiler ]]; then
  # The namespace goes first, so that the right to create pods in it never outlives its guard.
  kubectl delete namespace kneepoint-profiler
  kubectl delete validatingadmissionpolicybindings,validatingadmissionpolicies kneepoint-profiler --ignore-not-found
fi

monitoring=$(kubectl get prometheuses.monitoring.coreos.com,namespaces,services,deployments,networkpolicies.networking.k8s.io \
  --all-namespaces --output yaml)
manifests=$("$root/bin/kneepoint" manifests "${defaults[@]/#/--default=}" "--profiler=${profiler:-false}" \
  --beside - --prometheus "${PROMETHEUS:-}" --power-sysfs "${POWER_SYSFS:-}" <<<"$monitoring")
kubectl apply --server-side --force-conflicts --filename "$root/kustomize/install/namespace.yaml" --filename - <<<"$manifests" >/dev/null
# The add-on goes into Prometheus's namespace.
namespace=$(sed -n '/^  name: pushgateway$/ { n; s/^  namespace: //p; }' <<<"$manifests" | sort -u)

# A DaemonSet whose pods are refused is itself accepted, so ask about a pod that mounts what the exporters do.
if ! refusal=$(kubectl create --dry-run=server --namespace "$namespace" --filename - 2>&1 <<END
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "kneepoint-dry-run"},
 "spec": $(kubectl get daemonset cpu-exporter --namespace "$namespace" --output 'jsonpath={.spec.template.spec}')}
END
); then
  say "warning: the namespace $namespace refuses the exporters' pods, which mount the host's /sys read-only," \
    "so there will be no watts, and no CPU figures for short trials: $refusal"
  say "if Pod Security is the cause: kubectl label namespace $namespace --overwrite pod-security.kubernetes.io/enforce=privileged"
fi

# Left alone after the cluster's own policy has gone, one of ours would shut out every other client.
for policy in kneepoint-to-{prometheus,grafana,pushgateway,jaeger}; do
  grep -qx "  name: $policy" <<<"$manifests" ||
    kubectl delete networkpolicies.networking.k8s.io "$policy" --namespace "$namespace" --ignore-not-found
done

# Only kube-prometheus's Grafana has these mounts. kube-prometheus-stack's finds the dashboards by their label.
mounts=$(kubectl get deployment grafana --namespace "$namespace" --ignore-not-found --output 'jsonpath={..mountPath}')
if [[ $mounts != */grafana-dashboard-definitions/0/* ]]; then
  [[ $mount_dashboards == false ]] || say "mounted no dashboards, as $namespace has no Grafana of kube-prometheus"
elif [[ $mount_dashboards == true ]]; then
  kubectl patch deployment grafana --namespace "$namespace" --patch-file "$root/kustomize/monitoring/grafana-dashboards.yaml"
elif [[ $mounts != */0/kneepoint* ]]; then
  say "to see the dashboards in Grafana, install with MOUNT_DASHBOARDS=true" \
    "(that replaces Grafana's pod once, which loses its annotations, tokens and password)"
fi
[[ $profiler != true ]] || say "installed the profiler in the privileged namespace kneepoint-profiler"
say "installed in the namespaces kneepoint and $namespace of $(kubectl config current-context)"
