# Verifies what has landed. Whoever can push can forge a commit status, and this job is what then catches it.
name: rein
on:
  push:
    branches: [main] # the policy's protected branches
    tags: ["**"]
  merge_group: # GitHub's merge queue
permissions:
  contents: read
jobs:
  # Give it no trigger on pull requests: there, the name belongs to the witness's status.
  rein:
    runs-on: ubuntu-latest
    steps:
      # Set up the toolchains that the required checks need here.
      - name: Verify
        env:
          REIN_REPOSITORY: ${{ vars.REIN_REPOSITORY }}
          REIN_REF: ${{ vars.REIN_REF }}
          REIN_ARCHIVE: ${{ vars.REIN_ARCHIVE }}
          REIN_TOKEN: ${{ github.token }}
        run: |
          cd "$(mktemp -d "$RUNNER_TEMP/rein-source.XXXXXX")" && git init --quiet
          git -c credential.helper="!echo username=x-access-token; echo password=\$REIN_TOKEN; :" fetch --quiet --depth 1 -- \
            "${GITHUB_SERVER_URL%/}/${REIN_REPOSITORY:?set the variable REIN_REPOSITORY}.git" "${REIN_REF:?set the variable REIN_REF}"
          git checkout --quiet FETCH_HEAD
          sh ci/action.sh verify --run-checks
