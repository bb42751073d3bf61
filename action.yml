name: renderlint
description: Finds faults in the templates that generate configuration files
inputs:
  args:
    description: The arguments of `renderlint check`, with white space between them
    default: --format github
runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock parser analysis server -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/renderlint
        key: renderlint-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path server --root "$RUNNER_TEMP/renderlint"
    # `actions/cache` would save only after a check that passes.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/renderlint
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a arguments <<<"$INPUT_ARGS" || true
        "$RUNNER_TEMP/renderlint/bin/renderlint" check "${arguments[@]}"
