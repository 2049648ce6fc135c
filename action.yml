name: recheck
description: Recheck a repository's published claims, and show that each check could have failed
branding:
  icon: check-circle
  color: green

inputs:
  claims:
    description: Manifests, folders or ids, one on each line. The default is recheck/*.json
  ci:
    description: 'Whether to skip claims marked "ci": false'
    default: "true"
  hardware:
    description: Keep only claims of this class, such as cpu
  shard:
    description: Take only part I/N of the claims
  changed-since:
    description: Skip claims that no change since this commit can affect. The checkout must hold it
  at:
    description: Recheck against this commit, in place of each manifest's
  jobs:
    description: How many claims to recheck side by side
  json:
    description: A file for the results as JSON
  junit:
    description: A file for the results as JUnit XML
  html:
    description: A file for the results as a page
  badge:
    description: A file for shields.io endpoint JSON
  receipts:
    description: A folder for a receipt of each claim
  args:
    description: More arguments for recheck run, one on each line
  working-directory:
    description: The clone that holds the claims
    default: "."

runs:
  using: composite
  steps:
    # A Go that the job has chosen stays on PATH, for claims that use it.
    - id: go
      shell: bash
      run: if ! command -v go; then echo missing=true >> "$GITHUB_OUTPUT"; fi
    - uses: actions/setup-go@v6
      if: steps.go.outputs.missing == 'true'
      with:
        go-version: "1.26.x"
        cache: false

    # The action builds its own source, so the ref that pins it pins recheck too.
    - name: Build recheck
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$RUNNER_TEMP/recheck-bin/" ./cmd/recheck

    # Inputs reach the shell only as variables, so none is ever read as code.
    - name: Recheck
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_CLAIMS: ${{ inputs.claims }}
        INPUT_CI: ${{ inputs.ci }}
        INPUT_HARDWARE: ${{ inputs.hardware }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_AT: ${{ inputs.at }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_JSON: ${{ inputs.json }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_BADGE: ${{ inputs.badge }}
        INPUT_RECEIPTS: ${{ inputs.receipts }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        echo "$RUNNER_TEMP/recheck-bin" >> "$GITHUB_PATH"
        args=(run)
        option() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }
        lines() { while read -r line; do if [[ -n $line ]]; then args+=("$line"); fi; done <<< "$1"; }

        # The first push of a branch has no commit before it, and gives zeros.
        if [[ $INPUT_CHANGED_SINCE =~ ^0{40}$ ]]; then INPUT_CHANGED_SINCE=; fi
        option ci "$INPUT_CI"
        option hardware "$INPUT_HARDWARE"
        option shard "$INPUT_SHARD"
        option changed-since "$INPUT_CHANGED_SINCE"
        option at "$INPUT_AT"
        option jobs "$INPUT_JOBS"
        option json "$INPUT_JSON"
        option junit "$INPUT_JUNIT"
        option html "$INPUT_HTML"
        option badge "$INPUT_BADGE"
        option receipts "$INPUT_RECEIPTS"
        lines "$INPUT_ARGS"
        args+=(--)
        lines "$INPUT_CLAIMS"
        "$RUNNER_TEMP/recheck-bin/recheck" "${args[@]}"
