#!/bin/bash
# Lints both editor packages, and tests them in the real editors.
# CCLINT_BINARY names cclint and CODE_SERVER names code-server.
# node, npm, nvim, luacheck, chromium and a C compiler are found on PATH.
set -eu

CCLINT_BINARY=$(realpath "${CCLINT_BINARY:?must name the cclint program}")
CODE_SERVER=$(realpath --no-symlinks "${CODE_SERVER:?must name the code-server program}")
export CCLINT_BINARY CODE_SERVER

cd "$(dirname "$0")/nvim"
luacheck --quiet --no-color .
nvim --clean --headless -n -l test/run.lua

cd ../vscode
npm ci --no-audit --no-fund
npm run lint
npm run typecheck
npm run package
npm test
