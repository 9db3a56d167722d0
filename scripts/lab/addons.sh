# shellcheck shell=bash disable=SC2154 # common.sh and state.sh set the paths.
# Argo Workflows and monitoring: their own manifests from the cache, fitted to the lab by scripts/lab/manifests.

apply() { kubectl apply --server-side --force-conflicts "$@" >/dev/null; }

# install_definitions installs the custom resource definitions, which take seconds and change only with the tools.
install_definitions() {
  local kind files=()
  [[ ! -f $state/definitions ]] || return 0
  # The lab runs no Alertmanager, but a dry run of kube-prometheus holds one.
  for kind in alertmanagers prometheuses servicemonitors podmonitors probes scrapeconfigs prometheusrules; do
    files+=(--filename "$cache/tools/operator/crds/monitoring.coreos.com_$kind.yaml")
  done
  for kind in "$cache"/tools/argo/manifests/base/crds/full/argoproj.io_*.yaml; do files+=(--filename "$kind"); done
  await "the API server" kubectl get --raw /readyz
  apply --validate=false "${files[@]}"
  await "the resource definitions" kubectl wait --for condition=Established customresourcedefinitions --all
  touch "$state/definitions"
}

install_addons() {
  local dir=$state/manifests
  rm -rf "$dir"
  cp -r "$root/scripts/lab/manifests" "$dir"
  mkdir "$dir/argo/upstream"
  cp -r "$cache"/tools/argo/manifests/{base,cluster-install-no-crds} "$dir/argo/upstream"
  cp -r "$cache/tools/operator/manifests" "$dir/operator/upstream"
  # The add-on goes first: a Prometheus that starts without its monitors may take three minutes to notice them.
  apply --filename "$dir/namespaces.yaml"
  install -d -m 755 "$power_sysfs"
  kustomize build "$root/kustomize/monitoring/addon" >"$dir/addon/upstream.yaml"
  kustomize build "$dir/addon" | apply --filename -
  kustomize build "$dir" | sed "s/(ARGO_REQUEUE)/$ARGO_REQUEUE/; s/(PROMETHEUS_VERSION)/v$PROMETHEUS_VERSION/" |
    apply --filename -
}

# install_kneepoint supplies our images and installs, with the generator that the lab has as the default.
install_kneepoint() {
  local default=generator=k6 site=(PROMETHEUS= MOUNT_DASHBOARDS= PROFILER=true "POWER_SYSFS=$power_sysfs")
  [[ $WRK2 == none ]] || default=wrk2-image=$(wrk2_image "$WRK2")
  if full; then
    make --silent --directory "$root" images install "REGISTRY=$(registry_host)/team" "DEFAULTS=$default" "${site[@]}" \
      "ARCHES=$(go env GOHOSTARCH)" REPRODUCIBLE=false 9>&-
    remove_outdated_pulls
  else
    supply_project_images
    install -D "$images/bin/kneepoint" "$root/bin/kneepoint"
    env REGISTRY= "${site[@]}" "$root/scripts/install.sh" "$default"
  fi
}

# Argo mounts the repository's Secret from the workflow's namespace, so a cluster's admin has to copy it there.
copy_artifact_secret() {
  local data
  data=$(kubectl get secret seaweedfs --namespace argo --output 'jsonpath={.data}')
  printf 'apiVersion: v1\nkind: Secret\nmetadata: {name: seaweedfs, namespace: kneepoint}\ndata: %s\n' "$data" | apply --filename -
}

await_addons() {
  local namespace
  say "waiting for Argo and monitoring"
  for namespace in argo monitoring; do
    await "the pods of $namespace" kubectl rollout status --namespace "$namespace" --timeout 5s deployments,daemonsets
  done
  await "Prometheus to scrape the Pushgateway, the kubelets and node-exporter" scraping
}

scraping() {
  local query="count(up{job=~'pushgateway|node-exporter|kneepoint-cadvisor|cpu-exporter'}==1)"
  # Prometheus's NetworkPolicy shuts out the API server's proxy, so kubectl is only an HTTP client here.
  kubectl --kubeconfig /dev/null --server "http://127.0.0.1:$PROMETHEUS_PORT" get --raw "/api/v1/query?query=$query" |
    grep -F "\"$((3 * (NODES + 1) + 1))\"]"
}
