# shellcheck shell=bash
# Puts a Rust that can build for macOS and Windows on the PATH. Sourced by `other-systems` and `wine`.

# shellcheck source-path=SCRIPTDIR/..
source tests/editors/install.sh

# A standard library works only with its own compiler, and conda-forge has both of these for this version.
rust=1.96.0
targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
prefix=${STATEWARD_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/stateward-tools}/rust-$rust

packages=("rust=$rust" "rust-src=$rust")
for target in "$(rustc --print host-tuple)" "${targets[@]}"; do packages+=("rust-std-$target=$rust"); done
if [[ $(cat "$prefix/installed" 2>/dev/null) != "${packages[*]}" ]]; then
  command -v micromamba >/dev/null || fail "micromamba is missing. It installs Rust $rust from conda-forge."
  rm -rf "$prefix"
  # What it depends on is a C compiler, and the system's will do.
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$prefix/installed"
fi
PATH=$prefix/bin:$PATH
