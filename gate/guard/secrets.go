package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/text"
)

const (
	secretNames = ".env .env.* *.env .envrc .dev.vars .netrc _netrc .git-credentials .pgpass .pypirc .my.cnf .vault-token .htpasswd id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk " +
		"*.p12 *.pfx *.jks *.keystore *.ppk *.key *key.pem *private.pem *.p8 credentials.json credentials.toml secrets.yml secrets.yaml secrets.json secrets.toml " +
		"service-account*.json serviceaccount*.json client_secret*.json *.tfstate"
	publicNames = "*example* *sample* *template* *.dist *.defaults *.schema *.pub *public* *.md *.js *.ts *.py *.go *.rb *.test *.tpl *.tmpl"

	homeSecrets = ".ssh .gnupg .aws .azure .kube .docker/config.json .npmrc .config/gh/hosts.yml .config/gcloud .config/hub .config/op .password-store " +
		".cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .m2/settings.xml .s3cfg .boto .config/rclone/rclone.conf " +
		".claude/.credentials.json .codex/auth.json Library/Keychains .local/share/keyrings .mozilla/firefox .config/google-chrome .config/chromium"
	homePublic    = "*.pub .ssh/known_hosts* .ssh/config .ssh/authorized_keys .aws/config .kube/cache*"
	systemSecrets = "/etc/shadow* /etc/gshadow* /etc/master.passwd /private/etc/master.passwd /etc/ssl/private* /root/.ssh/id_* /run/secrets/* /var/run/secrets/*"
)

// consumes reports whether a program takes a secret on its input and shows none of it.
func consumes(c command) bool {
	return oneOf("ssh-add pbcopy xclip xsel wl-copy", c.name) || showsNoValues(c) || c.has("--password-stdin --with-token --with-api-key --data-file --stdin") ||
		oneOf("secret secrets env", c.word(0)) || (c.name == "kubectl" && oneOf("apply create", c.word(0)))
}

// isSecretName goes by a file's name alone.
func isSecretName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return matchesOne(secretNames, name) && !matchesOne(publicNames, name) || globMatch("service-account*.json", name) || globMatch("ssh_host_*_key", name)
}

func (s *scope) isSecretPath(path string) bool {
	rel, inHome := under(s.home, path)
	if s.place != here {
		rel, inHome = under(s.homeOf(""), path)
	}
	if inHome && slices.ContainsFunc(strings.Fields(homeSecrets), func(dir string) bool { _, ok := under(dir, rel); return ok }) {
		return !matchesOne(homePublic, rel)
	}
	return (isSecretName(path) && !s.isFixture(path)) || (matchesOne(systemSecrets, path) && !strings.HasSuffix(path, ".pub")) || globMatch("/proc/*/environ", path)
}

func (s *scope) isFixture(path string) bool {
	rel, inProject := under(s.project, path)
	forTests := func(name string) bool { return oneOf("testdata fixtures __fixtures__", name) }
	return inProject && (generated.Likely(filepath.Dir(rel)) || slices.ContainsFunc(strings.Split(filepath.Dir(rel), "/"), forTests))
}

// keyEndings are those of the files that are opened to see whether they hold a private key. So is a file with none.
const keyEndings = ".pem .key .crt .cer .cert .asc .priv .private .pk8 .pkcs8 .rsa .txt .bak .old .json"

// holdsPrivateKey looks into a file whose name does not tell.
func (s *scope) holdsPrivateKey(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	if s.place != here || (ending != "" && !oneOf(keyEndings, ending)) || s.isFixture(path) {
		return false
	}
	for line := range strings.Lines(string(text.WithoutBOM([]byte(disk.Start(path, 32<<10))))) {
		line = strings.TrimPrefix(strings.TrimSpace(line), `"private_key": "`)
		isArmoured := strings.HasPrefix(line, "-----BEGIN ") && strings.Contains(line[:min(len(line), 50)], "PRIVATE KEY")
		if isArmoured || strings.HasPrefix(line, "AGE-SECRET-KEY-1") || strings.HasPrefix(line, "PuTTY-User-Key-File-") {
			return true
		}
	}
	return false
}

func (s *scope) isSecret(v value) bool { return slices.ContainsFunc(s.matches(v), s.isSecretPath) }

