# rein's jobs. They need the CI/CD variables REIN_URL (the git URL of rein's source) and REIN_REF (the commit of it to use).
.rein:
  stage: test
  image: golang:1.26 # add the toolchains that the required checks need
  inherit:
    default: false
  needs: []
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
    GIT_CHECKOUT: "false"
  before_script:
    - tools=$(mktemp -d)
    - git clone --quiet --no-checkout -- "${REIN_URL:?}" "$tools/source"
    - git -C "$tools/source" checkout --quiet "${REIN_REF:?}"
    - GOTOOLCHAIN=auto PREFIX="$tools" PATH="$tools/bin:$PATH" sh "$tools/source/install.sh"

# Runs the required checks that a change has no evidence for. The witness looks for this name.
# Its rules name only the kinds of pipeline that the project has, so it starts no second one.
rein-checks:
  extends: .rein
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"
  script:
    - '"$tools/bin/rein" verify --checks-only'

# Verifies what has landed. Whoever can push can forge a commit status, and this job is what then catches it.
rein-landed:
  extends: .rein
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && ($CI_COMMIT_TAG || $CI_COMMIT_REF_PROTECTED == "true")
  script:
    - '"$tools/bin/rein" verify --run-checks'
