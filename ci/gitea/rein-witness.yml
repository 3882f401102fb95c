# Signs the reviews of pull requests, and sets their status "rein". It runs none of the project's code.
# Any branch can read its repository's secrets. So copy this file to the workflows of a private repository
# of its own, to which only admins have access, and set the secrets and the variables there.
name: rein-witness
on:
  schedule:
    - cron: "* * * * *"
  workflow_dispatch:
jobs:
  witness:
    runs-on: rein-witness # a runner that takes this repository's jobs alone
    steps:
      - name: Sync
        env:
          REIN_REPOSITORY: ${{ vars.REIN_REPOSITORY }}
          REIN_REF: ${{ vars.REIN_REF }}
          REIN_ARCHIVE: ${{ vars.REIN_ARCHIVE }}
          REIN_PROJECT: ${{ vars.REIN_PROJECT }}
          REIN_WITNESS_KEY: ${{ secrets.REIN_WITNESS_KEY }}
          REIN_TOKEN: ${{ secrets.REIN_FORGE_TOKEN }}
        run: |
          cd "$(mktemp -d "$RUNNER_TEMP/rein-source.XXXXXX")" && git init --quiet
          git -c credential.helper="!echo username=x-access-token; echo password=\$REIN_TOKEN; :" fetch --quiet --depth 1 -- \
            "${GITHUB_SERVER_URL%/}/${REIN_REPOSITORY:?set the variable REIN_REPOSITORY}.git" "${REIN_REF:?set the variable REIN_REF}"
          git checkout --quiet FETCH_HEAD
          GITHUB_REPOSITORY=${REIN_PROJECT:?set the variable REIN_PROJECT} sh ci/action.sh forge sync
