# Signs the reviews of merge requests, and sets their status "rein". It runs none of the project's code.
# Whoever may merge can start a pipeline that reads a project's protected variables. So copy this file to the
# .gitlab-ci.yml of a private project of its own, to which only admins have access, and set the variables there.
rein-witness:
  image: golang:1.26
  resource_group: rein-witness
  variables:
    GIT_STRATEGY: none
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - tools=$(mktemp -d)
    - git clone --quiet --no-checkout -- "${REIN_URL:?}" "$tools/source"
    - git -C "$tools/source" checkout --quiet "${REIN_REF:?}"
    - GOTOOLCHAIN=auto PREFIX="$tools" PATH="$tools/bin:$PATH" sh "$tools/source/install.sh"
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.$CI_SERVER_URL.helper"
    - export GIT_CONFIG_VALUE_0='!echo username=rein; echo "password=$REIN_FORGE_TOKEN"; :'
    - git clone --quiet --no-checkout --no-tags -- "$CI_SERVER_URL/${REIN_PROJECT:?}.git" "$tools/clone"
    - CI_PROJECT_PATH=$REIN_PROJECT "$tools/bin/rein" -C "$tools/clone" forge sync
