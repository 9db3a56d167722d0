# shellcheck shell=bash disable=SC2034,SC2154 # The variables are shared with the other lab scripts.
# The lab's cgroups: one for the lab, with a child for the control plane and for each node. $state/cgroups lists the
# lab's in each hierarchy.

# A short period keeps the pauses of a capped node well below any latency SLA.
cpu_period_us=20000

# hierarchies prints the controllers and the caller's cgroup in each cgroup v1 hierarchy.
hierarchies() { awk -F: '$2 != "" { print $2, $3 }' /proc/self/cgroup; }

# Each version's file has check_cgroups, create_cgroups, launch_in_cgroups and set_cpu_quota.
if hierarchies | grep -E '^([a-z_]+,)*memory[ ,]' >/dev/null; then
  cgroup_version=1
  # shellcheck source=scripts/lab/cgroups-v1.sh
  source "$root/scripts/lab/cgroups-v1.sh"
else
  cgroup_version=2
  # shellcheck source=scripts/lab/cgroups-v2.sh
  source "$root/scripts/lab/cgroups-v2.sh"
fi

join_cgroups() {
  local dir
  while read -r _ dir; do echo 0 >"$dir/$1/cgroup.procs"; done <"$state/cgroups"
}

# remove_cgroups retries while the kernel finishes with the processes that were in them.
remove_cgroups() {
  local dir deadline=$((SECONDS + 60))
  [[ -f $state/cgroups ]] || return 0
  while read -r _ dir; do
    [[ $dir == */kneepoint-lab-* ]] || die "$state/cgroups lists $dir, which is not the lab's"
    # systemd may have ended the empty scope already. If not, its name must be free for the next lab.
    [[ $dir != *.scope ]] || systemctl stop "${dir##*/}" 2>/dev/null || true
    until [[ ! -d $dir ]] || find "$dir" -depth -type d -delete 2>/dev/null; do
      ((SECONDS < deadline)) || die "could not remove the cgroup $dir, which still holds processes"
      sleep 0.2
    done
  done <"$state/cgroups"
}

cpu_quota() { LC_ALL=C awk -v cpus="$1" -v period="$cpu_period_us" 'BEGIN { printf "%.0f", cpus * period }'; }

# cap_cpus CPUS|none [NODE] limits each application node's pods together, and leaves its kubelet and runtime free.
# On cgroup v1, Linux refuses a pod whose own CPU limit is above the cap. On v2 the lower of the two applies.
cap_cpus() {
  local node quota=-1 label=kneepoint.io/lab-cpus-
  if [[ $1 != none ]]; then
    quota=$(cpu_quota "$1")
    label=kneepoint.io/lab-cpus=${1/#./0.}
  fi
  for node in ${2:-$(application_nodes)}; do
    set_cpu_quota "$node" "$quota" ||
      die "the kernel refused a cap of $1 CPUs on $node: a pod there has a higher limit, or this shell has a lower one"
    kubectl label node "$node" --overwrite "$label" >/dev/null
  done
}
