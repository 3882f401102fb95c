package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/generated"
)

// Facts are what a call would do, whether or not a rule concerns it. Each list is
// cut at MaxFacts. A path in the project is relative to it, and others start with ~ or /.
type Facts struct {
	// Secrets are the secret files that it takes in, by name or within a folder.
	Secrets []string `json:"secrets,omitempty"`
	// Reveals is set if the model would see one of them.
	Reveals bool     `json:"reveals,omitempty"`
	Reads   []string `json:"reads,omitempty"` // only of a call that writes or sends
	Writes  []string `json:"writes,omitempty"`
	// Typed is set if the model itself supplies what is written.
	Typed bool `json:"typed,omitempty"`
	// Packs is set if it archives or encodes something other than build output.
	Packs bool `json:"packs,omitempty"`
	// Hosts are the other machines that it sends data to, and Sent the files in that.
	Hosts []string `json:"hosts,omitempty"`
	Sent  []string `json:"sent,omitempty"`
	// Deletes are files of the project that were there before the session, and things on other machines.
	Deletes []string `json:"deletes,omitempty"`
	// Loss says from 0 to 100 how hard that is to undo.
	Loss int `json:"loss,omitempty"`
	// AtRisk are the absolute paths on this machine, of files and of whole folders, whose content
	// it would remove or replace. It is for keeping a copy first, so it is not cut at MaxFacts.
	// A path may not exist. The files that a search picks are listed only if the call is stopped.
	AtRisk []string `json:"-"`
}

// MaxFacts is the most items in each list of Facts.
const MaxFacts = 32

// The Loss of what no rule stops.
const (
	lossInGit        = 20
	lossOfRows       = 30
	LossOfCopies     = 35 // on another machine, of what is meant to come and go
	lossElsewhere    = 50
	lossInProduction = 65
)

const environmentName = "the environment"

// IsZero reports whether the call changes, sends and exposes nothing.
func (f Facts) IsZero() bool { return len(f.Secrets)+len(f.Writes)+len(f.Hosts)+len(f.Deletes) == 0 }

