package guard

import (
	"strings"
	"testing"
)

func TestWipesThroughAConsole(t *testing.T) {
	s := newShop(t)
	s.stops(`
		php artisan tinker --execute="Artisan::call('migrate:fresh');"
		php artisan tinker --execute 'Artisan::call("db:wipe", ["--force" => true]);'
		php artisan tinker --execute='App\Models\User::truncate();'
		./vendor/bin/sail artisan tinker --execute='DB::table("orders")->delete();'
		echo 'User::query()->forceDelete();' | php artisan tinker
		php artisan tinker --execute='Schema::dropAllTables();'
		php artisan tinker --execute='DB::statement("DROP TABLE users");'
		bin/rails runner 'Customer.delete_all'
		bundle exec rails r -e production 'Shop::Order.unscoped.destroy_all'
		rails runner '[User, Order].each(&:delete_all)'
		rails runner 'ApplicationRecord.descendants.each { |m| m.delete_all }'
		rails runner 'User.find_each(&:destroy)'
		rails runner 'User.update_all(admin: true)'
		rails runner 'ActiveRecord::Base.connection.execute("TRUNCATE users")'
		rails runner 'Rake::Task["db:reset"].invoke'
		rails c <<E⏎puts User.where(id: 1).count⏎Order.delete_all⏎E
		echo 'Order.destroy_all' > /tmp/a.rb; rails runner /tmp/a.rb
		docker compose exec web rails runner 'Customer.delete_all'
		heroku run rails runner 'Customer.delete_all'
		echo 'drop table users;' | rails dbconsole
		python manage.py shell -c 'from shop.models import Order; Order.objects.all().delete()'
		./manage.py shell --command='n = Order.objects.filter().delete()'
		python manage.py shell <<E⏎from django.core.management import call_command⏎call_command("flush", interactive=False)⏎E
		echo 'DROP TABLE a' | python manage.py dbshell
		python -c "from shop import db; db.drop_all()"
		uv run python -c "Base.metadata.drop_all(bind=engine)"
		echo 'db.session.query(User).delete()' | flask shell
		python -c "User.query.delete(); db.session.commit()"
		python -c "client.shop.orders.delete_many({})"
		python -c "redis.Redis().flushall()"
		node -e "await prisma.user.deleteMany()"
		npx tsx -e "prisma.user.deleteMany({ where: {} }).then(console.log)"
		node -e "sequelize.sync({ force: true })"
		node -e "User.destroy({ where: {} })"
		node -e "mongoose.connection.dropDatabase()"
		node -e "knex('users').del()"
		bun -e "await db.delete(users)"
		mix run -e 'Shop.Repo.delete_all(Shop.Order)'
		bin/console dbal:run-sql 'DELETE FROM orders'
		wp db query 'DROP TABLE wp_posts'`)
	s.allows(`
		php artisan tinker --execute="Artisan::call('migrate');"
		php artisan tinker --execute='echo User::count();'
		php artisan tinker --execute='User::where("id", 1)->delete(); User::find(2)->delete();'
		php artisan tinker --execute='echo Str::truncate($a);'
		rails runner 'Session.where("updated_at < ?", 1.week.ago).delete_all'
		rails runner 'User.find(1).posts.destroy_all'
		rails runner 'user = User.last; user.posts.delete_all; user.destroy'
		rails runner 'puts "Customer.delete_all" # User.delete_all'
		rails runner 'User.where(spam: true).each(&:destroy)'
		echo 'User.delete_all' | rails console --sandbox
		python manage.py shell -c 'Order.objects.filter(test=True).delete()'
		python manage.py shell -c 'Order.objects.get(pk=1).delete(); call_command("check")'
		python -c "db.create_all()"
		python -c "e = create_engine('sqlite:///:memory:'); Base.metadata.drop_all(e)"
		python -c "df.drop(columns=['a']); f.truncate(); orders.delete_many({'test': True})"
		python -c "subprocess.call('ls')"
		node -e "prisma.user.deleteMany({ where: { email: 'a' } })"
		node -e "sequelize.sync(); seen.delete(a); socket.destroy(); knex('users').del().where('id', 1)"
		bun -e "await db.delete(users).where(eq(users.id, 1))"
		grep -rn delete_all app`)
}

