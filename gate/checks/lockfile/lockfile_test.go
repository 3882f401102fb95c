package lockfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type files map[string]string

func (f files) write(t *testing.T, saved func(string) string) string {
	top := t.TempDir()
	for name, content := range f {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(saved(content)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func asItIs(content string) string { return content }

func onWindows(content string) string { return "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n") }

func npm(packages ...string) string { return `{"packages":{` + strings.Join(packages, ",\n") + `}}` }

const (
	a1      = `"node_modules/a":{"version":"1.0.0"}`
	a2      = `"node_modules/a":{"version":"2.0.0"}`
	b1      = `"node_modules/@s/b":{"version":"1.0.0"}`
	forMac  = `"node_modules/mac":{"version":"1.0.0","optional":true,"os":["darwin"]}`
	ownLink = `"node_modules/own":{"link":true},"packages/own":{"version":"9.0.0"}`
	changed = "a is 1.0.0 instead of 2.0.0"

	uvLock   = "version = 1\n\n[[package]]\nname = \"a-b\"\nversion = \"2.0\"\n\n[package.metadata]\nversion = \"1\"\n"
	sitePath = ".venv/lib/python3.12/site-packages/"
)

var cases = []struct {
	name, command string
	files         files
	want          string
}{
	{"no record", "npm test", files{"package-lock.json": npm(a2), "node_modules/a/x": ""}, ""},
	{"no lock file", "npm test", files{npmRecord: npm(a1)}, ""},
	{"an unknown form", "npm test", files{"package-lock.json": `{"dependencies":{}}`, npmRecord: npm(a1)}, ""},
	{"another version", "npm test", files{"package-lock.json": npm(a2), npmRecord: npm(a1)}, changed},
	{"behind make", "make test", files{"package-lock.json": npm(a2), npmRecord: npm(a1)}, changed},
	{"another stack's check", "go test ./...", files{"package-lock.json": npm(a2), npmRecord: npm(a1)}, ""},
	{"a folder that is named", "cd web && npm test", files{"web/package-lock.json": npm(a2), "web/" + npmRecord: npm(a1)}, changed},
	{"a folder that is not", "npm test", files{"web/package-lock.json": npm(a2), "web/" + npmRecord: npm(a1)}, ""},
	{"dropped from the lock", "npm test", files{"package-lock.json": npm(a1), npmRecord: npm(a1, b1)}, "@s/b is installed but not locked"},
	{"the last one dropped", "npm test", files{"package-lock.json": npm(`"":{}`), npmRecord: npm(a1)}, "a is installed but not locked"},
	{"platforms and links", "npm test", files{"package-lock.json": npm(a1, forMac), npmRecord: npm(a1, ownLink)}, ""},
	{"missing", "npm test", files{
		"package-lock.json": npm(a1), npmRecord: npm(), "package.json": `{"dependencies":{"a":"1"}}`,
	}, "a is not installed"},
	{"optional", "npm test", files{
		"package-lock.json": npm(a1), npmRecord: npm(), "package.json": `{"optionalDependencies":{"a":"1"}}`,
	}, ""},
	{"without dev", "npm test", files{"package-lock.json": npm(a1), npmRecord: npm(), "package.json": `{"devDependencies":{"a":"1"}}`}, ""},
	{"part of dev", "npm test", files{
		"package-lock.json": npm(a1, b1), npmRecord: npm(a1), "node_modules/a/x": "",
		"package.json": `{"devDependencies":{"a":"1","@s/b":"1"}}`,
	}, "@s/b is not installed"},
	{"pnpm", "pnpm test", files{
		"pnpm-lock.yaml": "packages:\n\n  '@s/b@1.0.0':\n    engines: {}\n\n  a@2.0.0:\n\nsnapshots:\n\n  a@1.0.0: {}\n",
		pnpmRecord:       "packages:\n\n  /@s/b@1.0.0(a@1.0.0):\n\n  /a@1.0.0:\n",
	}, changed},
	{"classic Yarn", "yarn test", files{
		"yarn.lock": "# v1\n\n\"@s/b@1\", \"@s/b@^1\":\n  resolved \"https://x/@s/b/-/b-1.0.0.tgz#f\"\n\n" +
			"a@*:\n  resolved \"https://x/a-2.0.0.tgz\"\n",
		classicYarnRecord: `{"lockfileEntries":{"a@*":"https://y/a-1.0.0.tgz#e","@s/b@^1":"https://y/b-1.0.0.tgz"}}`,
	}, changed},
	{"Yarn", "yarn test", files{
		"yarn.lock": "\"a@npm:*\":\n  resolution: \"a@npm:2.0.0\"\n", yarnRecord: "\"a@virtual:1f#npm:1.0.0\":\n\n\"x@workspace:.\":\n",
	}, changed},
	{"Plug'n'Play", "yarn test", files{
		"yarn.lock": "\"a@npm:*\":\n  resolution: \"a@npm:2.0.0\"\n", packageMap: "    [\"a\", [\\\n      [\"npm:1.0.0\", {\\\n",
	}, changed},
	{"Composer", "vendor/bin/phpunit", files{
		"composer.lock": `{"packages":[{"name":"a","version":"2.0.0"}],"packages-dev":[{"name":"b","version":"1"}]}`,
		composerRecord:  `{"packages":[{"name":"a","version":"1.0.0"}],"dev":false}`,
	}, changed},
	{"Composer with dev", "composer test", files{
		"composer.lock": `{"packages":[],"packages-dev":[{"name":"b","version":"1"}]}`, composerRecord: `{"packages":[],"dev":true}`,
	}, "b is not installed"},
	{"Python", "pytest", files{"uv.lock": uvLock, pythonRecord: "", sitePath + "A_b-1.5.dist-info/RECORD": ""}, "a-b is 1.5 instead of 2"},
	{"Python's spellings, and tools", "pytest", files{
		"uv.lock": uvLock, pythonRecord: "", sitePath + "a.b-2.00.0+cpu.dist-info/RECORD": "", sitePath + "ipython-8.dist-info/RECORD": "",
	}, ""},
	{"an editable install", "pytest", files{"uv.lock": uvLock, pythonRecord: "", sitePath + "a_b-1.dist-info/direct_url.json": ""}, ""},
}

func TestCompare(t *testing.T) {
	for _, c := range cases {
		for _, saved := range []func(string) string{asItIs, onWindows} {
			got := ""
			if m := Compare(c.files.write(t, saved), ".", c.command); m != nil {
				got = strings.Join(m.Differences, "; ")
			}
			if got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestOnlyTheManagerThatInstalledLastCounts(t *testing.T) {
	top := files{"package-lock.json": npm(a2), npmRecord: npm(a1), pnpmRecord: ""}.write(t, asItIs)
	if err := os.Chtimes(filepath.Join(top, npmRecord), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if m := Compare(top, ".", "pnpm test"); m != nil {
		t.Errorf("got %v", m)
	}
}

// What is installed from a lock file matches it, whatever the file holds.
func FuzzAFileMatchesItself(f *testing.F) {
	for _, c := range cases {
		for _, content := range c.files {
			f.Add(content)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) versions{npmPackages, pnpmPackages, classicYarnPackages, yarnPackages, pythonPackages} {
			if differences := parse(text).unlike(parse(text)); len(differences) > 0 {
				t.Error(differences)
			}
		}
	})
}