func note(list *[]string, item string) {
	if item != "" && len(*list) < MaxFacts && len(item) < 1024 && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (j *judge) noteLoss(what string, loss int) {
	names := func(words string) bool {
		return loss == lossElsewhere && slices.ContainsFunc(splitName(what), func(word string) bool { return oneOf(words, word) })
	}
	if names("prod production") {
		loss = lossInProduction
	} else if names("dev test staging preview sandbox tmp temp cache pod job run branch kind minikube") {
		loss = LossOfCopies
	}
	note(&j.facts.Deletes, j.show(what))
	j.facts.Loss = max(j.facts.Loss, loss)
}

// noteDeleted takes a path of the project that is about to go.
func (s *scope) noteDeleted(path string) {
	rel, inProject := under(s.project, path)
	top, _, _ := strings.Cut(rel, "/")
	if inProject && !generated.Likely(rel) && !generated.IsOutputFolder(top) && !strings.HasSuffix(rel, ".snap") && !s.isMissing(path) && (s.IsOwn == nil || !s.IsOwn(path)) {
		s.noteLoss(rel, lossInGit)
	}
}

func (j *judge) allFacts(v Verdict) Facts {
	f := j.facts
	for _, found := range j.findings {
		if found.withdrawn && !found.passedOn {
			f.Secrets = slices.DeleteFunc(f.Secrets, func(file string) bool { return slices.Contains(found.files, file) })
		}
	}
	f.AtRisk = j.atRisk(v.Action)
	if j.sendsOutput {
		f.Sent = slices.Concat(f.Sent, f.Reads)
	}
	if len(f.Writes)+len(f.Hosts) == 0 {
		f.Reads = nil
	}
	if v.Rule == readSecret.ID || v.Rule == printSecret.ID {
		if f.Reveals = true; len(f.Secrets) == 0 {
			f.Secrets = []string{"a stored secret"}
		}
	} else if pack, _, _ := strings.Cut(v.Rule, "."); oneOf("files git db cloud cluster mcp system", pack) {
		if f.Loss = max(f.Loss, v.Irreversibility); len(f.Deletes) == 0 {
			f.Deletes = []string{"what " + v.Rule + " protects"}
		}
	}
	return f
}

const (
	packers      = "tar bsdtar zip 7z 7za gzip bzip2 xz zstd base64 base32 xxd gpg age openssl split"
	remoteTools  = "aws gcloud gsutil az gh glab kubectl oc k helm doctl flyctl fly heroku vercel rclone s3cmd mc redis-cli wrangler supabase firebase"
	removalVerbs = "delete rm del remove uninstall unlink deletefile delete-* *-delete-* terminate-* remove-* *:delete *:remove *:destroy"
)

// observe notes what a command packs, sends and removes elsewhere.
func (s *scope) observe(c command) {
	if s.place == throwaway || c.has(rehearsal) || c.has("--help") {
		return
	}
	switch {
	case oneOf(packers, c.name):
		s.observePacking(c)
	case strings.HasPrefix(c.name, "python") && c.word(0) == "-m" && oneOf("zipfile tarfile", c.word(1)) && oneOf("-c --create", c.word(2)):
		s.observePacking(command{name: "zip", args: c.args[3:]})
	case oneOf("cp mv", c.name):
		if _, operands := c.parse("-t -S"); len(operands) > 1 {
			s.takeIn(c, operands[:len(operands)-1])
		}
	case oneOf("grep egrep rg ag", c.name) && (c.name[1:] == "g" || c.has("-r -R --recursive")) && !c.has("-l -L -q -c"):
		if _, operands := c.parse("-A -B -C -m -g -t --include --exclude"); len(operands) > 0 &&
			matchesOne("*passw* *secret* *api_key* *private*key* *akia*", strings.ToLower(operands[0].text)) {
			s.searched = true
		}
	case oneOf("curl wget http https xh", c.name):
		s.observeRequest(c)
	case oneOf("nc ncat netcat socat ssh mail mailx sendmail mutt", c.name) && (c.stdin.text != "" || c.has("-a -A")):
		if _, operands := c.parse("-p -w -i -o -l -s -a -A"); len(operands) > 0 {
			s.noteSent(operands[0].text, c.values("-a -A"), s.hasInput())
		}
	case oneOf("scp rsync sftp rclone", c.name):
		_, operands := c.parse("-i -P -o -e -F --exclude --include --filter --rsh")
		if last := len(operands) - 1; last > 0 {
			if host, _, remote := strings.Cut(operands[last].text, ":"); remote && !strings.Contains(host, "/") {
				s.takeIn(c, operands[:last])
				s.noteSent(host, operands[:last], false)
			}
		}
	case c.name == "gh" && c.word(0) == "gist":
		s.noteSent("gist.github.com", sentBy(c), s.hasInput())
	case c.name == "gh" && oneOf("issue pr release", c.word(0)) && c.has("-F --body-file --notes-file"):
		s.noteSent("github.com", c.values("-F --body-file --notes-file"), s.hasInput())
	case c.name == "git" && c.word(0) == "push":
		if _, operands := c.parse("-o"); len(operands) > 1 && strings.Contains(operands[1].text, ":") {
			s.noteSent(operands[1].text, []value{{text: "."}}, false)
		}
	case oneOf("aws gsutil gcloud", c.name) && len(sentBy(c)) > 0 && !strings.Contains(sentBy(c)[0].text, "://"):
		if i := slices.IndexFunc(c.args, func(v value) bool { return matchesOne("s3://* gs://*", v.text) }); i >= 0 {
			s.takeIn(c, sentBy(c))
			s.noteSent(c.args[i].text, sentBy(c), c.word(i-1) == "-")
		}
	}
	if oneOf(remoteTools, c.name) {
		_, words := c.parse("-n --namespace --context --profile -R --repo -h -p -a")
		if i := slices.IndexFunc(words[:min(len(words), 4)], func(v value) bool { return matchesOne(removalVerbs, strings.ToLower(v.text)) }); i >= 0 {
			s.noteLoss(joined(slices.Concat(words[i+1:min(len(words), i+3)], c.values("-n --namespace --context --profile"))).text+" ("+c.name+" "+joined(words[:i+1]).text+")", lossElsewhere)
		}
	}
}

// hasInput reports whether the call has read anything that a pipe could carry on.
func (j *judge) hasInput() bool { return len(j.facts.Reads)+len(j.facts.Secrets) > 0 }

func (s *scope) observePacking(c command) {
	_, operands := c.parse("-f -C --exclude -x -o -r -in -out --output --file")
	outputs := c.values("-o --output -out")
	switch {
	case oneOf("tar bsdtar", c.name):
		if _, operands = c.parse("-f -C --exclude --file"); !c.has("-c -r --create --append") {
			return
		}
		outputs = c.values("-f --file")
		if dirs := c.values("-C"); len(dirs) > 0 {
			for i := range operands {
				operands[i].text = filepath.Join(dirs[0].text, operands[i].text)
			}
		}
	case oneOf("zip 7z 7za", c.name):
		if _, operands = c.parse("-x -P"); c.name != "zip" && len(operands) > 0 {
			operands = operands[1:]
		}
		outputs, operands = operands[:min(1, len(operands))], operands[min(1, len(operands)):]
	case c.has("-d -D --decode --decompress --decrypt --verify"), c.name == "openssl" && !oneOf("enc base64", c.word(0)):
		return
	case c.name == "split":
		if _, operands = c.parse("-a -b -C -l -n"); len(operands) < 2 {
			operands = append(operands, value{text: "x"})
		}
		outputs, operands = []value{{text: operands[len(operands)-1].text + "*"}}, operands[:len(operands)-1]
	case c.name == "openssl":
		operands = c.values("-in")
	case len(outputs) == 0 && !c.has("--stdout"):
		for _, v := range operands {
			if suffix := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "gpg": ".gpg"}[c.name]; suffix != "" && (!c.has("-c") || c.name == "gpg") {
				outputs = append(outputs, v.with(v.text+suffix))
			}
		}
	}
	for _, v := range outputs {
		if v.text != "-" && v.known() {
			note(&s.facts.Writes, s.show(s.real(s.absolute(v.text))))
		}
	}
	s.takeIn(c, operands)
	s.facts.Packs = s.facts.Packs || len(operands) == 0 || slices.ContainsFunc(operands, func(v value) bool {
		rel, _ := under(s.project, s.absolute(v.text))
		top, _, _ := strings.Cut(rel, "/")
		return !generated.IsOutputFolder(top) && !generated.Likely(rel)
	})
}

