#!/usr/bin/env bash
# Checks the running lab's promises, from what the kernel reports. It sends nothing.
# Usage: check.sh CHECK...
#   isolation   pods have no route out, and the lab's ports are open on 127.0.0.1 only
#   teardown    stops the lab, and finds none of its processes, mounts, cgroups or ports
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../lib/common.sh"
# shellcheck source=scripts/lab/state.sh
source "$root/scripts/lab/state.sh"

# expect_none PROBLEM FINDINGS
expect_none() { [[ -z $2 ]] || die "$1:" "$2"; }

# listeners prints each address of the host on which one of the lab's ports is open, in the kernel's hexadecimal.
listeners() {
  local ports
  ports=$(ports | xargs printf '%04X|')
  { cat /proc/net/tcp{,6} 2>/dev/null || true; } | awk -v ports=":(${ports%|})$" '$4 == "0A" && $2 ~ ports { print $2 }'
}

isolation() {
  local node links
  # Pods route to their node, and nodes to each other or the bridge. So a way out needs a link or a route that is not ours.
  for node in $(node_names); do
    links=$(in_node "$node" ip -oneline link)
    expect_none "$node has links other than its own and its pods'" "$(grep -vE '^[0-9]+: (lo:|eth0@|veth)' <<<"$links" | up_only)"
    expect_none "$node routes elsewhere than to the lab" "$(in_node "$node" ip route | awk '$2 == "via" && $3 !~ /^10\.250\.0\./')"
  done
  links=$(in_lab ip -oneline link)
  expect_none "the lab has links other than to its nodes" "$(grep -vE '^[0-9]+: (lo:|br0:|(load|node[0-9])@)' <<<"$links" | up_only)"
  expect_none "the lab has routes beyond its own networks" \
    "$(in_lab ip route | awk '$1 !~ /^10\.(96|244|250)\./' && in_lab ip -6 route show default)"
  # This asks the kernel for its choice of route to an address reserved for documentation.
  [[ $(in_lab ip route get 192.0.2.1 2>&1) == *unreachable* ]] || die "the lab has a route to 192.0.2.1"
  [[ $(listeners | wc -l) == $(ports | wc -l) ]] || die "expected the ports $(ports | xargs) to be open, and found:" "$(listeners)"
  expect_none "ports are open beyond 127.0.0.1" "$(listeners | awk '!/^0100007F:/')"
  say "pods have no route out, and the ports are on 127.0.0.1 only"
}

# Some kernels put idle tunnel devices in every network namespace.
up_only() { awk '/[<,]UP[,>]/'; }

teardown() {
  local cgroups processes process left=
  cgroups=$(cut -d' ' -f2- "$state/cgroups")
  processes=$(find "$(head -n 1 <<<"$cgroups")" -name cgroup.procs -exec cat {} + 2>/dev/null | while read -r process; do
    identity "$process" || true
  done) || true
  [[ $processes == *"$(<"$state/init")"* ]] || die "the lab's cgroups do not hold its processes"

  "$root/scripts/lab.sh" down

  while read -r process; do
    [[ $(identity "${process%% *}") != "$process" ]] || left+=" ${process%% *}"
  done <<<"$processes"
  expect_none "processes are left" "$left"
  expect_none "cgroups are left" "$(xargs -d '\n' ls -d <<<"$cgroups" 2>/dev/null)"
  expect_none "mounts are left" "$(grep -lsF " $state/" /proc/[0-9]*/mountinfo)"
  expect_none "ports are still open" "$(listeners)"
  expect_none "files other than logs are left" "$(find "$state" -mindepth 1 -maxdepth 1 ! -name log)"
  say "none of the lab's $(wc -l <<<"$processes") processes is left, and no mount, cgroup or port"
}

(($# > 0)) || die "name a check: isolation or teardown"
attach
for check in "$@"; do
  case $check in
  isolation) isolation ;;
  teardown) teardown ;;
  *) die "unknown check '$check': use isolation or teardown" ;;
  esac
done
