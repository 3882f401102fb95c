#!/bin/sh
# Hands the event named in $1 to rein, unless the project's own settings do.

# The event is read to its end, so that the client's write does not fail.
pass() { exec cat >/dev/null; }

# holds FILE TEXT is grep, without a process.
holds() {
	[ -f "$1" ] || return
	while IFS= read -r line || [ -n "$line" ]; do
		case $line in *"$2"*) return 0 ;; esac
	done <"$1"
	return 1
}

cd -P . && top=$PWD
while [ -n "$top" ] && ! [ -f "$top/.rein/config.toml" ] && ! [ -e "$top/.git" ]; do top=${top%/*}; done

# Settings that an older rein wrote have every hook but the prompt's.
trusted=pre_tool_use before='&& exec' after=';'
[ "$1" != UserPromptSubmit ] || trusted=user_prompt_submit before='&&' after=' || true'

if [ "${PLUGIN_ROOT-}" = "$CLAUDE_PLUGIN_ROOT" ]; then
	client=codex
	# Codex skips a project's hooks until they are trusted, under the main work tree's path.
	main=$top
	if [ -f "$top/.git" ] && IFS=' ' read -r _ gitdir <"$top/.git"; then
		case $gitdir in /*/.git/worktrees/*) main=${gitdir%/.git/worktrees/*} ;; esac
	fi
	holds "$top/.codex/hooks.json" "$before rein hook codex$after" &&
		holds "${CODEX_HOME:-$HOME/.codex}/config.toml" "\"$main/.codex/hooks.json:$trusted:" && pass
else
	client=claude
	holds "${CLAUDE_PROJECT_DIR:-$top}/.claude/settings.json" "$before rein hook claude$after" && pass
fi

command -v rein >/dev/null && exec rein hook $client
PATH=$PATH:$HOME/.local/share/rein/bin
if command -v rein >/dev/null; then
	[ "$1" != SessionStart ] || echo "rein is not on PATH. Run it as: $(command -v rein)"
	exec rein hook $client
fi

[ -f "$top/.rein/config.toml" ] || pass
missing='the rein binary is not found (binary-missing). A person must install rein, then run: rein init'
case $1 in
PreToolUse)
	echo "rein: tool call blocked: $missing" >&2
	exit 2
	;;
SessionStart) echo "rein: $missing" ;;
esac
pass
