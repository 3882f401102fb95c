name: rein verify
description: Check that signed approvals cover a pull request or a push, and that its required checks have passed.
inputs:
  token:
    description: A token that can read this repository.
    default: ${{ github.token }}
  archive:
    description: The path or URL of a release archive. Without one, rein is built from this action's own source.
    default: ""
  run-checks:
    description: Whether to run required checks that have no evidence, on reviewed code. By default, for all but pull requests.
    default: ${{ !startsWith(github.event_name, 'pull_request') }}
runs:
  using: composite
  steps:
    # setup-go puts its Go first on PATH for the rest of the job, so it runs only where the job's own cannot build rein.
    - id: job
      shell: bash
      env:
        REIN_ACTION: ${{ github.action_path }}
        REIN_ARCHIVE: ${{ inputs.archive }}
      run: |
        echo "path=$PATH" >>"$GITHUB_OUTPUT"
        [ -n "$REIN_ARCHIVE" ] || GOTOOLCHAIN=auto GOWORK=off go -C "$REIN_ACTION" list -m || echo needs-go=true >>"$GITHUB_OUTPUT"
    - if: steps.job.outputs.needs-go == 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - shell: bash
      env:
        REIN_ACTION: ${{ github.action_path }}
        REIN_ARCHIVE: ${{ inputs.archive }}
        REIN_JOB_PATH: ${{ steps.job.outputs.path }}
        REIN_RUN_CHECKS: ${{ inputs.run-checks }}
        REIN_TOKEN: ${{ inputs.token }}
      run: sh "$REIN_ACTION/ci/action.sh"
