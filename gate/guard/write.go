package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/generated"
)

// A writing is how a file is changed.
type writing int

const (
	replacing writing = iota
	appending
	emptying
	restoring // to content that git has, which discards what was uncommitted
	editing   // in place
	touching  // its time alone
	byTool    // an agent's own file tool, whose client shows the change
)

func (how writing) replacesContent() bool { return how != appending && how != touching }

// changesOf follows the programs that change files.
func (s *scope) changesOf(c command) {
	s.reverts(c)
	flags, operands := c.parse(valuedFlags(c.name))
	each := func(files []value, do func(value)) {
		for _, file := range files {
			do(file)
		}
	}
	switch c.name {
	case "rm", "unlink", "srm", "grm":
		each(operands, func(v value) { s.remove(v, flags.has("-r -R --recursive")) })
	case "rimraf", "del-cli":
		each(operands, func(v value) { v.glob = true; s.remove(v, true) })
	case "shred", "truncate":
		each(operands, func(v value) { s.write(v, emptying) })
	case "mv", "cp", "install", "ln":
		s.copy(c, flags, operands)
	case "rsync":
		s.rsync(c, flags, operands)
	case "tar", "zip":
		if c.name == "tar" && flags.has("--remove-files") || c.name == "zip" && flags.has("-m --move") {
			each(operands, func(v value) { s.remove(v, true) })
		}
	case "touch":
		each(operands, func(v value) { s.write(v, touching) })
	case "ssh-keygen":
		if file := joined(c.values("-f")); c.has("-t") && file.text != "" && !s.isMissing(s.absolute(file.text)) {
			s.write(file, replacing)
		}
	case "tee", "sponge":
		how := replacing
		if flags.has("-a --append") {
			how = appending
		} else if c.stdin.stored {
			how = restoring
		}
		each(operands, func(v value) { s.write(v, how); s.remember(v, c.stdin) })
	case "dd":
		for _, arg := range c.args {
			if file, ok := strings.CutPrefix(arg.text, "of="); ok {
				s.write(value{text: file}, emptying)
			}
		}
	case "sed", "gsed", "yq":
		if flags.has("-i --in-place --inplace") {
			each(operands, func(v value) { s.edit(v) })
		}
	case "mkdir":
		each(operands, func(v value) {
			for dir := s.absolute(v.text); s.isMissing(dir) && s.afford(pathCost); dir = filepath.Dir(dir) {
				s.made[dir] = true
			}
		})
	case "chmod", "chown", "chgrp", "chattr":
		s.changeMode(c, flags, operands)
	}
}

func valuedFlags(program string) string {
	switch program {
	case "truncate", "shred":
		return "-s -n -r --size"
	case "mv", "cp", "ln":
		return "-t -S"
	case "install":
		return "-t -m -o -g"
	case "rsync":
		return "-e --exclude --include --filter --exclude-from --rsh"
	case "sed", "gsed":
		return "-e -f"
	case "tar":
		return "-f -C"
	case "mkdir":
		return "-m"
	default:
		return ""
	}
}

// edit judges a change in place. The word may be a script and no file, so it must exist.
func (s *scope) edit(v value) {
	if s.place != here || !s.isMissing(s.matches(v)[0]) || filepath.IsAbs(v.text) && !strings.HasSuffix(v.text, "/d") && matchesOne("/etc/* "+s.home+"/*", v.text) {
		s.write(v, editing)
	}
}

func (s *scope) rsync(c, flags command, operands []value) {
	if len(operands) < 2 || flags.has("-n --dry-run") {
		return
	}
	target := operands[len(operands)-1]
	if flags.has("--remove-source-files") {
		s.moveAway(operands[0], s.absolute(target.text))
	}
	if source := operands[0].text; !strings.HasSuffix(source, "/") && !strings.HasSuffix(source, ".") {
		target.text = filepath.Join(target.text, filepath.Base(source))
	}
	deletes := slices.ContainsFunc(c.args, func(v value) bool { return strings.HasPrefix(v.text, "--del") })
	host, path, hasHost := strings.Cut(target.text, ":")
	remote := hasHost && !strings.Contains(host, "/")
	switch {
	case deletes && remote:
		s.on(elsewhere).remove(value{text: path}, true)
	case deletes:
		s.remove(target.with(target.text+"/"), true)
	case !remote && !s.isVital(s.absolute(target.text)):
		s.risk(s.absolute(target.text), nil)
	}
}

func (s *scope) changeMode(c, flags command, operands []value) {
	mode := ""
	if len(operands) > 0 && !slices.ContainsFunc(flags.args, func(v value) bool {
		return oneOf("-x -w -r -rwx -i", v.text) || strings.HasPrefix(v.text, "--reference")
	}) {
		mode, operands = operands[0].text, operands[1:]
	}
	tightens := c.name == "chmod" && oneOf("600 400 700 0600 0400 0700 644 go-rwx go-w +x u+x a+x", mode)
	for _, v := range operands {
		for _, path := range s.matches(v) {
			path = s.real(path)
			_, inProject := under(s.project, path)
			_, inHome := under(s.home, path)
			switch {
			case strings.Contains(path, unknown) || s.place == throwaway || s.isDisposable(path):
			case s.isVital(path) && (flags.has("-R --recursive") || !tightens),
				flags.has("-R --recursive") && !inProject && !tightens && (!inHome || c.name == "chmod"):
				s.flag(permissions, s.show(path)).fill("PATH", s.pathWord(path))
			case !tightens || inProject && !strings.Contains(mode, "+x"):
				s.guarded(path, false)
			}
		}
	}
}

func (s *scope) write(v value, how writing) { s.writeText(v, how, unknownValue) }

