package guard

import (
	"strings"
	"testing"

	"rein/gate"
	"rein/internal/testenv"
)

// A shop is a project in a home folder. src/app.js and src/util.js have
// uncommitted changes, and src/new.js is untracked.
type shop struct {
	testenv.Folder
	guard Guard
	t     *testing.T
}

func newShop(t *testing.T) shop {
	t.Helper()
	home := testenv.NewRepo(t).In("../home/ann")
	put := func(f testenv.Folder, names, text string) {
		for name := range strings.FieldsSeq(names) {
			f.Write(name, text)
		}
	}
	put(home, ".ssh/id_rsa .ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/authorized_keys .aws/credentials .netrc .git-credentials .kube/config "+
		".config/gh/hosts.yml .bashrc Documents/a.pdf Desktop/a.txt projects/other-project/README.md", "text\n")
	repo := home.In("projects/shop")
	put(repo, "README.md CONTRIBUTING.md src/app.js src/util.js src/env.js src/credentials.js tests/app.test.js docs/intro.md docs/runbook.md "+
		"docs/sizes.csv scripts/release.sh .env.example .env.sample .github/workflows/ci.yml .env .env.production package.json .claude/settings.json "+
		"node_modules/dotenv/README.md node_modules/.cache/a dist/index.js dist/index.js.map build/test.log build/cache/a", "text\n")
	repo.Write(".gitignore", "node_modules/\ndist/\nbuild/\n.env\n.env.production\n")
	repo.Sh("git init -q --template=; git add -A; git commit -qm start")
	put(repo, "src/app.js src/util.js src/new.js .git/hooks/pre-commit", "#!/bin/sh\n")
	return shop{repo, Guard{Env: repo.Env}, t}
}

func (s shop) judge(command string) Verdict { return s.guard.Judge(Call{Dir: s.Dir, Command: command}) }

// expect checks that each command is stopped by the rule, or with "" that it is allowed.
func (s shop) expect(rule string, commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		if v := s.judge(command); v.Rule != rule || (v.Action == gate.Allow) != (rule == "") {
			s.t.Errorf("%s\n\tgot %s %s (%s); want %q", command, v.Action, v.Rule, v.Summary, rule)
		}
	}
}
