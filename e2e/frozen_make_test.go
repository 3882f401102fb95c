package e2e

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/disk"
	"rein/internal/testenv"
	"rein/internal/testenv/forge"
)

var freeze = flag.String("freeze", "", "write a new project of that `name` under testdata/frozen")

// frozenRoot is the only absolute path that a frozen project names.
const frozenRoot = "/tmp/rein-frozen"

// history makes every kind of record and every local file.
const history = `git init -q --template=; rein init --agents none
	printf '%s\n' 'protected = ["main"]' 'sync.trail = true' '[checks]' 'require = ["test"]' \
		'test = "echo 1..2; echo ok 1 - a; echo ok 2 - b $(cat tests/b 2>/dev/null)"' >.rein/config.toml
	echo '{"mcpServers": {"a": {"command": "npx", "args": ["a@latest"]}}}' >.mcp.json
	git add -A; rein review approve; git commit -qm 'Add rein'; git tag start

	rein dod new 'Add the cart' --criterion 'It is there :: test -f cart.txt' --criterion 'It is kind'
	echo wrong >cart.txt; git add cart.txt; rein review reject -m 'Wrong total'; git commit -qm Refused || true
	echo right >cart.txt; git add cart.txt; rein review run; rein dod check --met 2; rein dod finish
	CLAUDECODE=1 git commit -qm 'Add the cart'
	mkdir auth; echo login >auth/login.txt; git add auth; rein review approve -m 'Read twice'; git commit -qm 'Add the login'; rein gate
	git switch -qc team; rein trust add bob@example.com "$(HOME=$PWD/../bob XDG_CONFIG_HOME= rein trust key)"; rein review approve; git commit -qam 'Trust bob'
	echo more >auth/login.txt; git add auth; rein review approve; git commit -qm 'Change the login'; rein gate
	HOME=$PWD/../bob XDG_CONFIG_HOME= GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.email GIT_CONFIG_VALUE_0=bob@example.com rein review approve HEAD
	git switch -qc range main; echo draft >range.txt; git add range.txt; git commit -qnm Draft; echo final >range.txt; git commit -qnam Final
	rein review approve main..range; rein gate
	git switch -qc weak main; mkdir tests; echo '# SKIP' >tests/b; git add tests; rein review run -m 'Too slow'; git commit -qm Skip
	git switch -qc rejected main; echo bad >bad.txt; git add bad.txt; rein review reject -m 'Not wanted'; git commit -qnm Bad
	rein review comment bad.txt:1 -m 'Why this word' main..rejected
	git switch -qc owners team; rein trust add bob@example.com --login bob; echo '/billing/ @bob' >CODEOWNERS
	printf '%s\n' '[review]' 'codeowners = true' 'override = ["ann@example.com"]' >>.rein/config.toml
	git add CODEOWNERS .rein/config.toml; rein review approve; git commit -qm 'Name the owners'
	mkdir billing; echo tax >billing/tax.txt; git add billing; git commit -qnm 'Add the tax'
	git branch -m main plain; git branch main HEAD^
	rein review override -m 'The till is down' main..owners; rein gate
	git branch -qD main; git branch -m plain main; git switch -q main

	printf '# Change: two\n- [ ] T1 Write it\n  - Verification: ` + "`test -e T1.txt`" + `\n- [ ] T2 Fail\n  - Verification: ` + "`false`" + `\n' >../tasks.md
	rein ship ../tasks.md --no-wait || true
	rein ask 'Remember the word plum'; rein ledger add before; rein baseline mark; rein ask --continue 'And pear'; rein ledger add after
	rein trail add 'Moved the tax table'; rein trail add --decision 'Round half up'; rein trail add --incident 'The till stopped'
	echo 'My own line' >>.rein/trail/index.md
	rein dod new 'Add the till' --criterion 'It opens :: test -f till.txt'
	rein guard scan --project --baseline ../scan.json --save-baseline
`

