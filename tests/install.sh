#!/bin/sh
# Installs the committed cclint as a user would, and checks a backend with no LLVM in sight.
# It installs from Git, or with --packages from the packaged crates, or with --wheel from a wheel.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# In the checkout's target folder, Cargo would take an earlier build for this one.
export CARGO_TARGET_DIR="$scratch/target"
cd "$scratch"

if [ "${1:-}" = --packages ]; then
  cargo package --quiet --manifest-path "$checkout/Cargo.toml" --workspace --no-verify
  set --
  for name in cclint-syntax cclint-checker cclint-lsp cclint-cli; do
    version=$(cargo pkgid --manifest-path "$checkout/Cargo.toml" "$name" | sed 's/.*[@#]//')
    tar -xzf "$CARGO_TARGET_DIR/package/$name-$version.crate"
    mv "$name-$version" "$name"
    [ "$name" = cclint-cli ] || set -- "$@" --config "patch.crates-io.$name.path='$scratch/$name'"
  done
  cargo install --quiet --debug --root installed --path cclint-cli "$@"
elif [ "${1:-}" = --wheel ]; then
  python3 -m venv builder
  builder/bin/pip install --quiet --requirement "$checkout/.github/release/requirements.txt"
  if [ "$(uname)" = Linux ]; then set -- --zig --compatibility manylinux2014; else set --; fi
  (cd "$checkout" && PATH="$scratch/builder/bin:$PATH" maturin build --quiet --out "$scratch/wheels" "$@")
  python3 -m venv installed
  installed/bin/pip install --quiet --no-index wheels/*.whl
else
  commit=$(git -C "$checkout" rev-parse HEAD)
  cargo install --quiet --debug --root installed --locked --git "file://$checkout" --rev "$commit" cclint-cli
fi

cp "$checkout/tests/cases/mixed-width/declared.td" Tape.td
installed/bin/cclint check Tape.td --format concise
installed/bin/cclint layout Tape.td 'i8, i16, i32' --cc Tape_CCallingConv | grep R_41_d
