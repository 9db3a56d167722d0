# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this file.
# Paths, pinned versions and messages that every script shares.

if [[ $(uname -s) != Linux ]]; then
  echo "error: the tools and the lab need Linux" >&2
  exit 1
fi

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=$(realpath -m "${KNEEPOINT_CACHE:-$HOME/.cache/kneepoint}")
export KNEEPOINT_CACHE=$cache PATH=$cache/bin:$PATH CGO_ENABLED=0

# shellcheck source=scripts/versions.env
source "$root/scripts/versions.env"

say() { printf '[%3ds] %s\n' "$SECONDS" "$*" >&2; }

die() {
  printf 'error: %s\n' "$@" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# fingerprint prints a short hash of its input.
fingerprint() { sha256sum | cut -c1-12; }

# together FUNCTION... runs them at once, and fails if any of them did. Unlike background jobs, a pipeline ends on Ctrl-C.
together() {
  if (($# == 1)); then "$1" </dev/null >&2; else together "$1" | together "${@:2}"; fi
}

# wait_all waits for every process id given, and fails if any of them did.
wait_all() {
  local pid status=0
  for pid in "$@"; do wait "$pid" || status=1; done
  return "$status"
}
