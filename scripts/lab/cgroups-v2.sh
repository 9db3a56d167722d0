# shellcheck shell=bash disable=SC2154 # common.sh, state.sh and cgroups.sh set the variables.
# The lab's cgroups on cgroup v2. A cgroup that holds processes can give its children no controllers, so the lab's
# cannot nest beneath the caller's. It is a scope that systemd delegates or, without systemd, a cgroup beside the caller's.
# The limits of the caller's slice therefore hold for the lab, and those of the caller's own session or service don't.
# Tried with one kubelet under QEMU (Linux 6.1, with and without systemd 252): by cpu.stat over 20 s, two busy pods used
# 0.25 CPUs together under a cap of 0.25, and 0.05 under a cap of 0.05.

cgroup_mount=/sys/fs/cgroup
# The kubelet needs these.
needed_controllers=(cpu cpuset memory pids)

has_systemd() { [[ -d /run/systemd/system ]]; }

own_cgroup() { sed -n 's/^0:://p' /proc/self/cgroup; }

# missing_controllers FILE prints the needed controllers that a list lacks.
missing_controllers() {
  local controller
  for controller in "${needed_controllers[@]}"; do
    [[ " $(<"$1") " == *" $controller "* ]] || echo "$controller"
  done | xargs
}

check_cgroups() {
  local missing
  [[ -f $cgroup_mount/cgroup.controllers ]] ||
    die "the lab needs cgroup v2 at $cgroup_mount, or cgroup v1 with the memory controller, and this host has neither"
  [[ -w $cgroup_mount/cgroup.procs ]] || die "$cgroup_mount is read-only: run the lab on the host or in a virtual machine"
  missing=$(missing_controllers "$cgroup_mount/cgroup.controllers")
  [[ -z $missing ]] || die "the lab needs cgroup controllers that this host lacks: $missing"
  has_systemd || delegating_cgroup >/dev/null
}

# own_slice prints the path of the system's slice that holds the caller, so that the slice's limits still hold.
own_slice() { own_cgroup | grep -oE '^(/[^/]+\.slice)+' || echo /system.slice; }

# delegating_cgroup prints the nearest cgroup, from the caller's up, whose children get the needed controllers.
delegating_cgroup() {
  local dir
  dir=$(realpath -m "$cgroup_mount/$(own_cgroup)")
  while [[ $dir/ == "$cgroup_mount"/* ]]; do
    if [[ -f $dir/cgroup.subtree_control && -z $(missing_controllers "$dir/cgroup.subtree_control") ]]; then
      echo "$dir"
      return
    fi
    dir=${dir%/*}
  done
  die "there is no systemd, and no cgroup above this shell gives its children the controllers ${needed_controllers[*]}" \
    "enable them with: echo '${needed_controllers[*]/#/+}' >$cgroup_mount/cgroup.subtree_control" \
    "in a container, first move every process from $cgroup_mount to a child cgroup"
}

# create_cgroups only lists the lab's cgroup. A scope cannot be empty, so launch_in_cgroups makes it.
create_cgroups() {
  local name dir
  name=kneepoint-lab-$(fingerprint <<<"$cache")
  if has_systemd; then dir=$cgroup_mount$(own_slice)/$name.scope; else dir=$(delegating_cgroup)/$name; fi
  echo "unified $dir" >"$state/cgroups"
}

lab_cgroup() { cut -d' ' -f2- "$state/cgroups"; }

# launch_in_cgroups COMMAND... gives the lab the CPU weight of eight ordinary cgroups.
launch_in_cgroups() {
  local dir weight=800 launch=("$root/scripts/lab/launch-v2.sh" "$@")
  dir=$(lab_cgroup)
  if has_systemd; then
    systemd-run --quiet --collect --scope --unit "${dir##*/}" --slice "$(basename "${dir%/*}")" --description "Kneepoint lab" \
      --property Delegate=yes --property TasksMax=infinity --property "CPUWeight=$weight" -- "${launch[@]}"
  else
    mkdir -p "$dir" && echo "$weight" >"$dir/cpu.weight" && "${launch[@]}"
  fi
}

# delegate_controllers CGROUP CHILD moves this process to a new child, which lets the cgroup pass on its controllers.
delegate_controllers() {
  local controllers
  mkdir -p "$1/$2"
  echo 0 >"$1/$2/cgroup.procs"
  read -ra controllers <"$1/cgroup.controllers"
  echo "${controllers[*]/#/+}" >"$1/cgroup.subtree_control"
}

# set_cpu_quota NODE MICROSECONDS|-1
set_cpu_quota() { echo "${2/#-1/max} $cpu_period_us" >"$(lab_cgroup)/$1/kubepods/cpu.max"; }
