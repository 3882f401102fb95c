package git_test

import (
	"slices"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func show(r *git.Repo, from, to git.ID, options ...string) string {
	var out strings.Builder
	return must(&out, r.ShowDiff(&out, &out, from, to, options, nil)).String()
}

func TestNoAttributeOrSettingHidesAChange(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		from := save(f, `printf 'a\n\nb\n' >text; printf '\0\1\2old' >image`)
		save(f, `printf 'a\n\nevil\n' >text; printf '\0\1\2flood' >image; printf 'run(hidden) # \0\n' >'n*l'
			printf '\377\376w\0i\0d\0e\0\n\0' >utf16; head -c 9000 /dev/zero >zeros`)
		to := git.ID(f.Sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git write-tree"))
		want := show(f.Open(), from, to) + show(f.Open(), from, to, "--stat")
		for _, part := range []string{"\n \n-b\n+evil\n", "+run(hidden)", "w\x00i\x00d\x00e", "+Subproject", "b/image differ", "b/zeros differ"} {
			if !strings.Contains(want, part) {
				t.Errorf("%q is not in %q", part, want)
			}
		}
		counts := []git.LineCount{{Path: "image"}, {Path: "module", Added: 1}, {Path: "n*l", Added: 1},
			{Path: "text", Added: 1, Removed: 1}, {Path: "utf16", Added: 2}, {Path: "zeros"}}
		for _, script := range []string{
			`printf '* -diff\nimage diff\n' >.gitattributes; git add .gitattributes; git config --global attr.tree $(git write-tree)`,
			`mkdir -p .git/info; echo '* binary' >.git/info/attributes`,
			`echo '* diff=x' | tee .git/info/attributes ~/attributes; git config --global core.attributesFile ~/attributes`,
			`for s in diff.x.binary=true diff.default.binary=true diff.default.textconv=true diff.external=true core.bigFileThreshold=1 \
				diff.orderFile=none diff.ignoreSubmodules=all diff.submodule=log diff.suppressBlankEmpty=true diff.relative=true
			do git config --global ${s%=*} ${s#*=}; git config ${s%=*} ${s#*=}; done`,
		} {
			f.Sh(script)
			r := f.Open()
			if got := show(r, from, to) + show(r, from, to, "--stat"); got != want {
				t.Errorf("%s: got %q", script, got)
			}
			if got := must(r.CountLines(from, to)); !slices.Equal(got, counts) {
				t.Errorf("%s: got %v", script, got)
			}
		}
	})
}

func TestShowDiffKeepsColoursAndFetchesForAPartialClone(t *testing.T) {
	f := testenv.NewRepo(t)
	from, to := save(f, "mkdir d; echo old >d/f"), save(f, "echo new >d/f; echo other >g")
	f.Sh(`git config uploadpack.allowFilter true; git clone -q --bare --filter=blob:none "file://$PWD" ../partial
		git config --global color.ui always; git -C ../partial config color.diff.new blue`)
	var out strings.Builder
	err := f.In("../partial").Open().ShowDiff(&out, &out, from, to, nil, []string{"d/"})
	if got := out.String(); err != nil || !strings.Contains(got, "\x1b[34mnew") || strings.Contains(got, "other") {
		t.Errorf("got %q: %v", got, err)
	}
}
