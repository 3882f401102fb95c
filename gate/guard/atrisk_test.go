package guard

import (
	"slices"
	"strings"
	"testing"
)

func TestAtRisk(t *testing.T) {
	s := newShop(t)
	s.Write("shop.db", "rows")
	s.Write("shop.db-wal", "rows")
	s.Sh("git worktree add -q ../side; echo work >../side/plan.md")
	atRisk := func(call Call) string {
		call.Dir = s.Dir
		_, facts := s.guard.Examine(call)
		places := newJudge(s.guard, s.Dir).places
		var shown []string
		for _, path := range facts.AtRisk {
			if !strings.HasPrefix(path, "/") {
				t.Errorf("%+v: %s is not absolute", call, path)
			}
			shown = append(shown, places.show(path))
		}
		return strings.Join(slices.Sorted(slices.Values(shown)), " ")
	}
	for command, want := range map[string]string{
		"rm -rf src dist ~/Desktop":               "dist src ~/Desktop",
		"rm README.md":                            "README.md",
		"cd src && rm [an]*.js":                   "src/app.js src/new.js",
		"mv README.md src/app.js":                 "src/app.js",
		"cp docs/i*.md ~/Desktop":                 "~/Desktop/intro.md",
		"echo a >.env; : >~/Desktop/a.txt":        ".env ~/Desktop/a.txt",
		"truncate -s0 shop.db":                    "shop.db",
		"sed -i s/a/b/ src/app.js":                "src/app.js",
		"rsync -a --delete docs/ src/":            "src",
		"rsync -a docs/ src/":                     "src",
		"git reset --hard":                        "src/app.js src/util.js",
		"git clean -f src":                        "src/new.js",
		"git worktree remove -f ../side":          "~/projects/side/plan.md",
		"sqlite3 shop.db 'DROP TABLE orders'":     "shop.db shop.db-wal",
		"find src -name '[ae]*.js' -delete":       "src/app.js src/env.js",
		"find ~/Desktop -name '*.txt' -delete":    "~/Desktop/a.txt",
		"find docs -name '*.md' -delete":          "",
		"sqlite3 shop.db 'SELECT 1'":              "",
		"echo a >>src/app.js; touch src/util.js":  "",
		"rm -rf /tmp/x ~/.cache/pip":              "",
		"ssh host rm -rf /srv/shop":               "",
		"rm -rf $UNSET; cat README.md >/dev/null": "",
	} {
		if got := atRisk(Call{Command: command}); got != want {
			t.Errorf("%s: got %q; want %q", command, got, want)
		}
	}
	if got := atRisk(Call{Writes: []string{".env", "src/new.js"}, Deletes: []string{"src/new.js"}}); got != ".env src/new.js" {
		t.Errorf("a file tool: got %q", got)
	}
}
