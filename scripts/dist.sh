#!/usr/bin/env bash
# Builds a release in dist/release, and uploads nothing. OSES and ARCHES narrow it, and REGISTRY names its images.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/compile.sh
source "$root/scripts/lib/compile.sh"

oses=${OSES:-linux darwin}
oses=${oses//,/ }
for os in $oses; do
  [[ $os == linux || $os == darwin ]] || die "OSES has '$os': use linux, darwin or both"
done
has kubectl || die "kubectl, which renders install.yaml, is missing: put it on PATH, or run 'make tools-dev'"
registry=${REGISTRY:-kneepoint.local}
names=(kneepoint socialnetwork toolbox)

cd "$root"
rm -rf dist/release "${names[@]/#/dist/}"
mkdir -p dist
# kustomize takes only relative paths to folders, so this is inside the checkout.
work=$(mktemp -d dist/work.XXXXXX)
trap 'rm -rf "$root/$work"' EXIT
release=$work/release
mkdir "$release"

# archive TAR-ARGUMENT... gives the same bytes for the same files.
archive() { tar --create --sort=name --mtime=2020-01-01T00:00Z --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "$@"; }

archive_images() {
  local name
  scripts/images.sh --no-push
  for name in "${names[@]}"; do
    # images.sh has said why, if it left one out.
    [[ ! -d dist/$name ]] || archive --file "$release/image-$name-$version.tar" --directory "dist/$name" oci-layout index.json blobs
  done
}

# archive_cli OS ARCH keeps the checkout's paths, so that the manual's commands work in the unpacked folder.
archive_cli() {
  local folder=kneepoint-$version-$1-$2
  mkdir -p "$work/$folder/bin"
  if [[ $1 == linux ]]; then
    cp "dist/bin/$2/kneepoint" "$work/$folder/bin"
  else
    compile kneepoint "$1" "$2" "$work/$folder/bin/kneepoint"
  fi
  cp --recursive --parents LICENSE CHANGELOG.md scripts/uninstall.sh kustomize/monitoring/grafana-dashboards.yaml workflows/{profiles,examples} \
    "$work/$folder"
  archive --gzip --file "$release/$folder.tar.gz" --directory "$work" "$folder"
}

# render FOLDER [LINE] renders a kustomization with the registry's images, and with one more line if that is given.
render() {
  local name
  {
    echo "resources: [../../$1]"
    echo "${2:-}"
    echo "images:"
    for name in "${names[@]}"; do echo "  - {name: kneepoint.local/$name, newName: '${registry%/}/$name'}"; done
  } >"$work/kustomization.yaml"
  kubectl kustomize "$work"
}

render_install() {
  echo "# Kneepoint $version, for a cluster with Argo Workflows and kube-prometheus:"
  echo "#   kubectl apply --server-side -f namespace.yaml -f install.yaml"
  echo "# The saved results are in that namespace, so deleting this file's objects leaves them."
  render kustomize
}

render_profiler() {
  echo "# Optional: lets Kneepoint $version start a privileged pod on each measured node, for flame-graph=true."
  render kustomize/profiler 'sortOptions: {order: fifo}'
}

render_install >"$release/install.yaml"
render_profiler >"$release/profiler.yaml"
cp kustomize/install/namespace.yaml "$release"
awk 'FNR == 1 { print "---" } { print }' kustomize/monitoring/network-policies/{prometheus-k8s,grafana}.yaml >"$release/network-policies.yaml"
archive_images
for os in $oses; do
  for arch in $arches; do archive_cli "$os" "$arch"; done
done
cp VERSION "$release"
(cd "$release" && sha256sum -- *) >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" "$release"
mv "$release" dist/release
say "wrote Kneepoint $version to dist/release"
