# shellcheck shell=bash disable=SC2154 # common.sh sets the paths.
# The contents of the toolbox image, which the node benchmarks and the profiler run.

# toolbox_root ARCH prints the folder into which tools.sh unpacks Debian's packages.
toolbox_root() { echo "$cache/tools/toolbox/$1/root"; }

# toolbox_programs ARCH prints a SOURCE:/TARGET line for each program.
toolbox_programs() {
  local program
  for program in bin/{sysbench,stress-ng,iperf3,sockperf,perf,ab,redis-server,redis-benchmark,memcached} sbin/{nginx,nutcracker}; do
    echo "$(toolbox_root "$1")/usr/$program:/usr/$program"
  done
}
