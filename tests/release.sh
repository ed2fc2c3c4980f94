#!/bin/bash
# Makes a release of a stand-in program in a folder, and downloads it as the action does.
set -euo pipefail

scripts=$(cd "$(dirname "$0")/../.github/release" && pwd)
tag=v$(cargo pkgid --manifest-path "$scripts/../../Cargo.toml" | sed 's/.*[@#]//')
name=cclint-$tag-x86_64-unknown-linux-gnu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export RUNNER_OS=Linux RUNNER_ARCH=X64

# Takes the exit status of the program.
release() {
  rm -rf "$tag" "$name" bin
  mkdir "$tag" "$name"
  printf '#!/bin/sh\nexit %s\n' "$1" > "$name/cclint"
  chmod +x "$name/cclint"
  tar -czf "$tag/$name.tar.gz" "$name"
  touch "$tag/cclint_cli-1-py3-none-win_amd64.whl"
  "$scripts/index.sh" "$tag" "file://$scratch/$tag"
}

# Takes the outcome, and words of the explanation.
expect() {
  outcome=$("$scripts/download.sh" "file://$scratch" bin 2> said) || outcome=failure
  if [ "$outcome" != "$1" ] || [[ $(cat said) != *"$2"* ]]; then
    echo "expected '$1' and '$2', but got '$outcome' and '$(cat said)'" >&2
    exit 1
  fi
  if [ "$1" = found=true ]; then bin/cclint; else [ ! -e bin/cclint ]; fi
}

expect "" "There is no"
release 0
RUNNER_ARCH=X86 expect "" "No binary is released"
expect found=true ""
grep -q "win_amd64.whl#sha256=.* ; sys_platform == 'win32'" "$tag/requirements.txt"
release 1
expect "" "does not run here"
release 0
echo more >> "$tag/$name.tar.gz"
expect failure "does not have the sum"
echo other > "$tag/SOURCE_SUM"
expect "" "not those of $tag"
