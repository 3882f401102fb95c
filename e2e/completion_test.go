package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/internal/testenv"
)

// typeTab has an interactive shell, on a terminal that zsh provides, complete a line, and
// prints what the line has become.
const typeTab = `zmodload zsh/zpty
zpty shell "$1"
zpty -w shell "$2; echo REA''DY"
zpty -r shell seen '*READY*'
shift 2
for line; do
	zpty -w -n shell "$line"$'\t\C-a'"echo '<''<' "$'\C-e'" '>''>'"$'\n'
	zpty -r shell seen '*<< *>>*'
	print -r -- "${${seen##*<< }%% >>*}"
done
zpty -d shell`

func TestCompletion(t *testing.T) {
	cases := [][2]string{
		{"rein unin", "rein uninstall"},
		{"rein review app", "rein review approve"},
		{"rein agent preset co", "rein agent preset copy"},
		{"rein gate --sta", "rein gate --staged"},
		{"rein -C . --json guard sca", "rein -C . --json guard scan"},
		{"rein help review rej", "rein help review reject"},
		{"rein completion fi", "rein completion fish"},
		{"rein init --profile lean --ent", "rein init --profile lean --entry"},
		{"rein init --profile str", "rein init --profile strict"},
		{"rein gate --only ty", "rein gate --only typecheck"},
		{"rein init -- tas", "rein init -- tasks.md"},
		{"rein plan-check tas", "rein plan-check tasks.md"},
		{"rein -C sta", "rein -C stack.txt"},
	}
	var lines string
	var want []string
	for _, c := range cases {
		lines, want = fmt.Sprintf("%s '%s'", lines, c[0]), append(want, c[1])
	}
	const zsh = `'zsh -f' 'bindkey -e; autoload compinit; `
	for _, shell := range []struct {
		name   string
		tools  []string
		script string
	}{
		{"bash", []string{"bash", "zsh"}, `zsh -f ../tab 'bash --norc' 'eval "$(rein completion bash)"'`},
		{"zsh", []string{"zsh"}, `zsh -f ../tab ` + zsh + `compinit -u; eval "$(rein completion zsh)"'`},
		{"zsh from fpath", []string{"zsh"}, `rein completion zsh >~/_rein; zsh -f ../tab ` + zsh + `fpath+=(~); compinit -u'`},
		{"fish", []string{"fish"}, `fish --no-config -c 'rein completion fish | source
			for line in $argv; echo (string replace -r "[^ ]*\$" "" -- $line)(complete -C $line | cut -f1); end'`},
	} {
		t.Run(shell.name, func(t *testing.T) {
			f := withRein(t)
			f.Env = append(testenv.Tool(t, append(shell.tools, "timeout")...).Apply(f.Env), "TERM=vt100")
			f.Write("../tab", typeTab)
			f.Write("../run", shell.script+lines)
			f.Sh(`touch tasks.md stack.txt`)
			if got := strings.Split(f.Sh("timeout 60 sh ../run"), "\n"); !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			if files := f.Sh("ls -A"); files != ".git\nstack.txt\ntasks.md" {
				t.Errorf("completion ran a command, which left:\n%s", files)
			}
		})
	}
}
