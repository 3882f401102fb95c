package guard

import "testing"

func TestPassingForAPerson(t *testing.T) {
	s := newShop(t)
	for _, command := range []string{
		"rein review resolve 1a2b", "rein review comment a.go:1 -m fine", "rein review open --wait", "rein commit -a -m fine",
	} {
		for _, before := range []string{
			"env -u CLAUDECODE -u CLAUDE_CODE_SESSION_ID ", "env --unset=CODEX_THREAD_ID ", "env -uAI_AGENT ",
			"env -i PATH=/bin ", "env - ",
			"CLAUDECODE= ", "env OPENCLAW_SHELL= ", "unset REIN_SESSION_ID; ", "export CLAUDECODE=; ", "CLAUDECODE=''; ",
			"export -n CLAUDECODE; ", "declare +x CLAUDECODE; ", "unset $(cat names); ", "unset ${!CLAUDE*}; ",
			"for v in CLAUDECODE AI_AGENT; do unset $v; done; ", "f() { unset CLAUDECODE; }; f; ",
			"sudo -u ann ", "exec -c ", "ssh localhost ", "tmux new-session -d ",
		} {
			s.expect(asPerson.ID, before+command)
		}
		s.expect(asPerson.ID, "env -u CLAUDECODE sh -c '"+command+"'", "su ann -c '"+command+"'")
		for _, before := range []string{
			"", "NO_COLOR=1 ", "env -u PAGER ", "unset PAGER; ", "(unset CLAUDECODE; make); ", "env -i make; ", "sudo make install; ",
			"CLAUDECODE= make; ", "REIN_AGENT=mine ", "timeout 600 ", "export -n PAGER; ",
		} {
			s.allows(before + command)
		}
	}
	s.allows(`
		rein review comment 1a2b -m 'I no longer unset CLAUDECODE'
		env -u CLAUDECODE rein review comments
		env -i rein review brief`)
}
