package main

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"

	"rein/notes"
)

// A shape is what a project has gained since it adopted rein. Each commit changes
// one file, and every member approves it.
type shape struct{ files, commits, members int }

// A project is three repositories in one folder: server.git, a clone to work
// in, and an untouched clone that has fetched no records. The tag base marks
// the start of the approved commits.
type project struct {
	clone string
	setUp string // the script that made its present state, if the next row may reuse that
}

// The first of the people runs the commands.
var people = []string{"ann", "bob"}

type member struct {
	email  string
	signer notes.Signer
}

const lefthookJob = "no-op"

// copySource takes the objects and one branch. It shares no file with the source, whose
// times git would touch, and borrows none, since git would then list all of the source's refs.
const copySource = `
git clone -q --template= --no-checkout --no-hardlinks --dissociate --single-branch --no-tags "$SOURCE" .
git remote remove origin
git update-ref refs/heads/main HEAD
git symbolic-ref HEAD refs/heads/main
git for-each-ref --format='delete %(refname)' | grep -vx 'delete refs/heads/main' | git update-ref --stdin
`

// trivialCheck takes the place of a real project's checks, since their time is not rein's.
const trivialCheck = `printf '[checks]\nlint = "true"\ntypecheck = ""\nbuild = ""\ntest = ""\n' >.rein/config.toml
`

const adopt = `
git read-tree HEAD
rein init
printf 'pre-commit:\n  jobs:\n    - name: ` + lefthookJob + `\n      run: "true"\n' >lefthook.yml
`

const publish = `
mv seed/.git server.git
rm -rf seed server.git/hooks server.git/rein server.git/index
git -C server.git config core.bare true
git -C server.git pack-refs --all
if [ -z "$SOURCE" ]; then
	git -C server.git repack -adfq
	git clone -q --template= --no-local --no-checkout server.git untouched
else
	# A real history is packed already, and packing it again takes minutes.
	git clone -q --template= --no-checkout server.git untouched
fi
cp -R untouched clone
cd clone
git switch -qc topic
git reset -q --hard
mkdir .git/hooks.none
if command -v lefthook; then lefthook install; mv .git/hooks .git/hooks.lefthook; fi
rein init
mv .git/hooks .git/hooks.rein
rein sync
rein log >/dev/null
cp -R .git/rein ../first-state
# Git rereads files that are as new as the index, until it writes the index again.
sleep 1
git status
git rev-parse refs/notes/rein/reviews >../first-records
`

// startOver undoes what earlier rows did, so that a row costs the same alone.
const startOver = "rm -rf .git/hooks; " + noHooks + `
main=$(git -C ../untouched rev-parse origin/main)
git -C ../server.git update-ref refs/heads/main $main
for ref in heads remotes/origin; do git update-ref refs/$ref/main $main; done
git reset -q --hard origin/main
git update-ref -d refs/remotes/origin/topic
git -C ../server.git update-ref -d refs/heads/topic
for repo in . ../server.git; do git -C $repo update-ref refs/notes/rein/reviews $(cat ../first-records); done
for repo in . ../server.git; do git -C $repo update-ref -d refs/notes/rein/evidence; done
rm -rf .git/rein-trail ~/.local/state/rein
git worktree prune
git for-each-ref --format='delete %(refname)' refs/heads/ship refs/remotes/origin/theirs refs/notes/commits | git update-ref --stdin
git clean -qfdx
rm -rf .git/rein "$XDG_CONFIG_HOME/rein/config.toml"
cp -R ../first-state .git/rein
`

// project builds the project of that shape when it is first asked for.
func (l *lab) project(s shape) (*project, error) {
	name := fmt.Sprintf("%d-files-%d-commits-%d-members", s.files, s.commits, s.members)
	if l.source != "" {
		name += fmt.Sprintf("-on-%.4x", sha256.Sum256([]byte(l.source)))
	}
	dir := filepath.Join(l.root, name)
	if l.projects[s] == nil {
		l.projects[s] = &project{clone: filepath.Join(dir, "clone")}
	}
	if _, err := os.Stat(filepath.Join(dir, "first-records")); err == nil {
		return l.projects[s], nil
	}
	return l.projects[s], l.build(dir, s)
}

func (l *lab) build(dir string, s shape) error {
	seed := filepath.Join(dir, "seed")
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(seed, 0o700)); err != nil {
		return err
	}
	team, err := newTeam(s.members)
	if err != nil {
		return err
	}
	script := adopt
	if l.source == "" {
		err = l.writeEarlierHistory(seed, s)
	} else {
		_, err = l.sh(seed, copySource)
		script += trivialCheck
	}
	if err != nil {
		return err
	}
	for _, m := range team {
		script += fmt.Sprintf("rein trust add %s '%s'\n", m.email, m.signer.Key())
	}
	if _, err := l.sh(seed, script+"git add --ignore-removal .; git commit --no-verify -qm 'Add rein'"); err != nil {
		return err
	}
	if err := writeHistory(seed, l.env, s, team); err != nil {
		return err
	}
	_, err = l.sh(dir, publish)
	return err
}

func newTeam(members int) ([]member, error) {
	var team []member
	for _, name := range people[:members] {
		_, private, err := ed25519.GenerateKey(nil)
		if err != nil {
			return nil, err
		}
		key, err := ssh.NewSignerFromKey(private)
		if err != nil {
			return nil, err
		}
		team = append(team, member{name + "@example.com", notes.NewSigner(key)})
	}
	return team, nil
}
