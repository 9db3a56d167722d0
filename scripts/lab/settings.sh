# shellcheck shell=bash disable=SC2154 # common.sh and state.sh set the paths.
# The lab's settings. One that is left out keeps the running lab's value, or else its default.

defaults=(NODES=1 FULL=false NODE_CPUS=none WRK2=none ARGO_REQUEUE=1s
  API_PORT=16443 ARGO_PORT=12746 PROMETHEUS_PORT=19090 JAEGER_PORT=16686 REGISTRY_PORT=15000)

read_settings() {
  local setting name
  for setting in "${defaults[@]}"; do
    name=${setting%%=*}
    if [[ -z ${!name:-} ]]; then
      printf -v "$name" %s "${setting#*=}"
      if running; then printf -v "$name" %s "$(attach && echo "${!name}")"; fi
    fi
  done
  check_settings
  [[ $WRK2 == none ]] || WRK2=$(realpath "$WRK2")
}

check_settings() {
  local name problems=()
  [[ $NODES =~ ^[1-9]$ ]] || problems+=("NODES is '$NODES': give 1 to 9 application nodes")
  [[ $FULL =~ ^(true|false)$ ]] || problems+=("FULL is '$FULL': give true or false")
  [[ $NODE_CPUS == none ]] || { [[ $NODE_CPUS =~ ^[0-9]{0,3}\.?[0-9]+$ ]] && (($(cpu_quota "$NODE_CPUS") >= 1000)); } ||
    problems+=("NODE_CPUS is '$NODE_CPUS': give a number of CPUs from 0.05, or none")
  [[ $WRK2 == none || (-f $WRK2 && -x $WRK2) ]] || problems+=("WRK2 is '$WRK2': give the path of a wrk2 program, or none")
  [[ $ARGO_REQUEUE =~ ^[1-9][0-9]*m?s$ ]] || problems+=("ARGO_REQUEUE is '$ARGO_REQUEUE': give a time such as 10s or 500ms")
  for name in $(port_settings); do
    [[ ${!name} =~ ^[1-9][0-9]{0,4}$ ]] && ((${!name} < 65536)) || problems+=("$name is '${!name}': give a port from 1 to 65535")
  done
  [[ -z $(ports | sort | uniq -d) ]] || problems+=("two of $(port_settings) are the same")
  # Each node mounts its own folders over these.
  for name in "$cache" "$root"; do
    [[ ! $name/ =~ ^/(run|var/lib|var/log)/ ]] || problems+=("the nodes cannot see $name: move it out of /${BASH_REMATCH[1]}")
  done
  ((${#problems[@]} == 0)) || die "${problems[@]}"
}

check_ports() {
  local name
  for name in $(port_settings); do
    if grep -qsE "^ *[0-9]+: (0100007F|0+):$(printf %04X "${!name}") [0:]+ 0A " /proc/net/tcp /proc/net/tcp6; then
      die "port ${!name} is in use: choose another with $name="
    fi
  done
}

save_settings() {
  local name
  for name in "${defaults[@]%%=*}"; do printf '%s=%q\n' "$name" "${!name}"; done >"$state/settings"
}

# shape changes with whatever a running lab cannot change.
shape() {
  {
    echo "$NODES $FULL"
    ports
    cat "$cache"/tools/{kubernetes,debian-lab,etcd,argo,operator}/.stamp "$root"/scripts/lab/{init,control-plane,node}.sh
    if full; then cat "$cache"/tools/{debian-full-lab,kube-router}/.stamp; fi
  } | fingerprint
}

# write_env writes the file that tests and scripts read.
write_env() {
  {
    echo "KUBECONFIG=$KUBECONFIG"
    echo "PROMETHEUS_URL=http://127.0.0.1:$PROMETHEUS_PORT"
    echo "JAEGER_URL=http://127.0.0.1:$JAEGER_PORT"
    echo "ARGO_URL=http://127.0.0.1:$ARGO_PORT"
    echo "POWER_SYSFS=$power_sysfs"
    if full; then echo "LAB_REGISTRY=$(registry_host)"; fi
    [[ $WRK2 == none ]] || echo "WRK2_IMAGE=$(wrk2_image "$WRK2")"
  } >"$state/env"
}
