# shellcheck shell=bash
# Sourced by ./run, tests/run and scripts/lint. Nothing here writes to standard output.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
cache=${KERNELSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kernelscope}
# cmake/toolchain.cmake derives the same name.
prefix=$cache/env-$(sha256sum <"$root/environment.yml" | cut -c1-12)
# The linters and the fuzzers' compiler.
checks_prefix=$cache/env-$(sha256sum <"$root/environment-checks.yml" | cut -c1-12)

fail() {
  echo "kernelscope: $*" >&2
  exit 1
}

download_micromamba() {
  local url=${KERNELSCOPE_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.2-0/micromamba-linux-64}
  local partial=$cache/micromamba.partial
  echo "kernelscope: downloading micromamba from $url" >&2
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$partial" "$url"
  else
    wget --quiet --output-document "$partial" "$url"
  fi || fail "could not download micromamba with curl or wget; install micromamba, mamba or conda and try again."
  chmod +x "$partial"
  mv "$partial" "$cache/micromamba"
}

# create_environment PREFIX FILE CONTENTS
create_environment() {
  local prefix=$1 file=$2 installer
  if ! installer=$(type -P micromamba || type -P mamba || type -P conda); then
    installer=$cache/micromamba
    [[ -x $installer ]] || download_micromamba
  fi
  echo "kernelscope: installing $3 into $prefix, once" >&2
  rm -rf "$prefix" # what an interrupted installation left
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$installer" env create --prefix "$prefix" --file "$root/$file" </dev/null >&2 ||
    fail "$installer could not install $file; its messages are above."
  touch "$prefix/.complete"
}

use_environment() {
  [[ -e $1/.complete ]] && return
  mkdir -p "$cache"
  {
    flock 9
    [[ -e $1/.complete ]] || create_environment "$@"
  } 9>"$cache/lock"
}

use_toolchain() {
  [[ $cache != *[[:space:]]* ]] ||
    fail "nvcc cannot link from '$cache', which has a space; set KERNELSCOPE_CACHE to a folder without one."
  use_environment "$prefix" environment.yml "the compiler, CUDA and libraries"
}

use_checkers() {
  use_toolchain
  use_environment "$checks_prefix" environment-checks.yml "clang and its linters"
}

# build PRESET TARGET [SOURCE]: configures when needed and builds, silently if there is nothing to do.
build() (
  local folder=$root/build/$1 target=$2
  # Flags meant for another compiler, from an active conda environment say, must not reach ours.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS NVCC_PREPEND_FLAGS
  export PATH=$prefix/bin:$PATH
  mkdir -p "$folder"
  exec 9>"$folder/lock" >&2 </dev/null
  flock 9
  if [[ $(cat "$folder/configured" 2>/dev/null) != "$root $prefix" ]]; then
    cmake -S "${3:-$root}" --preset "$1" --fresh || exit
    echo "$root $prefix" >"$folder/configured"
  fi
  ninja -C "$folder" -j "$(nproc)" "$target" |
    sed -u '/^ninja: Entering directory/d; /Re-checking globbed directories/d; /^ninja: no work to do/d'
  exit "${PIPESTATUS[0]}"
)
