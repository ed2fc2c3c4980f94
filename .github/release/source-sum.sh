#!/bin/bash
# Prints a sum of all that the program is built from, which tells whether a binary belongs to a checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
find .cargo Cargo.toml Cargo.lock checker cli lsp syntax -type f -print0 | LC_ALL=C sort -z | xargs -0 cat |
  git hash-object --stdin
