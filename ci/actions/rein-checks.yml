# Runs the required checks that a pull request has no evidence for, by its target's policy.
# That is code which nobody has reviewed, so give this workflow no secret and no right to write.
name: rein-checks
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
permissions:
  contents: read
jobs:
  # The witness looks for this name. Give the job no "if": a forge may show a skipped job as passed.
  rein-checks:
    runs-on: ubuntu-latest
    steps:
      # Set up the toolchains that the required checks need here.
      - name: Run the required checks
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
          sh ci/action.sh verify --checks-only
