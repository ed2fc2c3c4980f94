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

runs:
  using: composite
  steps:
    - name: Identify this version of cclint
      id: version
      shell: bash
      run: |
        set -eu
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Cargo.toml Cargo.lock checker cli lsp syntax -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "sum=$sum" >> "$GITHUB_OUTPUT"
    - name: Restore cclint
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cclint
        key: cclint-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.sum }}
    - name: Build cclint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        set -eu
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cclint" --target-dir "$RUNNER_TEMP/cclint-build"
    # Saved here, because a job that fails on its findings would not save it at the end.
    - name: Save cclint
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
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
