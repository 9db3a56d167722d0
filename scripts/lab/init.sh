#!/usr/bin/env bash
# The lab's first process. lab.sh starts it in new PID and mount namespaces, so ending it ends everything.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lab/state.sh
source "$root/scripts/lab/state.sh"
# shellcheck source=scripts/lab/cgroups.sh
source "$root/scripts/lab/cgroups.sh"
# shellcheck source=scripts/lab/control-plane.sh
source "$root/scripts/lab/control-plane.sh"
# shellcheck source=/dev/null
source "$state/settings"

# Each line is a name, a port on the host's loopback, and its address in the lab.
relays="api $API_PORT $bridge_ip:6443
argo $ARGO_PORT argo-server.argo.svc.cluster.local:2746
prometheus $PROMETHEUS_PORT prometheus-k8s.monitoring.svc.cluster.local:9090
jaeger $JAEGER_PORT jaeger.monitoring.svc.cluster.local:16686"
if full; then relays+=$'\n'"registry $REGISTRY_PORT $registry_address"; fi

# on_host_network opens the ports, then leaves that network for good. Unix sockets carry the connections across,
# so the lab has no link to the host.
on_host_network() {
  local host_pid record name port
  ((BASHPID == 1)) || die "only lab.sh starts this script"
  read -r host_pid _ </proc/self/stat
  record=$(identity "$host_pid")
  join_cgroups control-plane
  # kube-proxy needs this module's settings before anything has made the kernel load it.
  [[ -e /proc/sys/net/netfilter/nf_conntrack_tcp_timeout_established ]] || modprobe nf_conntrack
  mount -t proc proc /proc
  while read -r name port _; do
    socat "TCP4-LISTEN:$port,bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=128" "UNIX-CONNECT:$name.sock" &
  done <<<"$relays"
  exec unshare --net "$0" "$record"
}

on_lab_network() {
  local index
  echo "nameserver $bridge_ip" >resolv.conf
  mount --bind resolv.conf /etc/resolv.conf
  # Others enter these namespaces once this record exists.
  echo "$1" >init

  ip link set lo up
  ip link add br0 address 02:00:00:00:00:01 type bridge
  ip address add "$bridge_ip/24" dev br0
  ip link set br0 up
  echo 1 >/proc/sys/net/ipv4/ip_forward

  start_api_server
  if full; then start_registry; fi
  for index in $(seq 0 "$NODES"); do start_node "$index"; done
  ip route add "$service_cidr" via "$(node_ip 0)"
  start_relays
  start_controllers
  supervise
}

# The relays connect from the load node, as no NetworkPolicy keeps a node from its own pods.
start_relays() {
  local name address
  while read -r name _ address; do
    daemon "relay-$name" nsenter --target "$(<load/pid)" --net socat "UNIX-LISTEN:$name.sock,fork,backlog=128" "TCP4:$address,nodelay"
  done <<<"$relays"
}

start_node() {
  local name pid
  name=$(node_name "$1")
  mkdir -p "$name"
  daemon "$name" unshare --net --mount --uts --ipc --pid --fork --mount-proc --kill-child "$root/scripts/lab/node.sh" "$1"
  pid=$!
  while [[ /proc/$pid/ns/net -ef /proc/1/ns/net ]]; do sleep 0.05; done
  echo "$pid" >"$name/pid"
  ip link add "$name" type veth peer name eth0 netns "$pid"
  ip link set "$name" master br0 up
  ip route add "$(node_pod_cidr "$1")" via "$(node_ip "$1")"
}

cd "$state"
if (($# == 0)); then on_host_network; else on_lab_network "$1"; fi
