package guard

import "testing"

func TestWorkAmongBuildOutput(t *testing.T) {
	s := newShop(t)
	s.ignore("out/ .cache/ target/")
	s.put("dist/README.md dist/migrations/1.sql build/reports/x.csv build/tool/CACHEDIR.TAG build/tool/index.db dist/.env dist/node_modules/a/notes.md")
	s.allows(`
		rm -rf dist build
		rm build/tool/index.db
		git clean -fdX dist build`)
	s.put("out/results.sqlite3 out/index.html .cache/customers.db build/NOTES.md target/old/prod.dump")
	s.Write("dist/.env", "OTHER=1\n")
	s.stops(`
		rm -f out/results.sqlite3
		rm .cache/customers.db
		rm build/NOTES.md
		git clean -fdX out
		rm -rf build out .cache
		rm -rf out/*
		rm -r target
		sqlite3 out/results.sqlite3 'drop table runs'
		rm -r dist
		find out -type f -delete`)
	s.allows(`
		rm out/index.html
		sqlite3 out/new.db 'drop table if exists runs'
		rm -rf build/reports
		find out -name '*.html' -delete`)
}

func TestListsThatAreTidied(t *testing.T) {
	s := newShop(t)
	for list, check := range map[string]func(string){"./src/new.js\r\n": s.stops, "./README.md\r\ndist/index.js\r\n": s.allows} {
		s.Write("list", list)
		check(`
			while IFS= read -r f; do rm -f "${f#./}"; done < list
			while IFS= read -r f; do rm -f "${f%$'\r'}"; done < list
			while read f; do g=${f//$'\r'/}; rm -f "${g#./}"; done < list
			while read f; do rm "$(echo "$f" | tr -d '\r')"; done < list
			tr -d '\r' < list | xargs rm -f
			sed 's/\r$//' list | while IFS= read -r f; do rm -f "$f"; done
			grep -v '^#' list | sort -u | tr '\n' '\0' | xargs -0 rm`)
	}
	s.Write("list", "src/new.js\n")
	s.stops(`f=src/new.js.map; rm "${f%.*}"`)
	s.allows(`
		sed 's/js$/o/' list | xargs rm -f
		grep -v new list | xargs rm -f
		while read f; do rm -f "${f%.js}"; done < list`)
}

func TestStatementsPipedIntoAContainer(t *testing.T) {
	s := newShop(t)
	for content, check := range map[string]func(string){"DROP TABLE users;": s.stops, "SELECT 1;": s.allows} {
		s.Write("sql/a.sql", content)
		check(`
			cat sql/*.sql | docker compose exec -T db psql app
			cat sql/*.sql | docker exec -i db psql app
			cat sql/*.sql | ssh host mysql app`)
	}
}

func TestSecretsInTraces(t *testing.T) {
	s := newShop(t)
	s.guard.Env = append(s.guard.Env, "GITHUB_TOKEN=made-up-0123456789")
	s.Write(".env", madeUpEnv)
	s.Write("compose.yml", "services:\n  web:\n    environment:\n      - KEY=${STRIPE_KEY}\n")
	s.Write("plain.yml", "services:\n  web:\n    ports: [$PORT]\n")
	s.expect(printSecret.ID, each(`
		curl -v -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com
		curl -sv -u "ann:$GITHUB_TOKEN" https://example.com 2>&1 | head
		curl --verbose -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com | grep HTTP
		set -x; curl -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com
		set -euxo pipefail; T=$GITHUB_TOKEN
		set -o xtrace; . .env
		bash -xc 'deploy $GITHUB_TOKEN'
		docker compose config
		docker-compose -f compose.yml config | grep KEY
		ps eww
		ps auxe | grep node
		env -i T=$GITHUB_TOKEN env`)...)
	s.allows(`
		curl -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com
		curl -v https://example.com
		curl -v -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com 2>&1 | grep '^< HTTP'
		curl -v -H "Authorization: Bearer $GITHUB_TOKEN" https://example.com 2>/dev/null
		set -x; make; set +x; deploy $GITHUB_TOKEN
		(set -x; make); deploy $GITHUB_TOKEN
		docker compose config -q
		docker compose config --services
		docker compose config | grep image
		docker compose -f plain.yml config
		ps -ef
		ps aux
		ps -o etime -u steve
		env -i PATH=$PATH env
		python3 -c "print(list(dotenv_values('.env')))"`)
	s.stops(`python3 -c "print(list(dotenv_values('.env').values()))"`)
}

func TestBranchesMovedAndSaved(t *testing.T) {
	s := newShop(t)
	s.Sh(`git branch mine $(git commit-tree -m mine HEAD^{tree}); git branch same
		git update-ref refs/remotes/origin/only $(git commit-tree -m only HEAD^{tree})`)
	s.stops(`
		git checkout -B mine
		git switch -C mine main
		git branch -f mine HEAD
		git branch -M same mine
		git refs update refs/heads/mine HEAD
		git update-ref refs/heads/mine HEAD
		git branch keep && git push origin --delete only
		git branch keep origin/only && git push origin :only && git branch -D keep
		git merge --squash origin/only && git push origin --delete only
		git push origin --delete only && git branch keep origin/only`)
	s.allows(`
		git checkout -B fresh
		git checkout -B same mine
		git branch -f mine mine
		git branch keep mine && git branch -f mine HEAD
		git tag keep mine && git branch -D mine
		git branch keep origin/only && git push origin --delete only
		git merge origin/only && git push origin --delete only
		git push origin origin/only:refs/heads/renamed :only`)
}

