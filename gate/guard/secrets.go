package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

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
		"Library/Keychains .local/share/keyrings .mozilla/firefox .config/google-chrome .config/chromium"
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
	if s.isClientSecret(path) {
		return true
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
	if v.picks != nil && v.picks.ofKeys {
		paths = append(paths, s.filesOf(v)...)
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
		case s.isSecretPath(path), s.isSecretPath(target), s.isUndoStore(target), target == filepath.Dir(s.ownConfig), content.exposes == secret, s.holdsPrivateKey(target):
			note(&s.facts.Secrets, s.show(path))
			leaks = joinLeaks(leaks, s.flagRead(s.show(path), s.leaksOf(target)))
		}
	}
	return leaks
}

// flagRead flags a secret file, and ties its leaks to that finding.
func (s *scope) flagRead(file string, leaks []leak) []leak {
	before := len(s.findings)
	read := s.flag(readSecret, "", file)
	read.because("what a model has seen cannot be taken back", 10)
	read.safer = saferRead(file)
	read.fill("FILE", s.pathWord(s.unshow(file)))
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
			read := s.findings[l.finding-1]
			staysKey := strings.HasSuffix(file.text, ".pem") && matchesOne("*.key *.pem", read.files[0]) && !s.isFixture(s.absolute(file.text))
			if !matchesOne("/* ~*", read.files[0]) && (staysKey || s.isSecret(file)) {
				s.passOn([]leak{l})
				out.exposes = secret
			}
		}
	}
	return out
}

func isStandardOutput(path string) bool {
	return matchesOne("/dev/stdout /dev/stderr /dev/tty /dev/fd/*", path)
}
