# The set-up in one file, for a team in which everyone signs with rein. For the forge's
# Approve button to count, run rein init --ci instead.
#
# Copy this to .github/workflows/rein.yml, or to .gitea/workflows/ or .forgejo/workflows/.
# Set two repository variables: REIN_REPOSITORY (the owner/name of rein's source
# on this forge) and REIN_REF (the commit of it to use).
name: rein
on:
  # Unlike pull_request, this never runs the pull request's copy of the workflow.
  # On a public repository of GitHub's, an admin must first allow it.
  pull_request_target:
    types: [opened, synchronize, reopened, edited]
  merge_group: # GitHub's merge queue; remove it on other forges
  push:
    branches: [main] # the policy's protected branches
    tags: ["**"]
permissions:
  contents: read
  pull-requests: read # to say who has approved on the forge and not signed
jobs:
  rein:
    runs-on: ubuntu-latest
    steps:
      # Without them, the next step would check out this repository instead.
      - if: vars.REIN_REPOSITORY == '' || vars.REIN_REF == ''
        run: echo '::error::set the variables REIN_REPOSITORY and REIN_REF' && exit 2
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.REIN_REPOSITORY }}
          ref: ${{ vars.REIN_REF }}
          path: rein
          persist-credentials: false
      - uses: ./rein