// read judges a use of a file's content, and returns the secrets in it.
func (s *scope) read(v value) (leaks []leak) {
	paths := s.matches(v)
	if v.picks != nil && v.picks.picks == nil {
		paths = append(paths, v.picks.roots...)
	}
	for _, path := range paths {
		target := path
		if len(paths) < 100 {
			target = s.real(path)
		}
		allowed := s.applyOwn(func(r gate.GuardRule) bool { return s.pathMatches(r.Path, target, false) })
		if s.place == here {
			note(&s.facts.Reads, s.show(target))
		}
		content, written := s.files[path]
		switch {
		case filepath.Base(target) == "signing_key" && filepath.Base(filepath.Dir(target)) == "rein", target == s.ownConfig:
			s.flag(readOwnKey, "")
		case strings.Contains(target+"/", "/rein/sign-ins/"):
			s.flag(readSignIns, "")
		case allowed || s.place == throwaway:
		case written && content.exposes != secret && s.isMissing(path):
		case s.isSecretPath(path), s.isSecretPath(target), target == filepath.Dir(s.ownConfig), content.exposes == secret, s.holdsPrivateKey(target):
			note(&s.facts.Secrets, s.show(path))
			leaks = joinLeaks(leaks, s.flagRead(s.show(path), s.leaksOf(target)))
		}
	}
	return leaks
}

// flagRead flags a secret file, and ties its leaks to that finding.
func (s *scope) flagRead(file string, leaks []leak) []leak {
	before := len(s.findings)
	s.flag(readSecret, "", file).because("what a model has seen cannot be taken back", 10)
	if len(s.findings) == before {
		return nil
	}
	for i := range leaks {
		leaks[i].finding = len(s.findings)
	}
	return leaks
}

// input reads a file, and returns its content.
func (s *scope) input(file value) value {
	content := s.content(file)
	content.leaks = joinLeaks(content.leaks, s.read(file))
	return content
}

// secretsInto judges output that goes to a file, and returns what the file then holds.
// The project's secret files may be joined into another, which is then as well guarded.
func (s *scope) secretsInto(file, out value) value {
	switch {
	case file.text == os.DevNull:
		s.withdraw(out.leaks, nil)
	case len(out.leaks) == 0 || !file.known():
	case out.showsSecret() && (isStandardOutput(file.text) || (out.exposes == secret && !s.isSecret(file) && !strings.HasSuffix(file.text, "rc"))):
		s.flag(printSecret, "it writes it to "+s.show(file.text))
	case out.exposes == nothing && s.place == here && disk.Holds(s.project, s.absolute(file.text)):
		for _, l := range out.leaks {
			if l.finding == 0 {
				continue
			}
			read := &s.findings[l.finding-1]
			staysKey := strings.HasSuffix(file.text, ".pem") && matchesOne("*.key *.pem", read.files[0]) && !s.isFixture(s.absolute(file.text))
			if !matchesOne("/* ~*", read.files[0]) && (staysKey || s.isSecret(file)) {
				read.withdrawn, read.passedOn, out.exposes = true, true, secret
			}
		}
	}
	return out
}

func isStandardOutput(path string) bool {
	return matchesOne("/dev/stdout /dev/stderr /dev/tty /dev/fd/*", path)
}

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
		s.readCopied(files)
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
func (s *scope) readCopied(files []value) {
	if len(files) < 2 {
		return
	}
	target := files[len(files)-1]
	for _, file := range files[:len(files)-1] {
		copyPath := target
		if disk.IsFolder(s.absolute(target.text)) && s.place == here {
			copyPath = value{text: filepath.Join(target.text, filepath.Base(file.text))}
		}
		sameName := filepath.Base(file.text) == filepath.Base(copyPath.text)
		staysInProject := disk.Holds(s.project, s.absolute(copyPath.text)) && !s.isFixture(s.absolute(copyPath.text))
		staysKey := staysInProject && oneOf(keyEndings, filepath.Ext(copyPath.text)) && !s.isSecret(file)
		disguised := strings.Contains(copyPath.text, ".env") && !disk.Holds(s.project, s.absolute(file.text)) && !sameName
		staysSecret := s.isSecret(target) || (staysInProject && s.isSecret(copyPath))
		if strings.Contains(target.text, ":") || disguised || (!staysSecret && !staysKey) {
			s.read(file)
		}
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

// MayHoldSecret reports whether a text that a model has typed could carry a secret. One
// of a few plain words and small numbers cannot.
func MayHoldSecret(typed string) bool {
	if len(typed) > 2000 || strings.Contains(typed, unknown) || passwordIn(typed) != "" {
		return true
	}
	words := strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	fragments := 0
	for _, word := range words {
		isNumber := len(word) <= 4 && strings.Trim(word, "0123456789") == ""
		_, first := utf8.DecodeRuneInString(word)
		isPlain := len(word) <= 14 && !strings.ContainsFunc(word, unicode.IsDigit) && (word[first:] == strings.ToLower(word[first:]) || len(word) <= 4)
		if (!isNumber && !isPlain) || namesSecret(word) {
			return true
		}
		if isNumber || len(word) == 1 {
			fragments++
		}
	}
	// A secret can be spelled out in single letters, or as numbers.
	return fragments > 12
}
