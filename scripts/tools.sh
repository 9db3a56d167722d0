#!/usr/bin/env bash
# Installs the pinned tools into the cache. It needs no root and installs nothing on the host.
# Usage: tools.sh [dev | lab | full-lab | all | toolbox ARCH]
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/installers.sh
source "$root/scripts/lib/installers.sh"

argo=github.com/argoproj/argo-workflows/v4
operator=github.com/prometheus-operator/prometheus-operator

# common_tools serve both the tests and the lab.
common_tools() {
  step linters "10 s" conda "golangci-lint shellcheck yamllint conftest kustomize helm kubectl" \
    "golangci-lint=$GOLANGCI_LINT_VERSION" "shellcheck=$SHELLCHECK_VERSION" "yamllint=$YAMLLINT_VERSION" \
    "conftest=$CONFTEST_VERSION" "kustomize=$KUSTOMIZE_VERSION" "kubernetes-helm=$HELM_VERSION" \
    "kubernetes-client=$KUBERNETES_VERSION"
  step servers "10 s" conda "k6 mongod mongos redis-server redis-cli" \
    "k6=$K6_VERSION" "mongodb=$MONGODB_VERSION" "redis-server=$REDIS_VERSION"
  step debian-dev "10 s" debian "memcached nginx thrift wrk" "$DEBIAN_DEV_PACKAGES"
  step argo "7 min" argo_programs "$ARGO_VERSION"
  toolbox "$(go env GOHOSTARCH)"
}

browser() { step chromium "30 s" chromium "$DEBIAN_BROWSER_PACKAGES"; }

toolbox() { step "toolbox/$1" "20 s" debian_system "$1" "$DEBIAN_TOOLBOX_PACKAGES"; }

lab_tools() {
  step kubernetes "10 s" conda \
    "kubeadm kube-apiserver kube-controller-manager kube-scheduler kube-proxy kubelet coredns" \
    "kubernetes-server=$KUBERNETES_VERSION" "coredns=$COREDNS_VERSION"
  step debian-lab "20 s" debian "conntrack containerd containerd-shim-runc-v2 ctr ip iptables iptables-restore
    iptables-save prometheus-pushgateway qemu-aarch64-static runc socat" "$DEBIAN_LAB_PACKAGES"
  # Debian's etcd is too old for Argo's watches.
  step etcd "1 min" go_program etcd "go.etcd.io/etcd/server/v3@$ETCD_VERSION"
  step jaeger "5 min" go_program jaeger "github.com/jaegertracing/jaeger/cmd/jaeger@$JAEGER_MODULE_VERSION"
  step operator "3 min" operator_programs "$PROMETHEUS_OPERATOR_VERSION"
  # Debian's Prometheus has no Kubernetes service discovery.
  prometheus_program prometheus "6 min"
  # Debian's node_exporter can't choose among the hwmon chips.
  step node-exporter "1 min" go_program node_exporter "github.com/prometheus/node_exporter@$NODE_EXPORTER_VERSION"
  step seaweedfs "10 s" conda weed "seaweedfs=$SEAWEEDFS_VERSION"
}

# full_lab_tools are the registry and the enforcer of NetworkPolicies.
full_lab_tools() {
  step debian-full-lab "10 s" debian "docker-registry ipset" "$DEBIAN_FULL_LAB_PACKAGES"
  step kube-router "1 min" kube_router "$KUBE_ROUTER_VERSION" "$ARGO_VERSION"
}

# prometheus_program NAME USUAL_TIME gives each the same tags, so that promtool reuses what Prometheus's build compiled.
prometheus_program() {
  step "$1" "$2" go_program "$1" "github.com/prometheus/prometheus/cmd/$1@$PROMETHEUS_MODULE_VERSION" \
    "-X github.com/prometheus/common/version.Version=$PROMETHEUS_VERSION" remove_all_sd,enable_kubernetes_sd
}

# chromium PACKAGES unpacks the headless browser. It sees only its own fonts, so pages lay out alike on every host.
install_chromium() {
  local libraries
  install_debian "" "$1"
  libraries=$(debian_libraries "$PWD/root")
  cat >fonts.conf <<END
<fontconfig>
  <dir>$PWD/root/usr/share/fonts</dir>
  <cachedir>$PWD/font-cache</cachedir>
  <alias><family>sans-serif</family><prefer><family>Liberation Sans</family></prefer></alias>
  <alias><family>sans</family><prefer><family>Liberation Sans</family></prefer></alias>
  <alias><family>system-ui</family><prefer><family>Liberation Sans</family></prefer></alias>
  <alias><family>serif</family><prefer><family>Liberation Serif</family></prefer></alias>
  <alias><family>monospace</family><prefer><family>Liberation Mono</family></prefer></alias>
</fontconfig>
END
  cat >chromium <<END
#!/bin/sh
export LD_LIBRARY_PATH='$libraries:${libraries%:*}/pulseaudio' FONTCONFIG_FILE='$PWD/fonts.conf'
exec '$PWD/root/usr/lib/chromium/chromium-headless-shell' "\$@"
END
  chmod +x chromium
  ./chromium --version
  link_programs chromium
}

