# shellcheck shell=bash disable=SC2154 # common.sh and state.sh set the paths.
# Packs the lab's images, and loads each into the nodes that need and lack it.

# shellcheck source=scripts/lib/installers.sh
source "$root/scripts/lib/installers.sh"
# shellcheck source=scripts/lib/go-flags.sh
source "$root/scripts/lib/go-flags.sh"
# shellcheck source=scripts/lib/toolbox.sh
source "$root/scripts/lib/toolbox.sh"

images=$cache/images
packer=$images/bin/pack

# ctr_on NODE ARGUMENT... Only a node's own /run holds its runtime's socket.
ctr_on() {
  [[ -f $state/$1/mounted ]] && in_node "$1" ctr --namespace k8s.io "${@:2}"
}

runtimes_ready() {
  local node
  for node in $(node_names); do ctr_on "$node" version || return 1; done
}

# compile_project has nothing to do for a full lab, which builds as a user does.
compile_project() {
  local name
  if full; then return; fi
  say "compiling kneepoint and socialnetwork"
  for name in kneepoint socialnetwork; do go_build lab_build "./images/$name" "$images/bin/$name"; done
}

supply_project_images() {
  local name version
  version=$(<"$root/VERSION")
  for name in kneepoint socialnetwork; do
    supply all "kneepoint.local/$name:$version" "$images/bin/$name:/usr/local/bin/$name"
  done
  [[ ${TOOLBOX:-} == false ]] || supply_toolbox "kneepoint.local/toolbox:$version"
}

supply_toolbox() {
  local arch programs
  arch=$(go env GOHOSTARCH)
  "$root/scripts/tools.sh" toolbox "$arch" 9>&-
  mapfile -t programs < <(toolbox_programs "$arch")
  supply all "$1" -debian "$(toolbox_root "$arch")" "${programs[@]}"
}

wrk2_image() { echo "kneepoint.local/wrk2:$(fingerprint <"$1")"; }

# supply_wrk2 PROGRAM prints the image's name.
supply_wrk2() {
  local name
  [[ -f $1 ]] || die "there is no program at $1"
  name=$(wrk2_image "$1")
  supply_source "$name" "$1:/usr/local/bin/wrk"
  echo "$name"
}

# supply_source NAME SOURCE[:/TARGET] takes a Go main package's folder or a program.
supply_source() {
  local source=${2%:/*} target
  [[ -e $source ]] || die "there is no Go package or program at $source"
  target=/usr/local/bin/$(basename "$(realpath --no-symlinks "$source")")
  [[ $2 != *:/* ]] || target=/${2##*:/}
  source=$(realpath "$source")
  build_packer
  if [[ -d $source ]]; then
    go_build plain_build "$source" "$images/bin/packages/${target##*/}"
    source=$images/bin/packages/${target##*/}
  fi
  supply all "$1" "$source:$target"
}

# supply all|load|application NAME [PACKER'S FLAG...] SOURCE:/TARGET...
supply() {
  local nodes node dir digest pids=()
  case $1 in
  all) nodes=$(node_names) ;;
  load) nodes=load ;;
  application) nodes=$(application_nodes) ;;
  esac
  dir=$images/${2//[\/:]/_}
  digest=$(pack "$dir" "${@:2}")
  for node in $nodes; do
    if [[ $(ctr_on "$node" images list "name==$2") != *"$digest"* ]]; then
      say "loading $2 into $node"
      import_image "$node" "$dir" &
      pids+=($!)
    fi
  done
  wait_all "${pids[@]}"
}

# pack DIR NAME [PACKER'S FLAG...] SOURCE:/TARGET... prints the image's digest, and packs only if a file changed.
pack() {
  local dir=$1 argument files=("$packer") inputs digest
  for argument in "${@:3}"; do
    if [[ $argument == /*:/* ]]; then files+=("${argument%:/*}"); fi
  done
  inputs=$({ echo "$@" && stat --dereference --format '%i %s %y' "${files[@]}"; } | fingerprint)
  if [[ ! -d $dir || ! -f $dir.stamp || $(<"$dir.stamp") != "$inputs "* ]]; then
    rm -f "$dir.stamp"
    digest=$("$packer" -name "$2" -out "$dir" "${@:3}")
    echo "$inputs $digest" >"$dir.stamp"
  fi
  cut -d' ' -f2 "$dir.stamp"
}

build_packer() { go_build lab_build ./scripts/pack "$packer"; }

plain_build() { go build -buildvcs=false "$@"; }

# go_build lab_build|plain_build PACKAGE OUTPUT leaves an unchanged program's time alone, which Go would not.
go_build() {
  local module=$root
  [[ $2 != /* ]] || module=$2
  mkdir -p "$(dirname "$3")"
  (cd "$module" && "$1" -ldflags "-s -w -X main.version=$(<"$root/VERSION")" -o "$3.built" "$2")
  cmp --silent "$3.built" "$3" || cp --remove-destination "$3.built" "$3"
}

# load_file IMAGE loads an archive or an OCI layout into every node.
load_file() {
  local node pids=()
  [[ -f $1 || -f $1/oci-layout ]] || die "$1 is neither an image archive nor an OCI layout"
  for node in $(node_names); do
    say "loading $1 into $node"
    import_image "$node" "$1" &
    pids+=($!)
  done
  wait_all "${pids[@]}"
}

import_image() {
  if [[ -d $2 ]]; then
    tar --create --directory "$2" . | ctr_on "$1" images import - >/dev/null
  else
    ctr_on "$1" images import - <"$2" >/dev/null
  fi
  remove_replaced_images "$1"
}

# remove_outdated_pulls frees the memory of our earlier builds. A pod that names one pulls it again.
remove_outdated_pulls() {
  local node names
  for node in $(node_names); do
    mapfile -t names < <(ctr_on "$node" images list --quiet | grep -F "$(registry_host)/" |
      grep -vFf <(cut -d@ -f2 "$root"/dist/*.pushed))
    ((${#names[@]} == 0)) || ctr_on "$node" images remove "${names[@]}" >/dev/null
    remove_replaced_images "$node"
  done
}

# remove_replaced_images NODE frees the images that have lost their name. Containers that use one keep their files.
remove_replaced_images() {
  local ids
  mapfile -t ids < <(ctr_on "$1" images list | awk '
    $1 ~ /^sha256:/ { digest[$1] = $3; next }
    { named[$3] }
    END { for (id in digest) if (!(digest[id] in named)) print id }')
  ((${#ids[@]} == 0)) || ctr_on "$1" images remove "${ids[@]}" >/dev/null
}
