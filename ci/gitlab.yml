# The set-up in one file, for a team in which everyone signs with rein. For GitLab's
# Approve button to count, run rein init --ci instead.
#
# Add this to the pipeline, and set two CI/CD variables: REIN_URL (the git
# URL of rein's source) and REIN_REF (the commit of it to use).

# A push to a merge request starts one pipeline, so the one that gates the merge holds rein.
# If you have a workflow already, keep it, and let it allow merge request pipelines.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always

rein:
  # GitLab has no stage that fits every pipeline: .pre and .post cannot start one alone, so a push could go
  # unverified. If your stages lack test, GitLab says so; then name one of them here, or beside the include.
  stage: test
  image: golang:1.26
  inherit:
    default: false
  needs: []
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
    GIT_CHECKOUT: "false"
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && ($CI_COMMIT_TAG || $CI_COMMIT_REF_PROTECTED == "true")
  script:
    - tools=$(mktemp -d)
    - git clone --quiet --no-checkout -- "${REIN_URL:?}" "$tools/source"
    - git -C "$tools/source" checkout --quiet "${REIN_REF:?}"
    - GOTOOLCHAIN=auto PREFIX="$tools" PATH="$tools/bin:$PATH" sh "$tools/source/install.sh"
    - '"$tools/bin/rein" verify --run-checks'
