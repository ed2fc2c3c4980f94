name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: |
          set -eu
          [ "v$(cargo pkgid | sed 's/.*[@#]//')" = "$GITHUB_REF_NAME" ]
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel, and with it the binary
        run: |
          set -eu
          rustup target add "$TARGET"
          python -m pip install --requirement .github/release/requirements.txt
          set -- --release --target "$TARGET" --out dist
          if [ "$RUNNER_OS" = Linux ]; then set -- "$@" --zig --compatibility manylinux2014; fi
          maturin build "$@"
      - name: Pack
        run: |
          set -eu
          name="cclint-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name"
          cp "target/$TARGET/release/cclint$SUFFIX" LICENSE README.md "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  extension:
    needs: binary
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v7
        with:
          path: ${{ runner.temp }}/binaries
          merge-multiple: true
      - name: Pack for each platform
        working-directory: editors/vscode
        run: |
          set -eu
          npm ci
          pack() {
            name="cclint-$GITHUB_REF_NAME-$2"
            archive="$RUNNER_TEMP/binaries/$name"
            if [ -f "$archive.zip" ]; then unzip -q "$archive.zip"; else tar -xzf "$archive.tar.gz"; fi
            CCLINT_BINARY="$name/$3" npm run package -- --target "$1"
          }
          pack linux-x64 x86_64-unknown-linux-gnu cclint
          pack linux-arm64 aarch64-unknown-linux-gnu cclint
          pack darwin-x64 x86_64-apple-darwin cclint
          pack darwin-arm64 aarch64-apple-darwin cclint
          pack win32-x64 x86_64-pc-windows-msvc cclint.exe
          npm run package -- --target universal
      - uses: actions/upload-artifact@v7
        with:
          name: vsix
          path: editors/vscode/*.vsix
          if-no-files-found: error

  publish:
    needs: [binary, extension]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          set -eu
          .github/release/index.sh dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes dist/*

  pypi:
    needs: publish
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: assets
          merge-multiple: true
      - run: mkdir dist && mv assets/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
