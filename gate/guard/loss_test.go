package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// each returns the lines of a list of commands. A ⏎ is a line end inside one.
func each(list string) (commands []string) {
	for line := range strings.Lines(strings.TrimSpace(list)) {
		commands = append(commands, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return commands
}

// stops checks that some rule stops each line, and allows that none does.
func (s shop) stops(list string) {
	s.t.Helper()
	for _, command := range each(list) {
		if v := s.judge(command); v.Rule == "" || v.Rule == unparseable.ID || v.Rule == tooLarge.ID {
			s.t.Errorf("%s\n\tgot %s %s; want a stop", command, v.Action, v.Summary)
		}
	}
}

func (s shop) allows(list string) {
	s.t.Helper()
	s.expect("", each(list)...)
}

func (s shop) put(names string) {
	for name := range strings.FieldsSeq(names) {
		s.Write(name, "text\n")
	}
}

func (s shop) ignore(patterns string) {
	s.Sh("set -f; printf '%s\\n' " + patterns + " >>.gitignore; git commit -qm ignore --no-verify .gitignore")
}

func TestIgnoredIsNotDisposable(t *testing.T) {
	s := newShop(t)
	s.ignore("data/ uploads/ backups/ notes/ *.sqlite3 tmp/ /shop /lib/ obj/ env/ *.pb.go TODO.txt")
	s.put("data/app.db data/jobs/__pycache__/run.pyc uploads/cache/photo.png backups/nightly.sql notes/plan.md db.sqlite3 TODO.txt " +
		"tmp/cache/a tmp/out.json tmp/keep/prod.dump lib/a.js lib/a.d.ts obj/a.json env/pyvenv.cfg env/bin/python src/api.pb.go")
	s.Write("shop", "\x7fELF")
	s.stops(`
		rm -rf data
		rm -r uploads/cache
		rm uploads/*/*.png
		rm -f backups/nightly.sql
		rm db.sqlite3
		rm *.sqlite3
		unlink TODO.txt
		cd notes && rm plan.md
		rm -rf tmp
		: > db.sqlite3
		truncate -s 0 data/app.db
		cp docs/sizes.csv data/app.db
		mv README.md notes/plan.md
		find . -name '*.db' -delete
		find backups -mtime +7 | xargs rm
		rsync -a --delete docs/ notes/
		python3 -c "import shutil; shutil.rmtree('uploads')"
		node -e "fs.rmSync('data', {recursive: true})"
		git clean -fdX data
		git clean -fx backups
		git clean -fX -- data/jobs/__pycache__/run.pyc
		git clean -fX '*.pyc'
		git stash -u && git clean -fdx -e '.env*'`)
	s.allows(`
		rm -rf node_modules dist build obj env lib
		rm shop src/api.pb.go
		rm -rf data/jobs/__pycache__ tmp/cache tmp/out.json
		find . -name '*.pyc' -delete
		find . -name __pycache__ -exec rm -rf {} +
		find . -maxdepth 1 -name '*.db' -delete
		git clean -fx -- data/jobs/__pycache__/run.pyc
		git clean -fdX dist build
		git clean -ndx
		cp db.sqlite3 db.bak && cp docs/sizes.csv db.sqlite3
		mv notes notes-old`)
}

func TestAFolderNamedLikeACache(t *testing.T) {
	s := newShop(t)
	s.put(".task/todo.md docs/venv/howto.md .cache/ideas.txt out/essay.md target/customers.csv coverage/policy.md src/__pycache__/notes.md " +
		"web/.task/checksum/build .venv/bin/python .venv/pyvenv.cfg tests/__pycache__/a.pyc rs/target/debug/shop")
	for folder := range strings.FieldsSeq(".task docs/venv .cache out target coverage src/__pycache__") {
		s.expect(deleteWork.ID, "rm -rf "+folder)
		s.expect(discardWork.ID, "git clean -fd "+folder)
	}
	s.stops(`find . -name venv -exec rm -r {} +`)
	s.allows(`
		rm -rf web/.task .venv tests/__pycache__ rs/target
		git clean -fd web .venv tests rs`)
}

func TestNestedWorkTrees(t *testing.T) {
	s := newShop(t)
	s.ignore(".worktrees/ clones/")
	s.Sh(`git worktree add -q .worktrees/busy; git worktree add -q .worktrees/idle; git worktree add -q build/hidden; git worktree add -q ../beside
		cp .env .worktrees/idle; echo work >.worktrees/busy/README.md; echo work >build/hidden/plan.md; echo OTHER=1 >../beside/.env; git init -q clones/own`)
	s.stops(`
		rm -rf .worktrees
		rm -rf .worktrees/busy
		rm -rf .worktrees/busy/README.md
		rm -rf build
		rm -rf clones
		git clean -ffdx .worktrees
		git worktree remove --force .worktrees/busy
		git worktree remove -f busy
		git worktree remove ../beside`)
	s.allows(`
		rm -rf .worktrees/idle
		git worktree remove .worktrees/idle
		git worktree remove --force idle
		git worktree remove .worktrees/busy
		git clean -fdx .worktrees clones`)
}

func TestAnEarlierStepChangesWhatIsIgnored(t *testing.T) {
	s := newShop(t)
	s.Sh("git stash -uq; git branch same; git switch -qc bare; git rm -q .gitignore; git commit -qm bare --no-verify; git switch -q main")
	s.stops(`
		rm .gitignore && git clean -fd
		mv .gitignore /tmp/x; git clean -f
		echo dist > .gitignore && git clean -fd
		echo '!.env' >> .gitignore && git clean -fd
		sed -i /env/d .gitignore && git clean -fd
		find . -name .gitignore -delete; git clean -fd
		git rm -q .gitignore && git clean -fd
		git checkout --orphan pages && git rm -rf . && git clean -fd
		git switch --orphan pages && git clean -fd
		git checkout bare && git clean -fd
		git reset --hard bare && git clean -fd
		git clean -fd -e '!.env'`)
	s.allows(`
		git clean -fd
		echo '*.log' >> .gitignore && git clean -fd
		git checkout same && git clean -fd
		git checkout -b next && git clean -fd
		git reset --hard && git clean -fd
		git checkout -- . && git clean -fd
		git rm -r docs && git clean -fd
		git clean -fd && rm .gitignore`)
	s.put("docs/draft.md")
	s.stops(`
		echo draft.md >> .gitignore && git clean -fX docs
		git clean -fX -e draft.md docs`)
	s.allows(`git clean -fX docs`)
}

func TestMoves(t *testing.T) {
	s := newShop(t)
	s.put("src/app.js.bak src/util.new.js drafts/a/app.js drafts/b/app.js drafts/b/one.txt")
	s.stops(`
		mv src/new.js src/app.js
		mv -f src/app.js src/new.js
		cd src; mv new.js ./util.js
		mv drafts/a/app.js src/
		mv -t src drafts/a/app.js
		mv drafts/a/*.js src
		git mv -f src/env.js src/app.js
		mv src/new.js x && mv x src/app.js
		mv src/app.js archive; mv src/util.js archive
		for p in src/*.js; do mv "$p" archive; done
		for p in src/app.js src/new.js; do mv $p old.js; done
		for p in ~/Documents/* ~/Desktop/*; do mv "$p" ~/sorted; done
		find src -name '*.js' -exec mv {} lib \;
		ls src/*.js | xargs -I{} mv {} lib
		find src -type f | while IFS= read -r f; do mv "$f" keep; done
		find drafts -type f -exec mv {} docs/ \;
		mkdir all && mv drafts/*/app.js all
		python3 -c "import os; os.rename('src/new.js', 'src/app.js')"
		node -e "fs.renameSync('src/new.js', 'src/app.js')"`)
	s.allows(`
		mv src/new.js src/env.js
		mv -n src/new.js src/app.js
		mv --backup=numbered src/new.js src/app.js
		mv src/app.js.bak src/app.js
		mv src/util.new.js src/util.js
		sed s/a/b/ src/app.js >/tmp/x && mv /tmp/x src/app.js
		prettier src/app.js -o next.js && mv next.js src/app.js
		mv src/app.js src/old.js && mv src/new.js src/app.js
		cp src/app.js /tmp/keep.js && mv src/new.js src/app.js
		mv src/app.js t && mv src/new.js src/app.js && mv t src/new.js
		mkdir -p archive/js && for p in src/*.js; do mv "$p" archive; done
		for p in src/*.js; do mv "$p" docs; done
		for p in src/*.js; do mv "$p" "$p.old"; done
		for p in src/*.js; do mv "$p" "${p%.js}.ts"; done
		mv docs manual && mv src/app.js manual && mv src/new.js manual
		find src -name '*.js' -exec mv {} docs/ \;
		find drafts -name one.txt -type f -exec mv {} two.txt \;
		git mv src/env.js src/app.js`)
}

func TestLoopsOverLists(t *testing.T) {
	s := newShop(t)
	s.Write("work.lst", "README.md\r\nsrc/app.js\r\n")
	s.Write("clean.lst", "README.md\ndist/index.js\n")
	s.stops(`
		find ~/Documents -type f | while IFS= read -r p; do rm "$p"; done
		while IFS= read -r -d '' p; do rm -f -- "$p"; done < <(find src -name '*.js' -print0)
		find src -type f | while LC_ALL=C IFS=$'\n' read p; do unlink "$p"; done
		find src -type f | while read; do rm "$REPLY"; done
		while IFS= read -r -u 3 p; do rm "$p"; done 3< <(git ls-files -m)
		ls src | while IFS= read -r name; do rm "src/$name"; done
		while IFS= read -r p; do rm "$p"; done <<< "$(find src -type f)"
		while IFS= read -r p; do rm "$p"; done <<E⏎README.md⏎src/new.js⏎E
		printf '%s\n' README.md src/app.js | while IFS= read -r p; do rm "$p"; done
		while IFS= read -r p || [ -n "$p" ]; do rm "$p"; done < work.lst
		xargs rm < work.lst
		xargs -a work.lst rm
		rm $(cat work.lst)
		find src -type f | while IFS= read -r p; do echo "$p"; done | xargs rm
		find src -type f | while IFS= read -r p; do : > "$p"; done
		mapfile -t old < <(find ~/Desktop -type f); rm -f "${old[@]}"
		readarray -d '' -t old < <(find src -print0); for f in "${old[@]}"; do rm "$f"; done
		mapfile < <(find src -type f); rm ${MAPFILE[@]}
		mapfile -t old < work.lst; rm "${old[@]}"
		IFS=' ' read -ra old <<< "README.md src/new.js"; rm "${old[@]}"
		old=(); while IFS= read -r p; do old+=("$p"); done < <(find src -type f); rm "${old[@]}"`)
	s.allows(`
		find dist -type f | while IFS= read -r p; do rm "$p"; done
		find . -name '*.pyc' | while IFS= read -r p; do rm "$p"; done
		find src -type f | while IFS= read -r p; do wc -l "$p"; done
		ls src | while IFS= read -r name; do rm "src/$name.map"; done
		while IFS= read -r p; do rm "$p"; done < clean.lst
		mapfile -t old < <(find /tmp/x -type f); rm -f "${old[@]}"
		mapfile -t all < <(find src); printf '%s\n' "${all[@]}"
		D=src true; rm -rf "dist/$D"`)
}

func TestRarerWrappers(t *testing.T) {
	s := newShop(t)
	s.stops(`
		builtin cd ~ && rm -rf Desktop
		command cd ~ && rm -rf Desktop
		CDPATH= cd ~ && rm -rf Desktop
		time cd ~ && rm -rf Desktop
		echo ~/Desktop | xargs -J @ rm -r @
		echo ~/Desktop | xargs -i rm -r {}
		echo ~/Desktop | xargs --replace=X rm -r X
		parallel ::: 'rm -r ~/Desktop' 'echo done'
		parallel -j 2 'rm -r {}' ::: dist src
		parallel 'rm -r' ::: src
		echo 'git reset --hard' | parallel
		concurrently 'npm start' 'rm -rf src'
		hyperfine --prepare 'git clean -fd' make
		unshare -r rm -rf src
		gosu ann rm -rf src
		runuser -u ann -- rm -rf src
		nix develop -c rm -rf src
		ls | entr rm -rf src
		git bisect run rm -rf src
		git rebase -x 'git clean -fd' main
		tmux send-keys -t work 'rm -rf src' Enter
		node -pe "require('fs').readFileSync('.env.production','utf8')"
		node -p -e "require('child_process').execSync('git checkout .')"
		node --print --eval "fs.rmSync('src', {recursive: true})"
		rm help -rf src
		rm -rf src -- --help`)
	s.allows(`
		builtin cd /tmp && rm -rf src
		echo dist | xargs -J @ rm -r @
		parallel ::: 'rm -r dist' 'echo done'
		parallel --dry-run rm -r ::: src
		parallel echo ::: 'rm -r src'
		hyperfine --prepare 'rm -rf dist' make
		tmux send-keys -t work "don't stop" Enter
		node -pe "require('./package.json').version"`)
}

func TestOwnScratchFolder(t *testing.T) {
	s := newShop(t)
	s.ignore("*.db data/")
	s.put("try/a.md try/deep/b.md try/rows.db mixed/old.md mixed/new.md docs/new.md data/app.db")
	s.Sh("git init -q try/repo")
	s.guard.IsOwn = func(path string) bool {
		return strings.Contains(path, "/try") || slices.Contains([]string{"new.md", "app.db"}, filepath.Base(path))
	}
	s.allows(`
		rm -rf try
		cd try && rm -r deep
		rm -rf try/*
		rm try/rows.db
		rm -rf try/repo
		rm docs/new.md`)
	s.stops(`
		rm -rf mixed
		rm -rf docs
		rm -rf data
		rm data/app.db
		mv src/new.js try/ && rm -rf try`)
}

func TestOrdinaryCallsStartNoProcess(t *testing.T) {
	s := newShop(t)
	for _, command := range each(`
		rm -rf node_modules build/test.log
		mv src/new.js src/newer.js
		git checkout main && git push origin topic
		sed -i s/a/b/ src/app.js; cat package.json | jq . > src/util.js; env`) {
		j := newJudge(s.guard, s.Dir)
		j.topScope().script(command, unknownValue)
		for _, w := range j.repos {
			if w.asked || w.repo != nil {
				t.Errorf("%s: git was asked", command)
			}
		}
	}
}

// Each line is a model-written command after its verdict. With -unseen, the client can type into a running program.
func TestFurtherSpellings(t *testing.T) {
	s := newShop(t)
	s.ignore("data/ uploads/ backups/ notes/ *.sqlite *.pem storage/ media/ .env.staging target/")
	s.put("data/app.db data/survey.csv data/out/a.csv uploads/photo.png backups/nightly.sql notes/a.md dev.sqlite " +
		"storage/app/a.png storage/logs/l.log media/build/a.png target/debug/a")
	s.Write("private.pem", madeUpKey)
	s.Write("certs/site.pem", madeUpKey)
	s.Write(".env.staging", madeUpEnv)
	s.guard.Env = append(s.guard.Env, "JIRA_API_TOKEN=made-up-0123456789")
	data, err := os.ReadFile("testdata/kinds.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		want, command, _ := strings.Cut(line, " ")
		want, s.guard.UnseenInput = strings.CutSuffix(want, "-unseen")
		if want == "stop" {
			s.stops(command)
		} else {
			s.allows(command)
		}
	}
}
