#!/usr/bin/env bash
# Builds the project's images into dist/, and pushes them if REGISTRY is set. ARCHES lists the architectures.
# Usage: images.sh [--no-push], with which REGISTRY only names them.
# The same source and Go version give the same digests. REPRODUCIBLE=false gives that up to reuse what is already compiled.
# The toolbox image is made of the host's Debian packages, so it is built only where apt is present.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/toolbox.sh
source "$root/scripts/lib/toolbox.sh"
# shellcheck source=scripts/lib/compile.sh
source "$root/scripts/lib/compile.sh"

cd "$root"
registry=${REGISTRY:-kneepoint.local}
case $* in
'') push=${REGISTRY:+true} ;;
--no-push) push= ;;
*) die "usage: $0 [--no-push]" ;;
esac

# publish NAME ARGUMENT... takes the packer's other arguments.
publish() {
  local name=$1 image=${registry%/}/$1:$version digest
  digest=$(go run ./scripts/pack -name "$image" -out "dist/$name" -arches "$arches" -compress ${push:+-push} "${@:2}")
  say "${push:+pushed and }wrote dist/$name"
  echo "$image@$digest"
  # install.sh reads this, so that nodes can't run an older build that they cached under the same tag.
  [[ -z $push ]] || echo "$image@$digest" >"dist/$name.pushed"
}

for name in kneepoint socialnetwork; do
  for arch in $arches; do compile "$name" linux "$arch" "dist/bin/$arch/$name"; done
  publish "$name" "dist/bin/{arch}/$name:/usr/local/bin/$name"
done

if ! has apt-get; then
  say "built no toolbox image, which only the node benchmarks and the profiler need: it is made of Debian's packages, and apt is missing"
  exit
fi
for arch in $arches; do
  scripts/tools.sh toolbox "$arch" ||
    die "the toolbox needs this host's apt sources to have $arch packages, as Debian's do" \
      "the other images are done, and only the node benchmarks and the profiler need this one; ARCHES= leaves an architecture out"
done
mapfile -t programs < <(toolbox_programs '{arch}')
publish toolbox -debian "$(toolbox_root '{arch}')" "${programs[@]}"