// takeIn notes the files that a command takes whole, and the secrets in its folders.
func (s *scope) takeIn(c command, files []value) {
	excluded := c.values("--exclude -x")
	for _, v := range files {
		for _, path := range s.matches(v) {
			if s.place != here || strings.Contains(path, unknown) {
				continue
			}
			note(&s.facts.Reads, s.show(s.real(path)))
			if c.name == "mv" || c.has("--exclude-from --exclude-vcs-ignores --filter -X") {
				continue
			}
			for _, file := range s.secretsIn(path) {
				if !slices.ContainsFunc(excluded, func(x value) bool { return globMatch(filepath.Base(x.text), filepath.Base(file)) }) {
					note(&s.facts.Secrets, s.show(file))
				}
			}
		}
	}
}

// secretsIn looks three levels into a folder, at no more than 500 names.
func (s *scope) secretsIn(dir string) (files []string) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil || seen > 500:
			return fs.SkipAll
		case d.IsDir() && name != "." && (strings.Count(name, "/") >= 2 || d.Name() == ".git" || generated.Likely(name)):
			return fs.SkipDir
		case !d.IsDir() && s.isSecretPath(filepath.Join(dir, name)):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files
}

func (s *scope) observeRequest(c command) {
	const bodies = "-d --data --data-binary --data-raw --data-urlencode --json -F --form -T --upload-file --post-data --post-file --body-file"
	_, operands := c.parse(bodies + " -X -H -o -u -A -e -w -m -O --request --header --output --user --max-time --retry")
	operands = append(operands, c.values("--url")...)
	i := slices.IndexFunc(operands, func(v value) bool {
		return !v.known() || strings.ContainsAny(v.text, ".:") && !strings.ContainsAny(v.text[:1], "@")
	})
	if i < 0 {
		return
	}
	method, body, files := strings.ToUpper(joined(c.values("-X --request --method")).text), joined(c.values(bodies)), sentBy(c)
	if method == "DELETE" && hostOf(operands[i].text) != "" {
		s.noteLoss("DELETE "+hostOf(operands[i].text)+" "+filepath.Base(strings.Split(operands[i].text, "?")[0]), lossElsewhere)
	}
	piped := slices.ContainsFunc(files, func(v value) bool { return v.text == "-" }) || !body.known() || !operands[i].known()
	if body.text != "" || len(files) > 0 || piped && s.hasInput() {
		s.noteSent(operands[i].text, files, piped && s.hasInput())
	}
}

