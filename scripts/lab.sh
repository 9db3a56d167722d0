#!/usr/bin/env bash
# A real multi-node Kubernetes on this machine, with no route out. See docs/try-it.md.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lab/state.sh
source "$root/scripts/lab/state.sh"
# shellcheck source=scripts/lab/settings.sh
source "$root/scripts/lab/settings.sh"
# shellcheck source=scripts/lab/cgroups.sh
source "$root/scripts/lab/cgroups.sh"
# shellcheck source=scripts/lab/images.sh
source "$root/scripts/lab/images.sh"
# shellcheck source=scripts/lab/stand-ins.sh
source "$root/scripts/lab/stand-ins.sh"
# shellcheck source=scripts/lab/addons.sh
source "$root/scripts/lab/addons.sh"

usage() {
  cat >&2 <<'END'
Usage: scripts/lab.sh COMMAND
  preflight                  check that this host can run the lab
  up                         start the lab, or refresh a running one
  down                       stop it
  status                     show it; fails unless it is running
  images                     rebuild the project's images, and give the lab those that changed
  cpus CPUS|none [NODE]      cap the CPU of each application node's pods, or of one's until the next cap
  link NODE up|down          restore or cut an application node's link to the lab's network
  load IMAGE...              load image archives or OCI layouts into every node
  pack NAME SOURCE[:/PATH]   pack a Go main package or a program as the image NAME, and load it
  wrk2 PROGRAM               pack and load a wrk2 program, and print the image's name
  run COMMAND...             run a command on the lab's network, with its DNS
  outside NUMBER COMMAND...  run a command as machine 1 to 9 outside the cluster, which reaches only the nodes and the API
END
  exit 2
}

up() {
  read_settings
  check_cgroups
  if full; then "$root/scripts/tools.sh" full-lab; else "$root/scripts/tools.sh" lab; fi
  lock
  if running && [[ -f $state/shape && $(<"$state/shape") == "$(shape)" ]]; then
    say "refreshing the running lab"
  else
    if running; then say "replacing the running lab: its nodes, ports, tools or FULL differ"; fi
    stop
    start
  fi
  save_settings

  together start_addons compile_project
  if [[ $WRK2 != none ]]; then supply_wrk2 "$WRK2" >/dev/null; fi
  cap_cpus "$NODE_CPUS"
  install_kneepoint
  copy_artifact_secret
  await_addons
  write_env
  say "the lab is ready"
  print_access
}

start_addons() {
  local node
  install_definitions &
  local definitions=$!
  say "packing and loading images"
  await "the container runtimes" runtimes_ready
  for node in $(application_nodes); do set_link "$node" up; done
  supply_lab_images
  await "the nodes" nodes_ready
  wait "$definitions"
  say "starting Argo and monitoring"
  install_addons
  supply_stand_ins
}

start() {
  check_ports
  say "starting Kubernetes $KUBERNETES_VERSION with the nodes $(node_names | xargs)"
  rm -rf "$state"
  mkdir -p "$state/log"
  chmod 700 "$state"
  save_settings
  shape >"$state/shape"
  create_cgroups
  # A clean environment keeps the caller's proxies and kubeconfig out of the lab.
  launch_in_cgroups env -i PATH="$cache/bin:/usr/sbin:/usr/bin:/sbin:/bin" KNEEPOINT_CACHE="$cache" HOME="$state" \
    setsid --fork unshare --mount --pid --fork --kill-child "$root/scripts/lab/init.sh" \
    </dev/null &>"$state/log/init.log" 9>&- || die "the lab did not start: $(<"$state/log/init.log")"
  local deadline=$((SECONDS + 30))
  until [[ -s $state/init ]]; do
    ((SECONDS < deadline)) || die "the lab did not start: $(<"$state/log/init.log")"
    sleep 0.1
  done
}

# stop also clears what a crash left.
stop() {
  local deadline=$((SECONDS + 120))
  if running; then
    # The kernel ends every process of a PID namespace with its first, and their mounts go with them.
    kill -KILL "$(init_pid)"
    while running; do
      ((SECONDS < deadline)) || die "the lab's first process, $(init_pid), did not end"
      sleep 0.1
    done
  fi
  remove_cgroups
  [[ ! -d $state ]] || find "$state" -mindepth 1 -maxdepth 1 ! -name log -exec rm -rf {} +
}

# set_link NODE up|down acts on the bridge's end. The node's end only loses its carrier, so the kernel keeps its routes.
set_link() { in_lab ip link set dev "$1" "$2"; }

# outside NUMBER COMMAND... becomes the command, in a network namespace that lasts as long as it does. Its one link is to
# the bridge, and it has no route to pods or Services.
outside() {
  local link=outside$1
  [[ $1 =~ ^[1-9]$ ]] || die "a machine outside the cluster is 1 to 9, not '$1'"
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec unshare --net bash -ec '
    lab() { nsenter --net="/proc/$1/ns/net" ip "${@:2}"; }
    lab "$1" link delete "$2" 2>/dev/null || true
    ip link add eth0 address "02:00:00:00:01:0${2: -1}" type veth peer name "$2" netns "$1"
    lab "$1" link set "$2" master br0 up
    ip address add "$3/24" dev eth0
    ip link set lo up
    ip link set eth0 up
    exec "${@:4}"' - "$(init_pid)" "$link" "$(node_ip $((100 + $1)))" "${@:2}"
}

check_application_node() {
  [[ $1 =~ ^node[1-$NODES]$ ]] || die "there is no application node '$1': the lab has $(application_nodes | xargs)"
}

status() {
  running || die "the lab is not running: start it with 'make lab-up'"
  kubectl get nodes --label-columns kneepoint.io/role
  echo
  kubectl get pods --all-namespaces --output wide --field-selector status.phase!=Succeeded
  echo
  [[ -f $state/env ]] || die "the lab has not finished starting; its logs are in $state/log"
  cat "$state/settings"
  print_access
}

print_access() {
  printf '\n  export KUBECONFIG=%q PATH=%q:"%s"\n\n' "$KUBECONFIG" "$cache/bin" "\$PATH"
  sed '/^KUBECONFIG=/d; s/^/  /' "$state/env"
}

command=${1:-}
shift || usage
((EUID == 0)) || die "the lab needs root, to make namespaces, mounts and cgroups"

case $command:$# in
preflight:0) check_cgroups ;;
up:0) up ;;
down:0)
  lock
  stop
  say "the lab is down"
  ;;
status:0) status ;;
images:0)
  lock
  attach
  build_packer
  compile_project
  # An install from a registry names each image by its digest, so new images need a new install.
  if full; then install_kneepoint; else supply_project_images; fi
  ;;
cpus:1)
  lock
  attach
  NODE_CPUS=$1
  read_settings
  cap_cpus "$NODE_CPUS"
  save_settings
  ;;
cpus:2)
  lock
  attach
  NODE_CPUS=$1
  read_settings
  check_application_node "$2"
  cap_cpus "$NODE_CPUS" "$2"
  ;;
link:2)
  [[ $2 == up || $2 == down ]] || die "a link is up or down, not '$2'"
  lock
  attach
  check_application_node "$1"
  set_link "$1" "$2"
  ;;
load:[1-9]*)
  lock
  attach
  for image in "$@"; do load_file "$image"; done
  ;;
pack:2) lock; attach; supply_source "$1" "$2" ;;
wrk2:1) lock; attach; supply_wrk2 "$1" ;;
run:[1-9]*) attach; in_lab "$@" ;;
outside:[2-9] | outside:[1-9][0-9]*) attach; outside "$@" ;;
*) usage ;;
esac
