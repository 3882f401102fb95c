# Signs the reviews of pull requests, and sets their status "rein". It runs none of this repository's code.
# Its key belongs in the environment rein-witness, which only the default branch may use.
# A secret of the repository will not do: whoever can push a branch can read that.
name: rein-witness
on:
  workflow_run:
    workflows: [rein-review, rein-checks]
    types: [completed]
  push:
    branches: [default-branch]
  schedule:
    - cron: "17 * * * *" # for what starts no workflow, such as an approval signed with rein
  workflow_dispatch:
permissions:
  contents: write # to push the records
  statuses: write
  pull-requests: read
  issues: read # for a pull request's timeline
  checks: read
concurrency: rein-witness
jobs:
  witness:
    runs-on: ubuntu-latest
    environment: rein-witness
    steps:
      - name: Sync
        env:
          # Write these two here. Whoever can push can change a variable, and so the code that holds the key.
          REIN_REPOSITORY: "" # the owner/name of rein's source
          REIN_REF: "" # the full id of a commit of it
          REIN_WITNESS_KEY: ${{ secrets.REIN_WITNESS_KEY }}
          REIN_TOKEN: ${{ github.token }}
        run: |
          cd "$(mktemp -d "$RUNNER_TEMP/rein-source.XXXXXX")" && git init --quiet
          git -c credential.helper="!echo username=x-access-token; echo password=\$REIN_TOKEN; :" fetch --quiet --depth 1 -- \
            "${GITHUB_SERVER_URL%/}/${REIN_REPOSITORY:?write it in rein-witness.yml}.git" "${REIN_REF:?write it in rein-witness.yml}"
          git checkout --quiet FETCH_HEAD
          sh ci/action.sh forge sync