// TestFreeze is the generator that testdata/frozen/README.md describes.
func TestFreeze(t *testing.T) {
	if *freeze == "" {
		t.Skip("it runs only with -freeze NAME")
	}
	to := filepath.Join("../testdata/frozen", *freeze)
	rein, err := exec.LookPath("rein")
	if err := errors.Join(err, os.Mkdir(to, 0o777), os.Mkdir(frozenRoot, 0o700), os.Mkdir(frozenRoot+"/repo", 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(frozenRoot) })
	w := workplace{testenv.NewRepo(t), rein}
	w.Dir = frozenRoot + "/repo"
	if w.Env, err = testenv.Env(frozenRoot, "ann", filepath.Dir(rein)); err != nil {
		t.Fatal(err)
	}
	w, _ = w.withModel(t)
	w.Sh(history + toolCall("one", "terraform destroy"))
	witnessClicks(t, w)
	readOnPage(t, w)
	w.Sh("echo 'My own plan' >plan.txt; " + toolCall("s", "sh tidy.sh") + "; rm plan.txt; " + afterCall("sh tidy.sh"))
	w.Sh(`
		git bundle create -q ../repo.bundle --branches --tags --glob=refs/notes
		rm -rf ~/.config/rein/signing_key ~/.config/rein/.lock ~/.local/state/rein/worktrees .git/rein/index-* .git/rein/wrapper.sh`)
	parts := w.In("..").Sh("find repo.bundle scan.json tasks.md home/ann/.config home/ann/.local repo/.git/rein repo/.rein/trail repo/.rein/sessions -type f")
	for _, name := range strings.Split(parts, "\n") {
		data, err := os.ReadFile(filepath.Join(frozenRoot, name))
		file := filepath.Join(to, strings.ReplaceAll(name, "/.", "/dot."))
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// readOnPage leaves a mark, a draft and a resolved thread on the branch range.
func readOnPage(t *testing.T, w workplace) {
	t.Helper()
	s := serveReview(t, w.Folder, "main..range")
	version := s.ask("view", "{}").Version
	s.ask("mark", `{"version":%q,"path":"range.txt","new":"100644 %s","reviewed":true}`, version, w.Git("rev-parse", "range:range.txt"))
	s.ask("draft", `{"version":%q,"key":"verdict","draft":{"key":"verdict","text":"Half a thought"}}`, version)
	s.ask("comment", `{"version":%q,"text":"Is it final","spot":{"path":"range.txt","line":1}}`, version)
	w.Sh("rein review resolve $(rein review comments main..range | grep -oE '[0-9a-f]{10}' | head -n 1) -m 'It is'")
}

// witnessClicks adds the branch clicked, which Bob has approved on a forge after a request for changes was dismissed.
func witnessClicks(t *testing.T, w workplace) {
	t.Helper()
	const asWitness = "HOME=$PWD/../witness XDG_CONFIG_HOME= "
	w.Sh(`git switch -qc clicks main; rein trust add witness@example.com "$(` + asWitness + `rein trust key)" --witness
		rein trust add bob@example.com --login 'bob#gitea:102'; rein review approve; git commit -qm 'Trust a witness'
		git switch -qc clicked; echo click >click.txt; git add click.txt; git commit -qnm Click; rein gate; git switch -q main
		git init -q --bare ../forge.git; git -C ../forge.git fetch -q ../repo clicks:main clicked:clicked
		git clone -q ../forge.git ../watch`)
	server, err := forge.Start(forge.Gitea, frozenRoot+"/forge.git", w.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	sync := "printf %s '" + server.Settings() + "' >../witness/.config/rein/config.toml; " +
		asWitness + "REIN_FORGE_TOKEN=" + server.Token("ann") + " rein -C ../watch forge sync"
	pull, err := server.Open(forge.Proposal{Author: "ann", Source: "clicked"})
	if err := errors.Join(err, server.Reject(pull, "bob", "Not yet")); err != nil {
		t.Fatal(err)
	}
	w.Sh(sync)
	if err := errors.Join(server.Dismiss(pull, "bob"), server.Approve(pull, "bob", "")); err != nil {
		t.Fatal(err)
	}
	w.Sh(sync + `; git fetch -q ../watch refs/notes/rein/reviews:refs/notes/clicks
		git notes --ref=rein/reviews merge -q -s cat_sort_uniq refs/notes/clicks; git update-ref -d refs/notes/clicks`)
}

// thaw writes a frozen project's files under root.
func thaw(frozen fs.FS, root testenv.Folder) error {
	return fs.WalkDir(frozen, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(frozen, name)
		if ext := filepath.Ext(name); ext != ".bundle" && ext != ".zst" {
			data = bytes.ReplaceAll(data, []byte(frozenRoot), []byte(root.Dir))
		}
		name = strings.Replace(name, undoStoreOf(frozenRoot), undoStoreOf(disk.Resolve(root.Dir)), 1)
		root.Write(strings.ReplaceAll(name, "/dot.", "/."), string(data))
		return err
	})
}

// undoStoreOf names the folder of a project's snapshots, which is tied to its path.
func undoStoreOf(root string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(root+"/repo")))
}
