#compdef rein
# Completion for rein in zsh. Source it after compinit, or save it as _rein on $fpath.
_rein() {
	local -a found
	found=(${(f)"$(command rein __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
	if (($#found)); then
		found=("${(@)found/$'\t'/:}")
		_describe rein found
	else
		_files
	fi
}
if [[ $funcstack[1] == _rein ]]; then
	_rein "$@"
else
	compdef _rein rein
fi
