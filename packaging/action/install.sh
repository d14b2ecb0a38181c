#!/usr/bin/env bash
# The action's first step: fetches the archive of the action's own version, and verifies it.
set -euo pipefail

fail() {
  echo "::error title=stateward::$1"
  exit 2
}

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
case $RUNNER_OS in
  Linux) system=linux ;;
  macOS) system=darwin ;;
  *) system=win32 ;;
esac
archive=stateward-$version-$system-$(tr '[:upper:]' '[:lower:]' <<<"$RUNNER_ARCH").tar.gz
url=${DOWNLOAD_URL:-$RELEASES/v$version}

mkdir -p "$RUNNER_TEMP/stateward"
cd "$RUNNER_TEMP/stateward"
for file in "$archive" SHA256SUMS; do
  curl --fail --silent --show-error --location --retry 3 --output "$file" "$url/$file" ||
    fail "$url/$file could not be fetched. Set the input 'binary' or 'download-url'."
done

# macOS has only the second.
if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$archive"); else sum=$(shasum -a 256 <"$archive"); fi
grep -qxF "${sum%% *}  $archive" SHA256SUMS || fail "$archive does not match its checksum."
tar -xzf "$archive"
echo "binary=$PWD/stateward" >>"$GITHUB_OUTPUT"
