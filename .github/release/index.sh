#!/bin/bash
# index.sh FOLDER URL: adds the files by which installers pick and check the assets that URL will serve.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "${1:?the folder of assets}"
url=${2:?the address of the release}

for wheel in *.whl; do
  case $wheel in
    *manylinux*_x86_64.whl) system=linux machine=x86_64 ;;
    *manylinux*_aarch64.whl) system=linux machine=aarch64 ;;
    *macosx*_x86_64.whl) system=darwin machine=x86_64 ;;
    *macosx*_arm64.whl) system=darwin machine=arm64 ;;
    *win_amd64.whl) system=win32 machine=AMD64 ;;
    *) echo "$wheel is for no known platform" >&2 && exit 1 ;;
  esac
  sum=$(sha256sum -- "$wheel" | cut -d ' ' -f 1)
  echo "cclint-cli @ $url/$wheel#sha256=$sum ; sys_platform == '$system' and platform_machine == '$machine'"
done > requirements.txt
bash "$here/source-sum.sh" > SOURCE_SUM
sums=$(sha256sum -- *)
echo "$sums" > SHA256SUMS
