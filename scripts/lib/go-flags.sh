# shellcheck shell=bash disable=SC2154 # common.sh sets the paths.
# How the tools and the lab's images are compiled. Go reuses a compiled package only if its flags and its dependencies' match.

shared_libraries() { grep '^[a-z]' "$root/scripts/shared-libraries.txt"; }

# Argo's API needs the methods that this tag keeps on Kubernetes's types. Prometheus leaves out all other discovery.
lab_tags=kubernetes_protomessage_one_more_release,remove_all_sd,enable_kubernetes_sd

# lab_build ARGUMENT... is `go build` with less garbage collection and no debug data, which the linker would drop anyway.
# Libraries that no measured request passes through are not inlined either.
lab_build() {
  local pattern flags=()
  for pattern in {k8s.io,sigs.k8s.io,github.com/{open-policy-agent,lestrrat-go,go-git,ProtonMail}}/...; do
    flags+=("-gcflags=$pattern=-dwarf=false -l")
  done
  GOGC=400 GOMEMLIMIT=4GiB go build -buildvcs=false -tags "$lab_tags" \
    -gcflags=all=-dwarf=false "${tool_flags[@]}" -gcflags=std= "${flags[@]}" "$@"
}

# build_tool ARGUMENT... also skips inlining in all that is the tool's alone, but for Prometheus, whose loops are busy.
build_tool() {
  local module tool_flags=('-gcflags=all=-dwarf=false -l')
  for module in github.com/prometheus $(shared_libraries | cut -d' ' -f1); do
    tool_flags+=("-gcflags=$module/...=-dwarf=false")
  done
  lab_build -mod=mod "$@"
}
