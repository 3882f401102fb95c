package ledger

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Each has @@ where a secret goes.
var leaks = []string{
	`psql postgres://app:@@@db/app`, `redis://:a@b@@@db`,
	`curl -H "Authorization: Bearer @@" x`, `curl -H 'authorization: Basic @@'`, `curl -H "X-Api-Key: @@"`, `curl -su x -u app:@@ x`,
	`AWS_SECRET_ACCESS_KEY=@@ aws`, `PGPASSWORD='a @@' psql`, `export TOKEN="a \" @@"`, `SECRET_KEY_BASE=@@`, `KEY="@@`, `x?token=@@&a=b`,
	`x --password @@`, `x --password=@@`, `mysql -u root -p@@ app`, `sshpass -p @@ ssh`, `redis-cli -a @@ flushall`,
	`{"password": "a \" @@"}`, `{"apiKey":"@@"}`, `{"body":"{\"secret\":\"@@\"}"}`, `{"command":"TOKEN=\"a @@\" x"}`, `{'token': '@@'}`,
	`alter user a password '@@'`, "-----BEGIN RSA PRIVATE KEY-----\nab\n@@\n-----END RSA PRIVATE KEY-----",
	`echo ghp_@@0123456789abcdefghij`, `echo sk-ant-@@0123456789abcdefghij`, `eyJ0123456789.0123456789.@@`,
}

const secret = "hunter2"

func TestRedactHidesSecrets(t *testing.T) {
	for _, leak := range leaks {
		if got := redact(strings.Replace(leak, "@@", secret, 1)); strings.Contains(got, secret) {
			t.Errorf("%s became %s", leak, got)
		}
	}
}

func TestRedactKeepsWhatACallDoes(t *testing.T) {
	for command, want := range map[string]string{
		`TOKEN=a;rm -rf src`:           `TOKEN=[redacted];rm -rf src`,
		`TOKEN="$(rm -rf src)" make`:   `TOKEN="$(rm -rf src)" make`,
		`TOKEN= rm -rf src`:            `TOKEN= rm -rf src`,
		`mysql -p app; mkdir -pv a`:    `mysql -p app; mkdir -pv a`,
		`git push ssh://git@host:22/a`: `git push ssh://git@host:22/a`,
	} {
		if got := redact(command); got != want {
			t.Errorf("%s became %s", command, got)
		}
	}
}

func TestCutLeavesNoHalfSecret(t *testing.T) {
	for pad := maxLogged + 960; pad < maxLogged+1030; pad += 3 {
		r := asking("TOKEN=" + strings.Repeat("x", pad) + " db://app:" + secret + secret + "@db" + strings.Repeat(" x", 99)).record(maxLogged)
		if strings.Contains(r.Call.Command, "hun") || !r.Cut || !strings.HasSuffix(r.Call.Command, cutMarker) {
			t.Fatalf("kept %s", r.Call.Command)
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, leak := range leaks {
		f.Add(leak)
	}
	f.Fuzz(func(t *testing.T, tail string) {
		command := "TOKEN=" + secret + " " + strings.ReplaceAll(tail, "hunter", "")
		if strings.Count(command, secret) > 1 {
			t.Skip()
		}
		kept := asking(command).record(maxLogged).Call.Command
		if strings.Contains(kept, secret) || len(kept) > maxLogged+len(cutMarker) || utf8.ValidString(command) && !utf8.ValidString(kept) {
			t.Errorf("%q became %q", command, kept)
		}
	})
}
