package affected

import (
	"slices"
	"strings"
	"testing"
)

func TestPytestConfigInEachSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{"pyproject.toml", "[tool.pytest.ini_options]\npython_files = 'a_*.py b_*.py'\n"},
		{"pyproject.toml", "[tool.pytest]\npython_files = [\n'a_*.py', # one\n'b_*.py',\n]\n  other = 1\n"},
		{"pyproject.toml", "[tool]\npytest.ini_options.python_files = ['a_*.py', 'b_*.py']\n"},
		{"pyproject.toml", "tool = {'pytest' = {\"python_files\" = ['a_*.py', 'b_*.py']}}\n"},
		{"sub/pytest.toml", "[pytest]\npython_files = ['a_*.py', 'b_*.py']\n"},
		{"tox.ini", "[pytest]\npython_files = a_*.py\n\n  b_*.py # two\nother = c\n"},
	} {
		for _, source := range []string{c[1], "\uFEFF" + strings.ReplaceAll(c[1], "\n", "\r\n")} {
			got, err := parsePytestConfig(c[0], source)
			if err != nil || got == nil || !slices.Equal(got.PythonFiles, []string{"a_*.py", "b_*.py"}) {
				t.Errorf("%q: got %+v, %v", source, got, err)
			}
		}
	}
}

func TestPyprojectThatDoesNotConfigurePytest(t *testing.T) {
	if got, err := parsePytestConfig("pyproject.toml", "# [tool.pytest]\n[tool.pytest-env]\n"); got != nil || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := parsePytestConfig("pyproject.toml", "[tool.pytest\n"); err == nil {
		t.Error("a broken file raised no doubt")
	}
}
