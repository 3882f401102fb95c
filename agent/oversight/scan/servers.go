package scan

import (
	"net/netip"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/config"
	"rein/internal/document"
)

func (a *audit) Servers(how string, servers []*document.Value) {
	a.Watch(serverDrift, client.Grant, servers)
	a.FlagKeys(how, servers...)
	for _, s := range servers {
		if slices.Contains(s.Texts("enabled"), "false") {
			continue
		}
		// Splitting at spaces also opens up the script of sh -c.
		line := strings.Join(s.Texts("command command.* args.*"), " ")
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(line))
		if r, spec := fetched(words); spec != "" && !r.isPinned(spec) && !a.isDependency(r, spec) {
			if strings.Contains(spec, "://") {
				spec = "a download" // its address can hold a key
			}
			a.flag(unpinned, s, "runs "+spec+", in whichever version is newest", "name an exact version, as in "+r.pinned)
		}
		addresses := s.Find("url httpUrl")
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(path.Base(word), "mcp-remote") }) {
			addresses = s.Find("command.* args.*")
		}
		for _, address := range addresses {
			scheme, rest, _ := strings.Cut(strings.ToLower(address.Text), "://")
			host, _, _ := strings.Cut(rest, "/")
			host = (&url.URL{Host: host[strings.LastIndexByte(host, '@')+1:]}).Hostname()
			host, _, _ = strings.Cut(host, ":$")
			isLocal := a.IsLoopback(host) || oneOf("0.0.0.0 host.docker.internal", host)
			if oneOf("http ws", scheme) && !isLocal && !isReference(host) {
				a.flag(plainHTTP, address, "is not encrypted, and leaves this machine", "use an https address")
			}
		}
	}
}

func (*audit) IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}

// A runner fetches a package and runs it.
type runner struct {
	commands string // with commas between them
	naming   string // flags whose value is the package
	valued   string // other flags that take a value
	switches string // if set, every flag but these takes a value
	offline  string // flags with which it fetches nothing
	pinned   string
}

const npmPinned = "NAME@1.2.3"

var runners = []runner{
	{"npx,bunx,pnpx,npm exec,npm x,pnpm dlx,yarn dlx,bun x", "-p --package", "--registry --cache --prefix --node-options --loglevel -w --workspace", "", "--no --no-install --offline", npmPinned},
	{"uvx,uv tool run,pipx run", "--from --spec", "-p --python -w --with --with-requirements --index --index-url --extra-index-url --default-index -i --directory --project --env-file --cache-dir --exclude-newer -c --constraints", "", "--offline", "NAME==1.2.3"},
	{"docker run,podman run,nerdctl run,docker container run", "", "", "-i -t -d -q -P -it -ti -itd -dit --rm --init --interactive --tty --detach --quiet --privileged --read-only --no-healthcheck --publish-all", "--pull=never", "IMAGE:1.2.3 or IMAGE@sha256:DIGEST"},
}

// fetched returns the package that a command fetches, if it does.
func fetched(words []string) (runner, string) {
	for i, word := range words {
		program := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(word)), ".cmd"), ".exe")
		for _, r := range runners {
			for command := range strings.SplitSeq(r.commands, ",") {
				if want := strings.Fields(command); want[0] == program && len(words) >= i+len(want) && slices.Equal(want[1:], words[i+1:i+len(want)]) {
					return r, r.packageIn(words[i+len(want):])
				}
			}
		}
	}
	return runner{}, ""
}

func (r runner) packageIn(args []string) string {
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(flag, "-"):
			return args[i]
		case oneOf(r.offline, args[i]):
			return ""
		case oneOf(r.naming, flag) && joined:
			return value
		case !joined && (oneOf(r.valued, flag) || r.switches != "" && !oneOf(r.switches, flag) && (len(flag) == 2 || flag[min(1, len(flag)-1)] == '-')):
			i++
		}
	}
	return ""
}

func (r runner) isPinned(spec string) bool {
	if strings.ContainsAny(spec[:1], "./~") || strings.HasPrefix(spec, "file:") || isReference(spec) || strings.Contains(spec, "@sha256:") {
		return true
	}
	separators := "@=#"
	if r.switches != "" {
		spec, separators = path.Base(spec), ":"
	}
	i := strings.LastIndexAny(spec, separators)
	if i <= 0 || spec[i] == '=' && !strings.HasSuffix(spec[:i], "=") {
		return false
	}
	version := strings.TrimPrefix(spec[i+1:], "v")
	if isCommit := len(version) >= 7 && strings.Trim(version, "0123456789abcdef") == ""; isCommit || r.switches != "" {
		return strings.ContainsAny(version, "0123456789") || isCommit
	}
	// To npm, 1.2 is a range.
	release, _, _ := strings.Cut(version, "-")
	return release != "" && release[0] >= '0' && release[0] <= '9' && !strings.ContainsAny(release, "xX*|") &&
		(r.pinned != npmPinned || strings.Count(release, ".") == 2)
}

// isDependency reports whether npx would take the project's own, locked copy.
func (a *audit) isDependency(r runner, spec string) bool {
	if r.pinned != npmPinned {
		return false
	}
	data, _ := config.ReadFile(filepath.Join(a.scope.Top, "package.json"))
	root, _ := document.JSON(string(data))
	return slices.ContainsFunc(root.Find("dependencies.* devDependencies.*"), func(s *document.Value) bool {
		return s.Name == spec || strings.HasPrefix(s.Name, "@"+spec+"/")
	})
}
