# shellcheck shell=bash disable=SC2154 # common.sh sets the paths.
# One installer for each source of programs. Each fills the current folder and links its programs into the cache's bin.

link_programs() {
  local program
  for program in "$@"; do
    [[ -x $program ]] || die "$PWD/$program was not installed"
    ln -sfn "$PWD/$program" "$cache/bin/"
  done
}

# install_conda PROGRAMS PACKAGE=VERSION...
install_conda() {
  local program
  # micromamba aborts if its default folder exists but was emptied, as clearing caches leaves it.
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/micromamba} \
    micromamba create --yes --quiet --prefix "$PWD/env" --override-channels --channel conda-forge "${@:2}"
  for program in $1; do link_programs "env/bin/$program"; done
}

# install_debian PROGRAMS PACKAGES unpacks the packages, and those of their dependencies that the host lacks.
# No maintainer script runs, so no service is started or enabled.
install_debian() {
  local packages package program
  read -r -d '' -a packages <<<"$2" || true
  mkdir -p apt/{lists,archives}/partial root
  # Without the host's configuration parts' hooks, which may delete its own package cache.
  cat >apt/conf <<END
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::State::Lists "$PWD/apt/lists";
Dir::State::extended_states "$PWD/apt/extended_states";
Dir::Cache "$PWD/apt";
Dir::Cache::Archives "$PWD/apt/archives";
Debug::NoLocking "true";
END
  apt-get -c apt/conf -q update
  apt-get -c apt/conf -q install --yes --download-only --reinstall --no-install-recommends "${packages[@]}"
  for package in apt/archives/*.deb; do dpkg-deb --extract "$package" root; done
  rm -rf apt
  for program in $1; do wrap_debian_program "$program"; done
}

# install_debian_system ARCH PACKAGES unpacks the packages with every dependency, as for an empty system of that architecture.
install_debian_system() {
  touch installed
  cat >system.conf <<END
APT::Architecture "$1";
APT::Architectures { "$1"; };
Dir::State::status "$PWD/installed";
END
  APT_CONFIG=$PWD/system.conf install_debian "" "$2"
}

# debian_program ROOT NAME prints the path of an unpacked program.
debian_program() {
  local dir
  for dir in usr/bin bin usr/sbin sbin; do
    if [[ -x $1/$dir/$2 ]]; then
      echo "$1/$dir/$2"
      return
    fi
  done
  die "no program $2 in $1"
}

# debian_libraries ROOT prints the search path of the unpacked libraries.
debian_libraries() {
  local triplet
  triplet=$(uname -m)-linux-gnu
  echo "$1/usr/lib/$triplet:$1/lib/$triplet"
}

# wrap_debian_program NAME puts a script in bin that runs the program with the libraries unpacked beside it.
wrap_debian_program() {
  local name=$1 path libraries settings
  libraries=$(debian_libraries "$PWD/root")
  settings="LD_LIBRARY_PATH='$libraries'"
  if [[ $name == iptables* ]]; then
    # Installing the package would have chosen the variant.
    name=iptables-nft${name#iptables}
    settings+=" XTABLES_LIBDIR='${libraries%:*}/xtables'"
  fi
  path=$(debian_program "$PWD/root" "$name")
  rm -f "$cache/bin/$1"
  printf '#!/bin/sh\n%s exec '\''%s'\'' "$@"\n' "$settings" "$path" >"$cache/bin/$1"
  chmod +x "$cache/bin/$1"
}
