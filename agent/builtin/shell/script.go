package shell

import "strings"

// The scripts keep to bash 3.2. They read NUL-terminated fields from stdin.

// watchScript leaves an orphan, unseen by wait and jobs, that kills the session
// when descriptor 3 ends: at Close, or when rein dies. While it lives, the
// session's number cannot pass to a stranger.
const watchScript = `( (
	trap '' HUP INT TERM;
	read -r -u 3 _;
	for file in /proc/[0-9]*/stat; do
		read -r stat <"$file" || continue;
		set -- ${stat##*) };
		if [ "$4" = $$ ] && [ "$3" != $$ ]; then kill -KILL -- "-$3"; fi;
	done;
	kill -KILL 0
) </dev/null >/dev/null 2>&1 4>&- & );
exec 3<&-;
`

const restoreScript = `IFS= read -r -d '' __rein_state;
eval "$__rein_state" >/dev/null 2>&1;
builtin unset __rein_state;
`

const jobScript = restoreScript + `IFS= builtin read -r -d '' __rein_dir;
IFS= builtin read -r -d '' __rein_command || exit;
exec </dev/null;
(builtin cd -- "$__rein_dir" && builtin eval -- "$__rein_command");
builtin echo "[exit code: $?]"`

// loopScript runs commands, and reports on descriptor 202 before each.
//
// Bash has no way to ask for close-on-exec, but sets it on the copy (10) that
// it saves of a redirected descriptor, and on copies of that copy. Before
// version 4, declare -p prints attributes only for variables that it is given.
const loopScript = `{ exec 202>&10; } 4>&-;
exec 4>&-;
__rein_report() {
	builtin set +euxvETa;
	builtin printf '%s\0' "$1" "$2";
	builtin pwd;
	builtin printf '\0';
	builtin unset __rein_command;
	if ((BASH_VERSINFO[0] > 3)); then builtin declare -p; else
		(builtin declare -p IFS; IFS=$'\n'; builtin declare -p $(builtin compgen -v -X IFS));
	fi;
	builtin printf '\0';
	builtin echo 'shopt -s extglob';
	builtin declare -f;
	builtin alias -p;
	builtin umask -p;
	builtin shopt -p dotglob expand_aliases extglob globstar nocaseglob nullglob;
	builtin shopt -po noclobber noglob pipefail;
	builtin printf '\0end\0';
} >&202;
__rein_next() {
	__rein_report more $?;
	TMOUT= IFS= builtin read -r -d '' __rein_dir &&
	IFS= builtin read -r -d '' __rein_output &&
	IFS= builtin read -r -d '' __rein_command || return;
	[[ ${PWD-} == "$__rein_dir" && . -ef $__rein_dir ]] || builtin cd -- "$__rein_dir" ||
		__rein_command='builtin cd -- "$__rein_dir"';
};
` + restoreScript + `trap '{ [[ ${BASHPID:-$$} == $$ && $BASH_SUBSHELL == 0 ]] && __rein_report last 0; } 2>/dev/null' EXIT;
while __rein_next; do builtin eval -- "$__rein_command" </dev/null >|"$__rein_output" 2>&1; done`

// oneLine joins a script's lines, so that bash counts a command's lines from 1 in its messages.
func oneLine(script string) string { return strings.ReplaceAll(script, "\n", " ") }

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
