# Add this job to the pipeline, and set two CI/CD variables: REIN_URL (the git
# URL of rein's source) and REIN_REF (the commit of it to use).
rein:
  image: golang:1.26
  inherit:
    default: false
  needs: []
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
    GIT_CHECKOUT: "false"
    GOTOOLCHAIN: auto
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && ($CI_COMMIT_TAG || $CI_COMMIT_REF_PROTECTED == "true")
  script:
    - tools=$(mktemp -d)
    - git clone --quiet --no-checkout -- "${REIN_URL:?}" "$tools/source"
    - git -C "$tools/source" checkout --quiet "${REIN_REF:?}"
    - PREFIX="$tools" PATH="$tools/bin:$PATH" sh "$tools/source/install.sh"
    - '"$tools/bin/rein" verify --run-checks'
