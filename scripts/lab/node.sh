#!/usr/bin/env bash
# One Kubernetes node, as the first process of the namespaces that init.sh made for it.
# Usage: node.sh INDEX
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

index=$1
name=$(node_name "$index")
dir=$state/$name

mount_cgroups_v1() {
  local controllers controller point
  umount --recursive /sys/fs/cgroup
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while read -r controllers _; do
    point=/sys/fs/cgroup/${controllers#name=}
    mkdir "$point"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$point"
    if [[ $controllers == *,* ]]; then
      for controller in ${controllers//,/ }; do ln -s "$point" "/sys/fs/cgroup/$controller"; done
    fi
  done <"$state/cgroups"
}

mount_cgroups_v2() {
  umount --recursive /sys/fs/cgroup
  mount -t sysfs sysfs /sys
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  delegate_controllers /sys/fs/cgroup daemons
}

mount_folders() {
  local content=/var/lib/containerd/io.containerd.content.v1.content
  mkdir -p "$dir"/{lib/containerd,log,content,cni}
  mount -t tmpfs tmpfs /run
  mount --bind "$dir/lib" /var/lib
  mount --bind "$dir/log" /var/log
  # Unmounting a container's root flushes the whole file system beneath it, so that is kept in memory.
  mount -t tmpfs tmpfs /var/lib/containerd
  mkdir "$content"
  mount --bind "$dir/content" "$content"
}

# The kubelet insists on these host-wide settings. It sees private copies, and the host's stay as they are.
mask_host_settings() {
  local setting copy
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    copy=/run/$(basename "${setting%=*}")
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
  done
}

join_network() {
  local other
  echo "$name" >/proc/sys/kernel/hostname
  until ip link show eth0 &>/dev/null; do sleep 0.05; done
  ip link set lo up
  ip address add "$(node_ip "$index")/24" dev eth0
  ip link set eth0 up
  # This ends at the bridge, which has no default route.
  ip route add default via "$bridge_ip"
  for other in $(seq 0 "$NODES"); do
    ((other == index)) || ip route add "$(node_pod_cidr "$other")" via "$(node_ip "$other")"
  done
  echo 1 >/proc/sys/net/ipv4/ip_forward
}

# Under containerd 2's systemd unit, pods inherit systemd's limits on open files: 1,024, which they may raise to 524,288.
# An older containerd raises its own soft limit and passes that on, so here the limits are in each container's spec.
write_container_spec() {
  local hard
  hard=$(ulimit -Hn)
  ((hard < 524288)) || hard=524288
  ctr oci spec | sed -E "/RLIMIT_NOFILE/,/}/ { s/(\"hard\": )[0-9]+/\1$hard/; s/(\"soft\": )[0-9]+/\11024/; }" >"$dir/container.json"
}

start_runtime() {
  write_container_spec
  if full; then
    mkdir -p "$dir/registries/$(registry_host)"
    echo "[host.\"http://$registry_address\"]" >"$dir/registries/$(registry_host)/hosts.toml"
  fi
  cat >"$dir/cni/10-lab.conflist" <<END
{"cniVersion": "1.0.0", "name": "lab", "plugins": [{"type": "ptp",
  "ipam": {"type": "host-local", "subnet": "$(node_pod_cidr "$index")", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >"$dir/containerd.toml" <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "/var/lib/containerd-opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "kneepoint.local/lab/pause:pinned"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
base_runtime_spec = "$dir/container.json"
[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "$dir/registries"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$cache/tools/debian-lab/root/usr/lib/cni"
conf_dir = "$dir/cni"
END
  daemon "$name-containerd" containerd --config "$dir/containerd.toml"
}

start_kubelet() {
  local labels=kneepoint.io/lab=true
  ((index > 0)) || labels+=,kneepoint.io/role=load
  cat >"$dir/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $pki/ca.crt}}
cgroupDriver: cgroupfs
clusterDNS: [$bridge_ip]
clusterDomain: cluster.local
resolvConf: $state/resolv.conf
failSwapOn: false
maxPods: 250
kubeAPIQPS: 200
kubeAPIBurst: 400
oomScoreAdj: $(</proc/self/oom_score_adj)
volumePluginDir: /var/lib/kubelet/plugins-exec
# A removed stand-in could not be pulled again, and the disk's free space is the host's concern.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
END
  await_api_server
  # The connection tracking table's size is host-wide.
  daemon "$name-kube-proxy" kube-proxy --kubeconfig "$admin" --proxy-mode iptables --cluster-cidr "$pod_cidr" \
    --conntrack-max-per-core 0 --oom-score-adj "$(</proc/self/oom_score_adj)"
  daemon "$name-kubelet" kubelet --config "$dir/kubelet.yaml" --kubeconfig "$admin" --node-ip "$(node_ip "$index")" \
    --node-labels "$labels"
}

enforce_network_policies() {
  # kube-router needs the kernel's ipset, and the iptables modules NFLOG, physdev and set. It refuses a blocked connection
  # at once, where some enforcers drop it. It rewrites every rule whenever a pod comes or goes, which cost four nodes
  # 58 CPU seconds in a run of one trial on two busy cores. So time the pipeline with FULL=false.
  # kube-router exits unless its node is registered.
  kubectl --kubeconfig "$admin" wait "node/$name" --for create --timeout 10m
  daemon "$name-kube-router" kube-router --kubeconfig "$admin" --hostname-override "$name" \
    --service-cluster-ip-range "$service_cidr" --cache-sync-timeout 5m \
    --run-firewall --run-router=false --run-service-proxy=false --enable-cni=false
}

main() {
  ((BASHPID == 1)) || die "only init.sh starts this script"
  if (($# == 1)); then
    # The node's cgroup becomes the root of what it sees.
    join_cgroups "$name"
    exec unshare --cgroup "$0" "$index" nested
  fi
  if ((cgroup_version == 1)); then mount_cgroups_v1; else mount_cgroups_v2; fi
  mount_folders
  mask_host_settings
  mount --make-rshared /
  join_network
  start_runtime
  touch "$dir/mounted"
  start_kubelet
  if full; then enforce_network_policies; fi
  supervise
}

main "$@"
