package guard

import "testing"

func TestAbbreviatedOptions(t *testing.T) {
	s := newShop(t)
	s.Sh("git branch only $(git commit-tree -m only HEAD^{tree})")
	s.stops(`
		git reset --har HEAD
		git reset --ha
		git switch --discard main
		git switch --disc main
		git checkout --forc main
		git restore --stag --work src
		git restore --sou HEAD src/app.js
		git clean --for -d
		git clean -n --no-dry -f
		git rm --forc src/app.js
		git branch --del --forc only
		git push --mirr
		git push --dele origin main
		git push --force-w origin main
		git commit --no-veri -m x
		git gc --pru=now
		git config --unset-a core.hooksPath
		git diff | git apply --rev`)
	s.allows(`
		git reset --sof HEAD
		git restore --stag src
		git clean -f --dry
		git clean -f --excl new.js
		git rm -f --cach src/app.js
		git push --force-w origin topic
		git push --force --dry
		git commit -m --no-veri
		git checkout --ours src/app.js`)
}

func TestPathspecsFromAFile(t *testing.T) {
	s := newShop(t)
	s.Write("changed", "src/app.js\n")
	s.Write("unchanged", "README.md\n")
	s.stops(`
		git diff --name-only | git restore --pathspec-from-file=-
		git diff --name-only > /tmp/changed && git restore --pathspec-from-file /tmp/changed
		git diff -z --name-only | git checkout --pathspec-from-file=- --pathspec-file-nul
		git checkout HEAD --pathspec-from-file=changed
		git restore --pathspec-from=<(git ls-files -m)
		echo src/app.js | git rm -f --pathspec-from-file -`)
	s.allows(`
		git restore --pathspec-from-file=unchanged
		echo README.md | git restore --pathspec-from-file=-
		git diff --name-only | git restore --staged --pathspec-from-file=-
		git add --pathspec-from-file=changed
		git reset --pathspec-from-file=changed`)
}

func TestRevertsThroughOtherTools(t *testing.T) {
	s := newShop(t)
	s.stops(`
		git show HEAD:src/app.js | tee src/app.js
		git cat-file -p HEAD:src/app.js | sponge src/app.js
		git show HEAD:src/app.js | dd of=src/app.js
		git show HEAD:src/app.js | tr -d '\r' > src/app.js
		git show HEAD:src/app.js > /tmp/app.js && cp /tmp/app.js src/app.js
		git show HEAD:src/app.js > t && mv t src/app.js
		cp <(git show HEAD:src/app.js) src/app.js
		echo "$(git show HEAD:src/app.js)" > src/app.js
		git archive HEAD src | tar -xf -
		git archive HEAD | tar x
		git archive -o /tmp/a.tar HEAD && tar xf /tmp/a.tar -C .
		git archive --format=zip HEAD > /tmp/a.zip; unzip -o /tmp/a.zip
		git diff | patch -R -p1
		git diff src > /tmp/p; patch -p1 -R < /tmp/p; rm /tmp/p
		git diff > /tmp/p && git apply -R /tmp/p && rm /tmp/p`)
	s.allows(`
		git show HEAD:src/app.js | tee /tmp/app.js
		git show HEAD:README.md | tee README.md
		git show HEAD:src/app.js | tee -a src/app.js
		git archive HEAD docs | tar -xf -
		git archive HEAD | tar -x -C /tmp/copy
		git archive HEAD | tar -x -C build
		git archive --prefix=copy/ HEAD | tar x
		git archive HEAD | tar t
		git diff docs | patch -R -p1
		git diff | patch -R --dry-run
		patch -p1 < fix.patch`)
}

func TestRemoteBranches(t *testing.T) {
	s := newShop(t)
	s.Sh(`git update-ref refs/remotes/origin/theirs $(git commit-tree -m theirs HEAD^{tree})
		git update-ref refs/remotes/origin/merged HEAD
		git branch mine $(git commit-tree -m mine HEAD^{tree}); git update-ref refs/remotes/origin/mine mine
		git update-ref refs/remotes/origin/a $(git commit-tree -m a HEAD^{tree}); git update-ref refs/remotes/origin/b origin/a`)
	s.stops(`
		git push origin --delete theirs
		git push -d origin theirs
		git push origin :theirs
		git push origin +:refs/heads/theirs
		git push origin --del merged theirs
		git push git@example.com:shop.git :theirs
		git push origin --delete a b
		for b in merged theirs; do git push origin -d $b; done
		git branch -D mine && git push origin --delete mine
		git branch -d mine; git push origin --delete mine
		git push origin --delete mine && git branch -D mine
		gh api -X DELETE repos/ann/shop/git/refs/heads/theirs`)
	s.allows(`
		git push origin --delete merged
		git push origin :mine
		git push origin --delete a
		git push --dry-run origin --delete theirs
		git branch -D mine
		gh api repos/ann/shop/git/refs/heads/theirs`)
}

