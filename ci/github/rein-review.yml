# Wakes rein-witness, and does nothing else. A pull request runs its own copy of this file, so it must hold no secret.
name: rein-review
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, ready_for_review]
  pull_request_review:
permissions: {}
jobs:
  wake-the-witness:
    runs-on: ubuntu-latest
    steps:
      - run: "true"