# argo_programs VERSION builds Argo's three programs and keeps its manifests.
install_argo_programs() {
  go mod init tool
  go get -tool "$argo"/cmd/{workflow-controller,argoexec,argo}@"$1"
  # A module archive holds neither symbolic links nor the built web UI, and Argo needs both to compile.
  cp -r --no-preserve=mode "$(go list -m -f '{{.Dir}}' "$argo")" src
  ln -s signal_darwin.go src/workflow/executor/osspecific/signal_linux.go
  mkdir -p src/ui/dist/app
  touch src/ui/dist/app/index.html
  go mod edit -replace "$argo=./src"
  build_tool -ldflags "-s -w -X $argo.version=$1 -X $argo.gitTag=$1 -X $argo.gitTreeState=clean" \
    -o bin/ "$argo"/cmd/{workflow-controller,argoexec,argo}
  mv src/manifests manifests
  rm -rf src
  link_programs bin/*
}

# operator_programs VERSION builds the Prometheus Operator and keeps its manifests.
install_operator_programs() {
  local source
  go mod init tool
  go get -tool "$operator"/cmd/{operator,prometheus-config-reloader}@"$1"
  build_tool -ldflags '-s -w' -o bin/ "$operator"/cmd/{operator,prometheus-config-reloader}
  mv bin/operator bin/prometheus-operator
  source=$(go list -m -f '{{.Dir}}' "$operator")
  cp -r --no-preserve=mode "$source/example/prometheus-operator-crd" crds
  cp -r --no-preserve=mode "$source/example/rbac/prometheus-operator" manifests
  link_programs bin/*
}

# kube_router VERSION ARGO_VERSION takes Argo's versions of the libraries that both use, which are compiled already.
install_kube_router() {
  local package=github.com/cloudnativelabs/kube-router/v2/cmd/kube-router
  go mod init tool
  go get "$argo@$2"
  go get -tool "$package@$1"
  build_tool -ldflags '-s -w' -o bin/ "$package"
  link_programs bin/*
}

# step NAME USUAL_TIME INSTALLER ARGUMENT... runs an installer in an empty folder, unless it already finished there
# with the same arguments. The stamp is written last, so an interrupted step starts again.
step() {
  local name=$1 usual_time=$2 installer=install_$3 dir=$cache/tools/$1 stamp
  shift 3
  stamp=$({ echo "$@" && declare -f "$installer"; } | fingerprint)
  [[ ! -f $dir/.stamp || $(<"$dir/.stamp") != "$stamp" ]] || return 0

  check_host
  say "installing $name (about $usual_time; log in $dir.log)"
  rm -rf "$dir"
  mkdir -p "$dir"
  # A subshell tested by `if` or `||` would ignore errexit.
  set +e
  (
    set -e
    cd "$dir"
    "$installer" "$@"
  ) 2>&1 | tee "$dir.log" | heartbeat "$name"
  local status=$?
  set -e
  if ((status != 0)); then
    tail -n 20 "$dir.log" >&2
    die "could not install $name; the whole log is in $dir.log"
  fi
  echo "$stamp" >"$dir/.stamp"
}

# heartbeat NAME reports twice a minute until its input ends.
heartbeat() {
  until timeout --foreground 30 cat >/dev/null; do say "still installing $1"; done
}

check_host() {
  local missing=()
  has go || missing+=("Go is missing: install $(grep '^go ' "$root/go.mod") or later")
  has micromamba || [[ $installer == install_debian_system ]] ||
    missing+=("micromamba is missing: put it on PATH; it installs the conda-forge packages")
  has apt-get && has dpkg-deb || missing+=("apt is missing: some tools are Debian packages, so use Debian or a derivative")
  ((${#missing[@]} == 0)) || die "${missing[@]}"
}

main() {
  local group=${1:-all}
  [[ $group =~ ^(dev|lab|full-lab|all)$ || $group:$# == toolbox:2 ]] ||
    die "unknown group '$group': use dev, lab, full-lab, all or toolbox ARCH"
  mkdir -p "$cache/bin" "$cache/tools"
  exec 9>"$cache/tools/lock"
  if ! flock --nonblock 9; then
    say "waiting for another installation into $cache"
    flock 9
  fi
  export GOWORK=off
  if [[ $group == toolbox ]]; then
    toolbox "$2"
    return
  fi
  common_tools
  if [[ $group == dev || $group == all ]]; then browser; fi
  if [[ $group != dev ]]; then lab_tools; fi
  if [[ $group == full-lab || $group == all ]]; then full_lab_tools; fi
  if [[ $group == all ]]; then prometheus_program promtool "1 min"; fi
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