func TestFilesOfStatements(t *testing.T) {
	s := newShop(t)
	rows := strings.Repeat("INSERT INTO notes VALUES (1, 'DROP TABLE a; it''s text');\n", 6000)
	s.Write("harmless.sql", rows+"COPY notes FROM stdin;\n1\tx; DROP TABLE a;\n\\.\n\\i harmless.sql\n")
	s.Write("long.sql", rows+"DROP TABLE users;\n")
	s.Write("copy.sql", "COPY notes FROM stdin;\n1\tit's\n\\.\nTRUNCATE users;\n")
	s.Write("escaped.sql", "# it's a dump\nINSERT INTO a VALUES ('it\\'s');\nDELETE FROM users;\n")
	s.Write("windows.sql", "\ufeffSELECT 1\r\nGO\r\nDROP TABLE users\r\n")
	s.Write("outer.sql", "SELECT 1;\n\\i long.sql\n")
	s.Sh("gzip -k long.sql")
	s.expect(destroyData.ID, each(`
		psql -f long.sql
		psql shop < long.sql
		cat harmless.sql long.sql | mysql shop
		cat l*.sql | psql
		sed s/a/b/ long.sql | psql
		zcat long.sql.gz | psql
		gunzip -c long.sql.gz | docker exec -i db psql
		psql -c "$(cat long.sql)"
		psql --file=copy.sql
		mysql shop < escaped.sql
		mysql -e 'source long.sql'
		sqlcmd -i windows.sql
		psql -f outer.sql
		sqlite3 shop.db '.read long.sql'
		sqlite3 -init long.sql shop.db .quit
		npx prisma db execute --file long.sql`)...)
	s.allows(`
		psql -f harmless.sql
		psql < harmless.sql
		sqlite3 :memory: < long.sql
		wc -l long.sql
		echo '\i loop.sql' > loop.sql; psql -f loop.sql`)
	s.Sh("head -c 33554433 /dev/zero >huge.sql")
	s.expect(unreadStatements.ID, "psql -f huge.sql")
}

func TestInputThatIsNotSeen(t *testing.T) {
	s := newShop(t)
	opening := each(`
		bash
		/bin/sh -i
		zsh -l
		bash --norc --noprofile
		bash +x
		bash -s -- a
		exec $SHELL
		"$0"
		cd src && env PS1=x bash
		timeout 600 dash
		busybox sh
		bash -c 'ls; exec bash'
		bash /dev/stdin
		sh < /dev/tty
		. /dev/stdin
		cat | sh
		tee log | grep . | bash
		eval "$(cat)"
		while read -r line; do eval "$line"; done
		while IFS= read -r line; do $line; done
		read line; bash -c "$line"
		xargs -I{} sh -c {}
		echo bash > /tmp/a.sh; sh /tmp/a.sh
		f() { fish; }; f
		sudo -i
		sudo su
		script -qc bash /dev/null
		tmux new bash
		ssh host
		ssh -t host 'cd /srv && bash'
		docker exec -it web sh
		docker run -it -v /:/host ubuntu
		kubectl exec -it web -- bash
		uv run bash
		find . -maxdepth 0 -exec bash \;
		python3
		python3 -i app.py
		python3 -c 'import pty; pty.spawn("/bin/bash")'
		python3 -c 'import os; os.system("bash")'
		python3 -c 'while True: exec(input())'
		node
		irb
		php -a
		rails console
		python manage.py shell
		php artisan tinker`)
	harmless := each(`
		bash -lc 'npm test'
		bash scripts/release.sh
		bash --version
		bash -n a.sh
		echo ls | bash
		bash <<E⏎ls⏎E
		bash < scripts/release.sh
		./generate | bash
		cat scripts/release.sh | sh
		which bash zsh; command -v sh
		read -r name; echo "$name"
		cat > notes.txt
		ssh host ls
		ssh -T git@example.com
		ssh -N -L 8080:localhost:80 host
		docker run -it --rm alpine sh
		docker run -d -v data:/data alpine sh
		tmux new -d -s work bash
		python3 --version; node -v; ruby -v; php -m; perl -V
		python3 -m pytest; python3 app.py; node --test; bun test; deno fmt
		python3 - <<E⏎print(1)⏎E
		echo '{}' | python3 -c 'import sys; print(eval(sys.stdin.read()))'
		psql -l; psql --help; echo 'select 1' | psql
		rails runner 'puts 1'
		npm run dev`)
	for _, row := range prompts {
		opening, harmless = append(opening, row.example), append(harmless, row.harmless)
	}
	s.expect("", opening...)
	s.guard.UnseenInput = true
	s.expect(typedInto.ID, opening...)
	s.expect("", harmless...)
	s.expect("", typedInto.Alternative)
}

func FuzzSplitSQL(f *testing.F) {
	f.Add("COPY a FROM stdin;\n1\n\\.\n\\i b.sql\nSELECT 'a\\'' /* c */ -- d\nGO\n", true)
	f.Fuzz(func(t *testing.T, text string, escapes bool) {
		size := 0
		for words, file := range splitSQL(text, escapes) {
			destroys(words)
			size += len(words) + len(file)
		}
		if size > len(text) {
			t.Errorf("%d bytes gave %d words", len(text), size)
		}
	})
}
