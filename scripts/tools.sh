#!/usr/bin/env bash
# Installs the pinned tools into the cache. It needs no root and installs nothing on the host.
# Usage: tools.sh [dev | lab | full-lab | all | toolbox ARCH]
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/installers.sh
source "$root/scripts/lib/installers.sh"
# shellcheck source=scripts/lib/go-tools.sh
source "$root/scripts/lib/go-tools.sh"

for_tests() { [[ $group == dev || $group == all ]]; }
for_lab() { [[ $group != dev ]]; }
for_full_lab() { [[ $group == full-lab || $group == all ]]; }

# argo_first compiles the Kubernetes libraries, which the operator, Prometheus and kube-router then reuse.
argo_first() {
  go_step argo "4 min" argo "$ARGO_VERSION"
  for_lab || return 0
  go_step operator "1 min" operator "$PROMETHEUS_OPERATOR_VERSION" "$PROMETHEUS_OPERATOR_CLIENT_VERSION"
  if for_full_lab; then
    go_step kube-router "1 min" go_program kube-router "github.com/cloudnativelabs/kube-router/v2@$KUBE_ROUTER_VERSION" /cmd/kube-router
  fi
}

# packages_first waits on the network while Argo compiles, and leaves what needs the Kubernetes libraries for last.
packages_first() {
  common_packages
  if for_tests; then test_packages; fi
  for_lab || return 0
  lab_packages
  go_step jaeger "2 min" jaeger "$JAEGER_MODULE_VERSION"
  # Debian's and conda-forge's etcd are too old for Argo's watches.
  go_step etcd "30 s" go_program etcd "go.etcd.io/etcd/server/v3@$ETCD_VERSION" ""
  # Debian's node_exporter can't choose among the hwmon chips.
  go_step node-exporter "20 s" node_exporter "$NODE_EXPORTER_VERSION"
  # Debian's Prometheus has no Kubernetes service discovery, and conda-forge's is version 2.
  prometheus_program prometheus "1 min"
  if for_tests; then prometheus_program promtool "30 s"; fi
}

common_packages() {
  step clients "10 s" conda "kustomize kubectl helm" \
    "kustomize=$KUSTOMIZE_VERSION" "kubernetes-client=$KUBERNETES_VERSION" "kubernetes-helm=$HELM_VERSION"
  step servers "10 s" conda "k6 mongod mongos redis-server redis-cli" \
    "k6=$K6_VERSION" "mongodb=$MONGODB_VERSION" "redis-server=$REDIS_VERSION"
  step debian-servers "10 s" debian "memcached nginx" "$DEBIAN_SERVER_PACKAGES"
}

test_packages() {
  step linters "10 s" conda "golangci-lint shellcheck yamllint conftest" \
    "golangci-lint=$GOLANGCI_LINT_VERSION" "shellcheck=$SHELLCHECK_VERSION" "yamllint=$YAMLLINT_VERSION" \
    "conftest=$CONFTEST_VERSION"
  step node "10 s" conda "node npm" "nodejs=$NODEJS_VERSION"
  step debian-dev "10 s" debian "qemu-aarch64-static thrift wrk" "$DEBIAN_DEV_PACKAGES"
  step chromium "30 s" chromium "$DEBIAN_BROWSER_PACKAGES"
  toolbox "$(go env GOHOSTARCH)"
}

lab_packages() {
  step kubernetes "10 s" conda \
    "kubeadm kube-apiserver kube-controller-manager kube-scheduler kube-proxy kubelet coredns" \
    "kubernetes-server=$KUBERNETES_VERSION" "coredns=$COREDNS_VERSION"
  step debian-lab "10 s" debian "conntrack containerd containerd-shim-runc-v2 ctr ip iptables iptables-restore
    iptables-save prometheus-pushgateway runc socat" "$DEBIAN_LAB_PACKAGES"
  step seaweedfs "10 s" conda weed "seaweedfs=$SEAWEEDFS_VERSION"
  if for_full_lab; then step debian-full-lab "10 s" debian "docker-registry ipset" "$DEBIAN_FULL_LAB_PACKAGES"; fi
}

toolbox() { step "toolbox/$1" "20 s" debian_system "$1" "$DEBIAN_TOOLBOX_PACKAGES"; }

# prometheus_program NAME USUAL_TIME
prometheus_program() { go_step "$1" "$2" prometheus "$1" "$PROMETHEUS_MODULE_VERSION" "$PROMETHEUS_VERSION"; }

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

# go_step is a step that is also redone when the shared libraries or the compiler's flags change.
go_step() {
  local step_inputs
  step_inputs=$(shared_libraries && echo "$lab_tags" && declare -f lab_build build_tool)
  step "$@"
}

# step NAME USUAL_TIME INSTALLER ARGUMENT... runs an installer in an empty folder, unless it already finished there
# with the same arguments. The stamp is written last, so an interrupted step starts again.
step() {
  local name=$1 usual_time=$2 installer=install_$3 dir=$cache/tools/$1 stamp
  shift 3
  stamp=$({ echo "$@" && declare -f "$installer" && printf %s "${step_inputs:-}"; } | fingerprint)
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
  together argo_first packages_first
}

[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
