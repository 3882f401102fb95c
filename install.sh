#!/bin/sh
# Installs rein into $PREFIX/bin.
set -eu

usage() {
	cat <<'END'
usage: install.sh                 build the checkout that holds this script
       install.sh FOLDER          build another checkout
       install.sh GIT-URL [REF]   build a branch, tag or commit of a repository
       install.sh ARCHIVE.tar.gz  unpack a release, from a path or a URL
       install.sh --build FILE [VERSION]
                                  only build this checkout, for $GOOS and $GOARCH

rein goes into $PREFIX/bin; PREFIX defaults to ~/.local.
An archive is checked against the checksums.txt or SHA256SUMS beside it.
END
}

die() {
	printf 'install.sh: %s\n' "$*" >&2
	exit 1
}

need() {
	command -v "$1" >/dev/null || die "$1 is needed $2, and is not on PATH"
}

# build FOLDER FILE [VERSION] has the flags of every build, a release's too.
build() {
	grep -qs '^module rein[[:space:]]*$' "$1/go.mod" || die "$1 is not a checkout of rein; name one, a git URL or an archive"
	need go "to build rein"
	(CDPATH='' cd -- "$1" && CGO_ENABLED=0 GOWORK=off go build -tags urfave_cli_no_docs -trimpath \
		-ldflags "-X rein/cmd/cli.Version=${3-}" -o "$2" .) || die "the build failed"
}

clone() {
	need git "to fetch $1"
	# A caller inside a git hook would point these commands at its own repository.
	unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
	git clone --quiet --no-checkout -- "$1" "$work/source" || die "cannot clone $1"
	commit=$(git -C "$work/source" rev-parse --quiet --verify --end-of-options "$2^{commit}" ||
		git -C "$work/source" rev-parse --quiet --verify "origin/$2^{commit}") || die "$1 has no $2"
	git -C "$work/source" checkout --quiet --detach "$commit"
}

# get SOURCE FILE fails if there is no such source. Any other fault ends the
# script, so that a server's bad moment cannot skip the checksum.
get() {
	case $1 in
	http://* | https://*)
		need curl "to download $1"
		status=$(curl --silent --show-error --location --proto-redir "=https,${1%%:*}" --write-out '%{http_code}' --output "$2" "$1") ||
			die "cannot download $1"
		case $status in
		200) ;;
		404) return 1 ;;
		*) die "cannot download $1: HTTP status $status" ;;
		esac
		;;
	*)
		[ -e "${1#file://}" ] || return 1
		cp -- "${1#file://}" "$2" || die "cannot read $1"
		;;
	esac
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

check() {
	name=${1##*/}
	for list in checksums.txt SHA256SUMS; do
		get "${1%"$name"}$list" "$work/sums" || continue
		want=$(NAME=$name LC_ALL=C awk '{ sub(/\r$/, ""); sub(/^\357\273\277/, ""); file = $0; sub(/^[^ \t]*[ \t]+\*?(\.\/)?/, "", file) }
			file == ENVIRON["NAME"] { print tolower($1); exit }' "$work/sums")
		[ -n "$want" ] || die "$list does not list $name"
		[ "$want" = "$(sha256 <"$work/archive")" ] || die "$name does not match its checksum in $list"
		return
	done
	printf 'install.sh: no checksums file is beside %s, so it was not checked\n' "$name" >&2
}

unpack() {
	get "$1" "$work/archive" || die "there is no $1"
	check "$1"
	tar -tzf "$work/archive" >"$work/members" || die "$1 is not a .tar.gz archive"
	member=$(grep -E '^(\./)?([^/-][^/]*/)?rein$' "$work/members" | head -n 1)
	[ -n "$member" ] || die "$1 does not hold rein"
	tar -xzOf "$work/archive" "$member" >"$work/rein"
	[ -s "$work/rein" ] || die "rein in $1 is empty, or is a link"
}

case ${1-} in
-h | --help) usage && exit ;;
--build)
	[ $# -eq 2 ] || [ $# -eq 3 ] || { usage >&2 && exit 2; }
	case $2 in /*) file=$2 ;; *) file=$PWD/$2 ;; esac
	build "$(dirname -- "$0")" "$file" "${3-}"
	exit
	;;
-*) usage >&2 && exit 2 ;;
esac
[ $# -le 2 ] || { usage >&2 && exit 2; }

bin=${PREFIX:-$HOME/.local}
case $bin in
/*) ;;
\~ | \~/*) bin=$HOME${bin#\~} ;;
*) bin=$PWD/$bin ;;
esac
bin=${bin%/}/bin
[ ! -d "$bin/rein" ] || die "$bin/rein is a folder"
mkdir -p "$bin" || die "cannot make $bin; choose another PREFIX"
# On the same file system, the last step is one rename.
work=$(mktemp -d "$bin/.rein-install.XXXXXX") || die "cannot write to $bin; choose another PREFIX"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

from=${1:-$(dirname -- "$0")}
case $from in
*.tar.gz | *.tgz)
	[ $# -eq 1 ] || die "an archive takes no REF"
	unpack "$from"
	;;
*)
	if [ $# -eq 0 ] || { [ $# -eq 1 ] && [ -f "$from/go.mod" ]; }; then
		build "$from" "$work/rein"
	else
		clone "$from" "${2:-HEAD}"
		build "$work/source" "$work/rein"
	fi
	;;
esac

chmod 755 "$work/rein"
version=$("$work/rein" --version) || die "this rein does not run here; is it for another system?"
mv -f "$work/rein" "$bin/rein"
printf 'Installed %s as %s\n' "$version" "$bin/rein"

case :$PATH: in
*:"$bin":* | *:"$bin"/:*) ;;
*)
	quoted=$(printf '%s\n' "$bin" | sed "s/'/'\\\\''/g")
	printf "%s is not on PATH. Add this to your shell's profile:\n  export PATH='%s':\"\$PATH\"\n" "$bin" "$quoted"
	;;
esac