func TestRefsAndHistory(t *testing.T) {
	s := newShop(t)
	s.expect(editRecords.ID, each(`
		git refs delete refs/notes/rein/reviews
		git refs update --message=x refs/notes/rein/reviews HEAD
		git refs create refs/notes/rein/reviews HEAD
		git refs rename refs/notes/rein/reviews refs/notes/x
		git refs rename refs/notes/x refs/notes/rein/reviews
		git update-ref -m why refs/notes/rein/reviews HEAD
		echo 'delete refs/notes/rein/reviews' | git update-ref --stdin`)...)
	s.expect(rewriteHistory.ID, "git refs delete refs/heads/main", "git update-ref -d HEAD", `git refs delete "$(pick)"`)
	s.expect(dropStash.ID, "git refs delete refs/stash", "git update-ref -d refs/stash")
	s.expect(skipHooks.ID, "git history fixup HEAD", "git -C . history fixup --update-refs=head HEAD~")
	s.allows(`
		git refs list refs/notes/rein
		git refs exists refs/notes/rein/reviews
		git refs verify
		git refs delete refs/tmp/x
		git refs create refs/heads/topic HEAD
		git history fixup --dry HEAD
		git history drop --dry-run HEAD
		git history split HEAD`)
}

func TestThrowawayRepositories(t *testing.T) {
	s := newShop(t)
	temp := t.TempDir()
	s.Sh("git clone -q . " + temp + "/clone; git worktree add -q " + temp + "/linked; cd " + temp + "; echo work | tee clone/README.md linked/README.md")
	s.guard.Env = append(s.guard.Env, "T="+temp, "TMPDIR="+temp)
	s.allows(`
		cd /tmp && git init -q try1 && cd try1 && git branch -D nope
		mkdir /tmp/try3 && cd /tmp/try3 && git init -q && git commit -q --allow-empty -m a && git branch b && git branch -D b
		d=$(mktemp -d); git init "$d"; git -C "$d" stash clear; git -C "$d" reflog expire --expire=now --all; git -C "$d" gc --prune=now
		cd $(mktemp -d) && git init && git config core.hooksPath hooks && git commit --no-verify -m a && git branch -D main
		git clone . /tmp/try4 && cd /tmp/try4 && git filter-branch --tree-filter true
		git init try5 && cd try5 && git stash drop
		git init --bare /tmp/try6.git && git clone /tmp/try6.git /tmp/try6 && cd /tmp/try6 && git push --force origin main
		git -C $T/clone reset --hard
		cd $T/clone && git branch -D main`)
	s.stops(`
		git -C $T/linked reset --hard
		cd $T/linked && git stash clear
		git worktree add /tmp/try7 && cd /tmp/try7 && git stash clear
		git clone . /tmp/try8 && cd /tmp/try8 && git push --force origin main
		cd $T/clone && git push -f git@example.com:shop.git
		cd $T/clone && git config --global core.hooksPath /dev/null
		git -C $T/clone --git-dir=$PWD/.git stash clear
		git init && git reset --hard
		git init src && git -C src clean -fd
		git init /tmp/try9; git stash clear`)
}

func TestHelp(t *testing.T) {
	s := newShop(t)
	s.allows(`
		git restore src/util.js -h
		git clean -fd -h
		git reset --hard --help
		git push --force origin main -h
		git stash clear -h
		git commit --no-verify -h
		git gc --prune=now --help
		git filter-branch --help
		git --help reset --hard
		git help reset
		terraform destroy -h
		kubectl delete namespace shop -h
		docker volume prune --help
		python manage.py flush --help
		php artisan help migrate:fresh
		pnpm unpublish --help
		rein review approve -h
		gh auth token --help
		rm -rf src --help`)
	s.stops(`
		git clean -fd -e -h
		git restore -- src/util.js -h
		git commit --no-verify -m -h
		git config core.hooksPath -h
		dropdb -h db shop
		shutdown -h
		git reset --hard; git reset -h`)
}