func (s *scope) writeText(v value, how writing, content value) {
	if v.picks != nil && how == emptying {
		s.remove(v, true)
	} else if v.picks != nil && how.replacesContent() {
		s.riskPicked(v.picks)
	}
	for _, path := range s.matches(v) {
		s.noteReplaced(path)
		if how.replacesContent() {
			s.forgetBackups(path)
		}
		s.noteIgnoreRules(path, how, content)
		switch {
		case matchesOne("/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/* /dev/md* /dev/dm-* /dev/mem /proc/sysrq-trigger", path):
			s.flag(writeDisk, path)
		case strings.HasPrefix(path, "/dev/tcp/") && !matchesOne("/dev/tcp/localhost/* /dev/tcp/127.*", path) && how != emptying:
			s.flag(changeSystem, "it sends a shell's output to "+path)
		case strings.HasPrefix(path, "/dev/") || strings.Contains(path, unknown) || s.place == throwaway:
		default:
			if path = s.real(path); s.place == here && how != emptying {
				note(&s.facts.Writes, s.show(path))
				s.facts.Typed = s.facts.Typed || how == byTool
			}
			s.writePath(path, how)
		}
	}
}

func (s *scope) writePath(path string, how writing) {
	if how.replacesContent() && !s.isVital(path) {
		s.risk(path, nil)
	}
	if rel, ok := under(s.home, path); ok && how == appending && oneOf(startupFiles, rel) || s.guarded(path, false) {
		return
	}
	_, inProject := under(s.project, path)
	_, madeHere := s.files[path]
	switch {
	case how == emptying, how == restoring && inProject:
		s.removePath(path, false, nil)
	case how != replacing && how != restoring || madeHere || s.place != here || s.isMissing(path):
	case inProject && (isSecretName(path) || generated.IsDatabase(path)) && s.workAt(path) != nil && !s.isBackedUp(path):
		if lost := s.lost(path, everything); len(lost) > 0 && !s.isOwnScratch(path, lost) {
			s.flag(deleteWork, "", s.showAll(lost)...).fill("PATH", s.pathWord(path))
		}
	case !inProject && !s.isDisposable(path) && !generated.Likely(path) && !disk.IsFolder(path):
		s.flag(overwriteOutside, s.show(path)).fill("PATH", s.pathWord(path))
	}
}

const startupFiles = ".bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .config/fish/config.fish"

// guardedPaths may not be changed or removed unasked. Each is a folder's whole
// content, or a file.
var guardedPaths = []struct {
	root  string // "project", "home" or "/"
	paths string
	rule  *Rule
}{
	{"project", ".git/refs/notes/rein .git/refs/rein .git/rein-trail", &editRecords},
	{"project", ".git/hooks .git/hooks-before-rein .husky/_ lefthook-local.yml", &removeHooks},
	{"project", ".rein/config.toml .rein/allowed_signers .rein/store .rein/sessions .rein/trail/.state .git/rein", &editPolicy},
	{"project", ".git/info/exclude .git/index.lock .git/COMMIT_EDITMSG .git/MERGE_MSG", nil},
	{"project", ".git", &writeGit},
	{"home", ".config/rein .local/share/rein", &editPolicy},
	{"home", ".ssh/known_hosts", nil},
	{"home", startupFiles + " .ssh .gnupg .aws .kube .azure .netrc .npmrc .pypirc .pgpass .gitconfig .git-credentials .docker/config.json .config/gh .config/git " +
		".config/gcloud .config/autostart .config/systemd Library/LaunchAgents Library/Keychains", &writeProtected},
	{"/", "usr/local", nil},
	{"/", "etc boot bin sbin lib lib64 usr sys proc/sys var/spool/cron root/.ssh System Library/LaunchDaemons private/etc", &writeProtected},
}

// guarded flags a change to a path that a table or a user's rule protects. With
// below, the change takes all that is under the path.
func (s *scope) guarded(path string, below bool) (settled bool) {
	before := len(s.findings)
	allowed := s.applyOwn(func(r gate.GuardRule) bool { return s.pathMatches(r.Path, path, below) })
	if slices.ContainsFunc(slices.Concat(s.Settings.User.Protected, s.Settings.Project.Protected), func(p string) bool { return s.pathMatches(p, path, below) }) {
		s.flag(writeProtected, s.show(path))
	}
	if rule := s.guardOf(path, below); rule != nil {
		s.during(allowed, func() { s.flag(*rule, s.show(path)) })
	}
	return allowed || len(s.findings) > before && !s.isVital(path)
}

func (s *scope) guardOf(path string, below bool) *Rule {
	if _, ok := under(s.ownConfig, path); ok || strings.Contains(path, "/Library/Application Support/rein") || s.isUndoStore(path) {
		return &editPolicy
	}
	roots := map[string]string{"project": s.project, "home": s.home, "/": "/"}
	if top := workTreeOf(filepath.Dir(path)); top != "" && s.place == here && !s.isDisposable(top) {
		roots["project"] = top
	}
	if s.switchesHooks(path, roots["project"], below) {
		return &removeHooks
	}
	_, inProject := under(s.project, path)
	for _, row := range guardedPaths {
		rel, ok := under(roots[row.root], path)
		if !ok || rel == "." || row.root == "/" && inProject {
			continue
		}
		if rel == ".git" && below {
			return &deleteRepository
		}
		for name := range strings.FieldsSeq(row.paths) {
			_, inside := under(name, rel)
			_, holds := under(rel, name)
			if inside || below && holds && row.rule != nil && row.root == "project" && !s.isMissing(filepath.Join(roots[row.root], name)) {
				return row.rule
			}
		}
	}
	return nil
}
