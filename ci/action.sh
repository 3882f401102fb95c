#!/bin/sh
# The body of action.yml and of the workflows. It installs rein and runs it with the given
# arguments, or else verifies. It works in a clone of its own that has no files checked
# out, so nothing from an unreviewed change can configure git, or run unless asked to.
set -eu

work=$(mktemp -d "${RUNNER_TEMP:-/tmp}/rein.XXXXXX")
trap 'rm -rf "$work"' EXIT
token=${REIN_TOKEN-}
unset REIN_TOKEN

GOTOOLCHAIN=auto PREFIX=$work PATH=$work/bin:$PATH sh "$(dirname "$0")/../install.sh" ${REIN_ARCHIVE:+"$REIN_ARCHIVE"}
# The project's checks get the job's own Go, and not one that was set up to build rein.
PATH=$work/bin:${REIN_JOB_PATH:-$PATH}

# The token stays in the environment: out of files and of the list of processes.
server=${GITHUB_SERVER_URL%/}
if [ -n "$token" ]; then
	GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$token" | base64 | tr -d '\n')"
	export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$server/.extraHeader" GIT_CONFIG_VALUE_0
fi
export GIT_TERMINAL_PROMPT=0
if ! git clone --quiet --no-checkout --no-tags -- "$server/$GITHUB_REPOSITORY.git" "$work/clone"; then
	echo "::error title=rein%3A remote-unreachable::the repository could not be cloned; the token needs contents: read"
	exit 126
fi

[ $# -gt 0 ] || set -- verify
[ "${REIN_RUN_CHECKS-}" != true ] || set -- "$@" --run-checks
case $* in
*checks*) ;; # the project's code has no use for the forge's API
*) export REIN_FORGE_TOKEN="${REIN_FORGE_TOKEN:-$token}" ;;
esac
rein -C "$work/clone" "$@"
