#!/bin/bash
# download.sh URL FOLDER: puts the binary released from these sources in FOLDER, and prints `found=true`.
# URL holds a folder for each tag. Having no binary for this runner is no failure, but a wrong sum is.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tag=v$(sed -n 's/^version = "\(.*\)".*/\1/p' "$here/../../Cargo.toml")
url=${1:?the address of the releases}/$tag
mkdir -p "${2:?the folder for the binary}"
folder=$(cd "$2" && pwd)
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch"

give_up() { echo "$1, so cclint is built from source." >&2 && exit 0; }
fetch() { curl --fail --silent --location --retry 3 --output "$1" "$url/$1" || give_up "There is no $url/$1"; }

program=cclint ending=tar.gz
case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc program=cclint.exe ending=zip ;;
  *) give_up "No binary is released for $RUNNER_OS on $RUNNER_ARCH" ;;
esac
name=cclint-$tag-$target

fetch SOURCE_SUM
[ "$(cat SOURCE_SUM)" = "$(bash "$here/source-sum.sh")" ] || give_up "These sources are not those of $tag"
fetch SHA256SUMS
fetch "$name.$ending"
if command -v sha256sum > /dev/null; then hasher=(sha256sum); else hasher=(shasum -a 256); fi
sum=$("${hasher[@]}" < "$name.$ending" | cut -d ' ' -f 1)
if ! grep -qxF "$sum  $name.$ending" SHA256SUMS; then
  echo "$name.$ending does not have the sum that SHA256SUMS gives." >&2
  exit 1
fi

if [ "$ending" = zip ]; then unzip -q "$name.zip"; else tar -xzf "$name.tar.gz"; fi
"$name/$program" --version >&2 || give_up "The released binary does not run here"
mv "$name/$program" "$folder"
echo found=true
