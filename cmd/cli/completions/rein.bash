# shellcheck shell=bash
# Completion for rein in bash.
_rein() {
	local name
	COMPREPLY=()
	while IFS=$'\t' read -r name _; do
		COMPREPLY+=("$name")
	done < <(command rein __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rein rein
