# shellcheck shell=bash disable=SC2154 # common.sh sets the paths.
# Compiles our programs as they are released. ARCHES lists the architectures.

has go || die "Go is missing: install $(grep '^go ' "$root/go.mod") or later"
version=$(<"$root/VERSION")
arches=${ARCHES:-amd64 arm64}
arches=${arches//,/ }
for arch in $arches; do
  [[ $arch == amd64 || $arch == arm64 ]] || die "ARCHES has '$arch': use amd64, arm64 or both"
done
reproducible=${REPRODUCIBLE:-true}
[[ $reproducible =~ ^(true|false)$ ]] || die "REPRODUCIBLE is '$reproducible': give true or false"

# compile NAME OS ARCH OUTPUT
compile() {
  say "compiling $1 for $2/$3"
  # Without paths and commit details, the same source gives the same program anywhere.
  # But trimming paths compiles every dependency again, apart from what tests and `make build` have compiled.
  GOGC=400 GOMEMLIMIT=4GiB GOOS=$2 GOARCH=$3 go build -C "$root" -trimpath="$reproducible" -buildvcs=false \
    -ldflags "-s -w -X main.version=$version" -o "$4" "./images/$1"
}
