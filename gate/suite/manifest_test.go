package suite

import (
	"strings"
	"testing"
)

const pytestTable = "[tool.pytest.ini_options]\naddopts = '-x'\n"

var manifestEdits = []struct {
	name, file, before, after string
	changesChecks             bool
}{
	{"table", "pyproject.toml", "", pytestTable, true},
	{"dotted key", "pyproject.toml", "[tool]\n", "[tool]\npytest.ini_options.addopts = '-k none'\n", true},
	{"dotted key at the top", "a/pyproject.toml", "", "tool.ruff.exclude = ['*']\n", true},
	{"inline table", "pyproject.toml", "tool = {mypy = {strict = true}}\n", "tool = {mypy = {strict = false}}\n", true},
	{"quoted key", "pyproject.toml", "", "[\"tool\" . 'coverage'.report]\nfail_under = 0\n", true},
	{"array that starts a line", "pyproject.toml", pytestTable + "a = [\n[1],\n]\n", pytestTable + "a = [\n[2],\n]\n", true},
	{"plugin", "pyproject.toml", "", "[tool.pytest_env]\nSKIP = '1'\n", true},
	{"removed file", "pyproject.toml", pytestTable, "", true},
	{"unreadable", "pyproject.toml", "[tool\n", "[tool\nruff = 1\n", true},
	{"infinity", "pyproject.toml", "tool.pytest = {a = inf, b = 1}\n", "tool.pytest = {a = inf, b = 2}\n", true},
	{"lints", "Cargo.toml", "[workspace]\n", "[workspace]\nlints.rust.unused = 'allow'\n", true},
	{"script", "package.json", `{"scripts": {"test": "a"}}`, `{"scripts": {"test": "b"}, "Scripts": {"test": "a"}}`, true},

	{"another spelling", "pyproject.toml", pytestTable, "[tool]\n# why\npytest = {ini_options.addopts = \"-x\"}\n", false},
	{"dependency", "pyproject.toml", pytestTable, "project.dependencies = ['a']\n" + pytestTable, false},
	{"table in a string", "pyproject.toml", "", "[project]\nreadme = \"\"\"\n[tool.ruff]\n\"\"\"\n", false},
	{"member", "Cargo.toml", "[workspace]\n", "[workspace]\nmembers = ['lints']\n", false},
	{"new package", "package.json", "", `{"dependencies": {"jest": "1"}}`, false},
}

func TestCheckSettings(t *testing.T) {
	for _, e := range manifestEdits {
		for _, after := range []string{e.after, "\uFEFF" + e.after, strings.ReplaceAll(e.after, "\n", "\r\n")} {
			was, is := CheckSettings(e.file, []byte(e.before)), CheckSettings(e.file, []byte(after))
			if (was != is) != e.changesChecks {
				t.Errorf("%s: %q takes the settings from %s to %s", e.name, after, was, is)
			}
		}
	}
}