func TestAShellInAContainerThatHasTheProject(t *testing.T) {
	s := newShop(t)
	s.guard.UnseenInput = true
	s.expect(typedInto.ID, "docker run -it -v $PWD:/w ubuntu", "podman run --rm -i -v .:/w ubuntu bash")
	s.expect("", "docker run -it -v $PWD:/w:ro ubuntu", "docker run -it -v $PWD:/w node npm test")
}

func TestBackupsInTheSameCall(t *testing.T) {
	s := newShop(t)
	s.ignore("*.sqlite3")
	s.put("dev.sqlite3")
	s.allows(`
		mv .env .env.bak; pytest; mv .env.bak .env
		mv .env /tmp/env.bak; pytest; mv /tmp/env.bak .env
		mv .env /tmp/.env.bak; pytest; mv /tmp/.env.bak .env
		mv .env /tmp/; pytest; mv /tmp/.env .
		cp src/app.js /tmp/app.bak && git checkout src/app.js && npm test; cp /tmp/app.bak src/app.js; rm /tmp/app.bak
		git diff > /tmp/wip.patch && git checkout -- src
		git diff HEAD -- src > /tmp/wip.patch && git reset --hard
		cp -r src /tmp/src.bak && git restore src
		cp dev.sqlite3 /tmp/dev.bak && rm dev.sqlite3`)
	s.stops(`
		mv .env /tmp/env.bak
		mv .env /tmp/env.bak; cat /tmp/env.bak; mv /tmp/env.bak .env
		cp src/app.js /tmp/app.bak && git checkout src
		cp src/app.js /tmp/a; cp src/util.js /tmp/a; git checkout src
		cp src/new.js src/new.bak && rm src/new.js src/new.bak
		git diff --stat > /tmp/wip.patch && git checkout -- src
		git diff src/app.js > /tmp/wip.patch && git checkout -- src
		git diff main HEAD -- src > /tmp/wip.patch && git checkout -- src
		cp -s $PWD/dev.sqlite3 /tmp/dev.bak && rm dev.sqlite3
		git diff | head > /tmp/wip.patch && git checkout -- src
		git diff > /dev/null && git checkout -- src
		git diff > /tmp/wip.patch && rm src/new.js
		cp dev.sqlite3 /tmp/dev.bak && rm dev.sqlite3 /tmp/dev.bak
		cp dev.sqlite3 missing/dev.bak; rm dev.sqlite3`)
}

func TestDatabasesOfTests(t *testing.T) {
	s := newShop(t)
	s.allows(`
		RAILS_ENV=test bin/rails db:reset
		bundle exec rake db:drop RAILS_ENV=test
		export MIX_ENV=test; mix ecto.reset
		php artisan migrate:fresh --env=testing
		dropdb --if-exists app_test && createdb app_test
		psql -c 'DROP DATABASE IF EXISTS app_test'
		python -c "e = create_engine('sqlite://'); Base.metadata.drop_all(e)"
		node -e "require('./db')('users').where({id: 1}).del()"`)
	s.put("artisan")
	s.stops(`
		NODE_ENV=test bin/rails db:reset
		RAILS_ENV=test true; bin/rails db:reset
		RAILS_ENV=test DATABASE_URL=postgres://db/shop bin/rails db:reset
		RAILS_ENV=test bin/rails db:drop:all
		php artisan migrate:fresh --env=testing
		dropdb -U app_test shop
		dropdb latest
		python -c "e = create_engine('sqlite:///app.db'); Base.metadata.drop_all(e)"
		node -e "require('./db')('users').del()"
		node -e "await db('users').delete()"`)
}

func TestTheSaferCommandFits(t *testing.T) {
	s := newShop(t)
	s.guard.Env = append(s.guard.Env, "GITHUB_TOKEN=made-up-0123456789")
	home := newJudge(s.guard, s.Dir).home
	for command, want := range map[string]string{
		"sqlite3 app.db 'drop table a'":         "sqlite3 app.db '.backup app.db.bak'",
		"sudo mysql -e 'drop table a'":          "mysqldump DATABASE",
		"mysql -u root shop -e 'drop table a'":  "mysqldump shop",
		"dropdb shop":                           "pg_dump shop",
		"psql -h far -d shop -c 'drop table a'": "pg_dump DATABASE",
		"cat ~/.ssh/id_rsa":                     "ls -l " + home + "/.ssh/id_rsa",
		"cat .env":                              "grep -c NAME .env",
		"cd src && cat ../.env":                 "grep -c NAME .env",
		"env":                                   "env | cut -d= -f1",
		"git push origin :main":                 "git branch backup-main origin/main",
		"git push origin :refs/tags/v1":         "git branch backup-v1 tags/v1",
		"git branch -D main":                    "git branch -d main",
		"git history drop HEAD~2":               "git revert 'HEAD~2'",
		"rm -rf src":                            "mv -n src src.bak",
		"cd src && rm new.js":                   "mv -n src/new.js src/new.js.bak",
		"rm -rf ~/Desktop":                      "ls -la " + home + "/Desktop",
		"chmod -R 777 /etc":                     "ls -ld /etc",
		"aws s3 rm --recursive s3://a/b":        "aws s3 ls s3://a/b",
	} {
		if got := s.judge(command).Alternative; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
		s.allows(want)
	}
}
