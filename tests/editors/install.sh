# shellcheck shell=bash
# Installs what `run` and `lint` need, when it is absent. Sourced by both.

export STATEWARD_EDITORS="${STATEWARD_EDITORS:-${XDG_CACHE_HOME:-$HOME/.cache}/stateward-editors}"

fail() {
  echo "$0: $*" >&2
  exit 2
}

# need_debian PROGRAM PACKAGE...
need_debian() {
  local program=$1 as_root=()
  shift
  command -v "$program" >/dev/null && return
  command -v apt-get >/dev/null || fail "$program is missing, and there is no apt-get. Install it and run this again."
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  echo "Installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

# need_conda PACKAGE VERSION
need_conda() {
  local prefix="$STATEWARD_EDITORS/$1"
  # The mark is written last, so that an interrupted install is done again.
  local mark="$prefix/installed-$2"
  [[ -e $mark ]] && return
  command -v micromamba >/dev/null ||
    fail "micromamba is missing. It installs $1 $2 from conda-forge into $prefix. Put it on PATH and run this again."
  echo "Installing $1 $2"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1=$2"
  touch "$mark"
}

# need_node_modules FOLDER
need_node_modules() {
  command -v npm >/dev/null || fail "npm is missing. Install Node.js 20.19 or later and run this again."
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return
  echo "Installing the npm packages of $1"
  (cd "$1" && npm ci --no-audit --no-fund --loglevel=error)
}