// observeProgram notes that a one-liner posts what it reads.
func (s *scope) observeProgram(tokens []token) {
	address := slices.IndexFunc(tokens, func(t token) bool { return t.quote != 0 && matchesOne("http://* https://*", t.text) })
	if address >= 0 && s.hasInput() && slices.ContainsFunc(tokens, func(t token) bool { return oneOf("post put POST PUT", t.text) }) {
		s.noteSent(tokens[address].text, nil, true)
	}
}

// hostOf returns the machine that an address names, without any password, or "" for this one.
func hostOf(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	address = address[:strings.IndexAny(address+"/", "/?#")]
	address = address[strings.LastIndexByte(address, '@')+1:]
	if host, _, _ := strings.Cut(address, ":"); address == "" || matchesOne("localhost *.localhost 127.* 0.0.0.0", host) || host == "" || strings.HasPrefix(address, "[::1]") {
		return ""
	}
	return strings.ReplaceAll(address, unknown, "…")
}

// noteSent with output takes all that the call has read for sent.
func (s *scope) noteSent(address string, files []value, output bool) {
	host := hostOf(address)
	if host == "" {
		return
	}
	note(&s.facts.Hosts, host)
	s.sendsOutput = s.sendsOutput || output
	for _, v := range files {
		for _, path := range s.matches(v) {
			if v.text != "-" {
				note(&s.facts.Sent, s.show(s.real(path)))
			}
		}
	}
}

// observeTool does the same for a tool of a server.
func (s *scope) observeTool(name string, t toolCall) {
	if t.from("playwright puppeteer browser devtools memory") && !t.says("upload") || slices.ContainsFunc(t.words[:min(1, len(t.words))], func(w string) bool { return oneOf(lookingVerbs, w) }) {
		return
	}
	if t.says("delete trash destroy purge erase remove") && !t.says(smallNouns) {
		what := name
		if slices.ContainsFunc(t.args, func(a argument) bool { return matchesOne("prod prod-* *-prod *production*", a.text) }) {
			what += " (production)"
		}
		s.noteLoss(what, lossElsewhere)
	}
	if t.says("upload send attach share") {
		var files []value
		for _, a := range t.args {
			if matchesOne("*path *paths file files filename attachment*", a.key) && a.text != "" {
				files = append(files, s.toolPath(a.text))
			}
		}
		s.noteSent(name, files, false)
	}
}
