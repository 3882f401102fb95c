package guard

import "slices"

// keyboard is the input of a command that is given no other.
func (j *judge) keyboard() value { return value{text: unknown, typed: j.UnseenInput} }

// A prompt is a way to start a program that then runs what is typed into it. The shells,
// the languages and the consoles are not listed, since their input is followed anyway.
type prompt struct {
	programs string
	verbs    string // one of these must be among its operands, if any is given
	operands int    // with more than these, it is given its work
	valued   string
	unless   string // the flags that give it its work
	example  string
	harmless string
}

const loginFlags = "-h -p -P -u -U -d -D -S --host --port --user --username --dbname"

var prompts = []prompt{
	{"su runuser newgrp sg login", "", 2, "-s -g -u", "-c --command -u", "su - root", "su root -c ls"},
	{"script", "", 1, "-T -O", "-c --command", "script -q /dev/null", "script -qc ls /dev/null"},
	{"screen", "", 0, "-S -r -x", "-ls -list -X -v -wipe -m", "screen -S work", "screen -ls"},
	{"tmux", "", 0, "-L -S -f", "-V -c", "tmux", "tmux ls"},
	{"tmux", "new new-session attach attach-session a at", 1, "-L -S -f -s -n -t -c -x -y", "-d", "tmux new -s work", "tmux new -d -s work"},
	{"unshare nsenter firejail byobu zellij", "", 0, "-t", "", "unshare -r", "unshare -r id"},
	{"chroot", "", 1, "", "", "chroot /mnt", "chroot /mnt ls"},
	{"nix-shell", "", 99, "", "--run --command", "nix-shell -p jq", "nix-shell -p jq --run 'jq -n 1'"},
	{"nix", "develop shell", 99, "", "-c --command", "nix develop", "nix develop -c make"},
	{"poetry pipenv hatch pixi devbox devenv adb multipass limactl", "shell", 1, "", "", "poetry shell", "poetry install"},
	{"vagrant gcloud fly flyctl minikube colima", "ssh", 3, "--zone --project -a", "-c -C --command", "vagrant ssh", "vagrant ssh -c ls"},
	{"docker podman kubectl oc", "attach debug rsh", 2, "-n -c --image", "--no-stdin", "docker attach web", "docker logs web"},
	{"npm", "exec x", 1, "-p --package", "-c --call", "npm exec", "npm exec tsc"},
	{"IPython bpython ptpython asyncio psysh erl ghci jshell tclsh R", "", 0, "-r -S", "-c -e -v -V -eval -f", "ghci", "ghci -e main"},
	{"vi vim nvim ed ex emacs gdb lldb", "", 99, "", "-s -es -Es -batch --batch -b --headless -v", "vim -c terminal", "vim -es -c wq a.txt"},
	{"mosh telnet", "", 2, "", "", "mosh host", "mosh --version"},
	{"socat expect", "exec:* EXEC:* system:* SYSTEM:* *interact*", 99, "", "", "socat - exec:bash,pty", "expect login.exp"},
	{"pdb ipdb", "", 99, "", "", "python3 -m pdb app.py", "python3 -m pytest"},
	{"psql pgcli", "", 2, loginFlags + " -v", "-c -f -l -V --command --file --list", "psql -h db shop", "psql -h db shop -c 'select 1'"},
	{"mysql mariadb mycli mongo mongosh", "", 1, "-h -P -u -D -S --host --port --user", "-e -V -f --execute --eval --file", "mysql -u root shop", "mysql -e 'select 1'"},
	{fileDatabases, "", 1, "-cmd -separator -init", "-c -s -version", "sqlite3 -header shop.db", "sqlite3 -header shop.db .tables"},
	{"redis-cli valkey-cli", "", 0, "-h -p -a -n -u", "-v --scan --stat --bigkeys --latency --rdb --eval", "redis-cli -n 2", "redis-cli ping"},
}

// opensPrompt flags a program that would run what the agent types into it later, unseen.
func (s *scope) opensPrompt(c command) {
	if !c.stdin.typed || (s.place == throwaway && !s.mounted) {
		return
	}
	for _, row := range prompts {
		if !oneOf(row.programs, c.name) || c.asksForHelp() {
			continue
		}
		flags, operands := c.parse(row.valued)
		hasVerb := row.verbs == "" || slices.ContainsFunc(operands, func(v value) bool { return matchesOne(row.verbs, v.text) })
		if hasVerb && len(operands) <= row.operands && !flags.has(row.unless) {
			s.flag(typedInto, c.name)
		}
	}
}

// isREPL reports whether a language's interpreter, with these options of its own, reads code from its input.
func isREPL(language string, own command, hasProgram bool) bool {
	staysOpen := own.after("-m") == "code" || (matchesOne("python* pypy* node nodejs lua luajit julia", language) && own.has("-i --interactive")) ||
		(language == "php" && own.has("-a")) || (language == "perl" && own.has("-d"))
	if staysOpen || hasProgram {
		return staysOpen
	}
	flags, _ := own.parse("-W -X -r --require --import")
	return !slices.ContainsFunc(flags.args, func(v value) bool {
		return !matchesOne("-u -q -B -I -E -s -S -O -W -X -r --require --import --experimental-* --no-* -No* -no*", v.text)
	})
}

// runsItsInput knows a one-liner that opens a prompt of its own, or runs what it reads. Some are
// made to read by an option.
func (r reading) runsItsInput(reads bool) bool {
	runs := false
	for i := range r.tokens {
		name := r.at(i)
		if oneOf("code.interact repl.start IRB.start binding.irb pdb.set_trace IPython.embed", r.before(i)+"."+name) {
			return true
		}
		isCall := r.at(i+1) == "("
		reads = reads || (name == "input" && isCall) || oneOf("stdin STDIN gets", name)
		runs = runs || oneOf("eval system execSync", name) || (name == "exec" && r.before(i) == "")
	}
	return reads && runs
}
