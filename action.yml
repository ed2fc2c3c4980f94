name: cclint
description: Check the calling conventions of LLVM backends
branding:
  icon: check-square
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  args:
    description: More arguments for `cclint check`, one a line
    default: ""
  sarif:
    description: Also write the findings to this file, for github/codeql-action/upload-sarif
    default: ""
  base:
    description: Also fail if the ABI of a path differs from that of this Git revision; each path must then be one backend
    default: ""
  diff-args:
    description: More arguments for `cclint diff`, one a line
    default: ""

runs:
  using: composite
  steps:
    - name: Download cclint
      id: download
      shell: bash
      env:
        CCLINT_RELEASES: ${{ github.server_url }}/${{ github.action_repository || github.repository }}/releases/download
      run: |
        set -eu
        bash "$GITHUB_ACTION_PATH/.github/release/download.sh" "$CCLINT_RELEASES" "$RUNNER_TEMP/cclint/bin" >> "$GITHUB_OUTPUT"
    # A binary needs a C library as new as the one that it was built with.
    - name: Identify these sources and this system
      id: version
      if: steps.download.outputs.found != 'true'
      shell: bash
      run: |
        set -eu
        sum=$(bash "$GITHUB_ACTION_PATH/.github/release/source-sum.sh")
        system=$({ ldd --version || sw_vers -productVersion || true; } 2>&1 | git hash-object --stdin)
        echo "key=$system-$sum" >> "$GITHUB_OUTPUT"
    - name: Restore cclint
      id: cache
      if: steps.download.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cclint
        key: cclint-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.key }}
    - name: Build cclint
      id: build
      if: steps.download.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        set -eu
        cargo install --locked --force --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cclint" --target-dir "$RUNNER_TEMP/cclint-build"
    # Saved here, because a job that fails on its findings would not save it at the end.
    - name: Save cclint
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cclint
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      shell: bash
      env:
        CCLINT_PATHS: ${{ inputs.paths }}
        CCLINT_ARGS: ${{ inputs.args }}
        CCLINT_SARIF: ${{ inputs.sarif }}
      run: |
        set -eu
        echo "$RUNNER_TEMP/cclint/bin" >> "$GITHUB_PATH"
        arguments=()
        while IFS= read -r line; do
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<< "$CCLINT_ARGS"$'\n--\n'"$CCLINT_PATHS"
        cclint="$RUNNER_TEMP/cclint/bin/cclint"
        if [ -n "$CCLINT_SARIF" ]; then
          "$cclint" check --format sarif "${arguments[@]}" > "$CCLINT_SARIF" || [ $? -eq 1 ]
        fi
        "$cclint" check --format github "${arguments[@]}"
    - name: Compare the ABI
      if: ${{ inputs.base != '' && !cancelled() }}
      shell: bash
      env:
        CCLINT_BASE: ${{ inputs.base }}
        CCLINT_PATHS: ${{ inputs.paths }}
        CCLINT_ARGS: ${{ inputs.diff-args }}
      run: |
        set -eu
        revision=$CCLINT_BASE
        # A checkout is shallow unless told otherwise.
        if ! git rev-parse --quiet --verify --end-of-options "$revision^{commit}" > /dev/null; then
          git fetch --quiet --no-tags --depth=1 --end-of-options origin "$revision"
          revision=FETCH_HEAD
        fi
        arguments=(--format markdown "--git=$revision")
        while IFS= read -r line; do
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<< "$CCLINT_ARGS"
        status=0
        while IFS= read -r path; do
          if [ -n "$path" ]; then
            "$RUNNER_TEMP/cclint/bin/cclint" diff "${arguments[@]}" -- "$path" >> "$GITHUB_STEP_SUMMARY" || status=$?
          fi
        done <<< "$CCLINT_PATHS"
        if [ "$status" -eq 1 ]; then echo "::error::The ABI has changed. The job's summary shows how."; fi
        exit "$status"
