# shellcheck shell=bash disable=SC2034,SC2154 # The variables are shared with the other lab scripts.
# Where the lab keeps its state, how its nodes are addressed, and how to tell whether it runs.

state=$cache/lab
# Every node's power exporter reads this in place of /sys. It is empty until a test fills it.
# Empty it afterwards, but don't remove it. A `make install` by hand restores the real /sys until the next lab-up.
power_sysfs=$state/power-sysfs
export KUBECONFIG=$state/kubeconfig KUBECACHEDIR=$state/kubectl-cache

# The control plane and DNS listen on the bridge that joins the nodes.
bridge_ip=10.250.0.1
service_cidr=10.96.0.0/16
pod_cidr=10.244.0.0/16

# Node 0 is the load node, and the application nodes follow it.
node_name() { if (($1 == 0)); then echo load; else echo "node$1"; fi; }
node_ip() { echo "10.250.0.$((10 + $1))"; }
node_pod_cidr() { echo "10.244.$1.0/24"; }
application_nodes() { seq -f 'node%g' "$NODES"; }
node_names() { echo load && application_nodes; }

# A full lab also has a registry, and enforces NetworkPolicies.
full() { [[ $FULL == true ]]; }
registry_address=$bridge_ip:5000
# registry_host is the registry's part of an image's name. The host pushes to it, and nodes map it to registry_address.
registry_host() { echo "127.0.0.1:$REGISTRY_PORT"; }

# port_settings names the settings whose ports the lab opens on the host.
port_settings() { echo API_PORT ARGO_PORT PROMETHEUS_PORT JAEGER_PORT "$(! full || echo REGISTRY_PORT)"; }

ports() {
  local name
  for name in $(port_settings); do echo "${!name}"; done
}

# identity PID prints what no other process shares, even after a reboot: the id, its start time and the boot.
identity() {
  local stat fields
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] || return 1
  echo "${stat%% *} ${fields[19]} $(</proc/sys/kernel/random/boot_id)"
}

init_pid() { cut -d' ' -f1 "$state/init"; }

# running is false for a stale record, even when another process now has its id.
running() { [[ -s $state/init && $(identity "$(init_pid)") == "$(<"$state/init")" ]]; }

# attach reads the settings of the running lab.
attach() {
  running || die "the lab is not running: start it with 'make lab-up'"
  # shellcheck source=/dev/null
  source "$state/settings"
}

# lock lets one command at a time change the lab.
lock() {
  mkdir -p "$cache"
  exec 9>"$cache/lab.lock"
  if ! flock --nonblock 9; then
    say "waiting for another lab command"
    flock 9
  fi
}

in_lab() { nsenter --target "$(init_pid)" --net --mount --pid --wd="$PWD" -- "$@"; }

# in_node NODE COMMAND...
in_node() {
  local pid
  pid=$(<"$state/$1/pid")
  in_lab nsenter --target "$pid" --net --mount --pid="/proc/$pid/ns/pid_for_children" -- "${@:2}"
}

nodes_ready() {
  local ready
  ready=$(kubectl get nodes --request-timeout 20s \
    --output 'jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}' 2>/dev/null) || return 1
  [[ $(grep -o True <<<"$ready" | wc -l) == $((NODES + 1)) ]]
}

# await WHAT COMMAND... repeats a command until it succeeds, and gives up if the lab ends.
await() {
  local deadline=$((SECONDS + 300)) output
  until output=$("${@:2}" 2>&1); do
    running || die "the lab ended while waiting for $1; its logs are in $state/log" "$(tail -n 5 "$state/log/init.log")"
    ((SECONDS < deadline)) || die "gave up waiting for $1; see 'make lab-status' and $state/log" "$output"
    sleep 0.5
  done
}

# daemon NAME COMMAND... starts one of the lab's long-running programs.
daemon() {
  "${@:2}" &>"$state/log/$1.log" &
  daemons[$!]=$1
}

# supervise ends when any daemon does, as half a cluster gives misleading results.
supervise() {
  local pid
  wait -n || true
  for pid in "${!daemons[@]}"; do
    [[ -e /proc/$pid ]] || die "${daemons[$pid]} ended: see $state/log/${daemons[$pid]}.log"
  done
  exit 1
}
