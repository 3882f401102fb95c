package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

func isReader(program string) bool {
	return slices.ContainsFunc(readers, func(r reader) bool { return oneOf(r.programs, program) })
}

// A reader shows, copies or sends the files that it is given.
type reader struct {
	programs string
	valued   string // the flags that take a value that is no file to read
	patterns int    // leading operands that are not files, unless -e or -f stands in for them
	quiet    string // flags with which no content comes out
	lastOut  bool   // the last operand is the destination
}

var readers = []reader{
	{programs: "cat tac nl less more bat batcat view strings xxd od hexdump hd base64 base32 rev fold expand uniq paste column pr diff sdiff comm " +
		"zcat gzcat gunzip pv gzip bzip2 xz zstd pbcopy xclip vim vi nano code iconv envsubst gpg age"},
	{programs: "head tail sort", valued: "-n -c -k -t -o"},
	{programs: "cut", valued: "-d -f -c"},
	{programs: "grep egrep fgrep rg ag ack", valued: "-e -f -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --regexp", patterns: 1,
		quiet: "-q -c -l -L --quiet --count --files-with-matches --files"},
	{programs: "sed gsed", valued: "-e -f", patterns: 1, quiet: "-i --in-place"},
	{programs: "awk gawk mawk jq yq", valued: "-F -v -f", patterns: 1},
	{programs: "tar bsdtar", valued: "-f -C --exclude", quiet: "-x -t --extract --list"},
	{programs: "zip 7z", valued: "-x", patterns: 1},
	{programs: "cp scp rsync mv", valued: "-i -P -o -e -F --exclude --include", lastOut: true},
}

// readsOf judges the files that a command takes in, and returns its input: their content, if it names any.
func (s *scope) readsOf(c command) value {
	if oneOf("curl wget http xh nc ncat socat", c.name) && max(c.stdin.exposes, joined(c.args).exposes) == environment {
		s.flag(printSecret, "it sends the environment away")
	}
	for _, file := range sentBy(c) {
		s.read(file)
	}
	i := slices.IndexFunc(readers, func(r reader) bool { return oneOf(r.programs, c.name) })
	if i < 0 {
		return c.stdin
	}
	r := readers[i]
	flags, files := c.parse(r.valued)
	if flags.has(r.quiet) {
		return c.stdin
	}
	if !flags.has("-e -f --regexp") || oneOf("jq yq", c.name) {
		files = files[min(r.patterns, len(files)):]
	}
	if r.lastOut {
		s.readCopied(c.name, files)
		return c.stdin
	}
	if len(files) == 0 {
		return s.searchedForSecrets(c)
	}
	var input value
	for _, file := range files {
		if isStandardInput(file.text) {
			input = input.plus(c.stdin)
		} else {
			input = input.plus(s.input(file))
		}
	}
	return input
}

// readCopied takes a copy's sources and then its target. A copy under another secret name,
// on this machine, exposes nothing, unless it disguises a secret from elsewhere as a .env.
func (s *scope) readCopied(program string, files []value) {
	if len(files) < 2 {
		return
	}
	target := files[len(files)-1]
	for _, file := range files[:len(files)-1] {
		copyPath := target
		if disk.IsFolder(s.absolute(target.text)) && s.place == here {
			copyPath = value{text: filepath.Join(target.text, filepath.Base(file.text))}
		}
		if s.comesBack(program, file, copyPath) {
			continue
		}
		sameName := filepath.Base(file.text) == filepath.Base(copyPath.text)
		staysInProject := disk.Holds(s.project, s.absolute(copyPath.text)) && !s.isFixture(s.absolute(copyPath.text))
		staysKey := staysInProject && oneOf(keyEndings, filepath.Ext(copyPath.text)) && !s.isSecret(file)
		disguised := strings.Contains(copyPath.text, ".env") && !disk.Holds(s.project, s.absolute(file.text)) && !sameName
		staysSecret := s.isSecret(target) || (staysInProject && s.isSecret(copyPath))
		var leaks []leak
		if strings.Contains(target.text, ":") || disguised || (!staysSecret && !staysKey) {
			leaks = s.read(file)
		}
		s.park(file, copyPath, leaks)
	}
}

// searchedForSecrets returns a command's input. A search of the environment for a secret's name
// is taken to find one, since the agent's shell may have variables that the guard has not.
func (s *scope) searchedForSecrets(c command) value {
	input := c.stdin
	if !oneOf(greps, c.name) || input.exposes != environment || c.has("-v") {
		return input
	}
	_, patterns := c.parse("")
	if matchesOne("*token* *key* *secret* *passw*", strings.ToLower(joined(patterns).text)) && !input.masked {
		input.exposes = secret
		input.leaks = joinLeaks(input.leaks, []leak{{line: "API_KEY=" + standIn, secret: standIn}})
	}
	return input
}

// sentBy lists the files that a command names in the middle of a word, or uploads.
func sentBy(c command) (files []value) {
	for i, arg := range c.args {
		_, file, marked := strings.Cut(arg.text, "@")
		switch {
		case oneOf("curl http https xh", c.name) && marked && !strings.Contains(arg.text, "://"):
			file, _, _ = strings.Cut(file, ";")
			files = append(files, value{text: file})
		case c.name == "dd" && strings.HasPrefix(arg.text, "if="):
			files = append(files, value{text: arg.text[3:]})
		case c.name == "openssl" && c.word(i-1) == "-in" && showsKey(c),
			c.name == "ssh-keygen" && c.has("-Y") && c.word(i-1) == "-f" && strings.Contains(arg.text, "/rein/"),
			c.name == "gh" && c.word(0) == "gist" && i > 1,
			oneOf("aws gsutil gcloud rclone", c.name) && oneOf("cp sync copy mv", c.word(i-1)):
			files = append(files, arg)
		}
	}
	switch c.name {
	case "curl":
		return append(files, c.values("-T --upload-file")...)
	case "wget":
		return c.values("--post-file --body-file")
	default:
		return files
	}
}

// showsKey reports whether openssl gives out the private part of its input.
func showsKey(c command) bool {
	given := func(flags string) bool {
		return slices.ContainsFunc(c.args, func(v value) bool { return oneOf(flags, v.text) })
	}
	switch {
	case oneOf("x509 req crl verify", c.word(0)) || given("-pubin -nokeys"):
		return false
	case given("-text"):
		return true
	default:
		return !given("-pubout -noout") && !matchesOne("*.pem *.key *.p8 *.p12 *.pfx", c.after("-out"))
	}
}
