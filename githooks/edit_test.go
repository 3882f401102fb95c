package githooks

import (
	"strings"
	"testing"
)

var lefthookSamples = []struct{ ext, config, rc string }{
	{".yml", "", ""},
	{".yml", "colors: false", ""},
	{".yml", "\uFEFF# mine\r\n---\r\nrc: ~/.rc # node\r\ncolors: false\r\n", "~/.rc"},
	{".yml", "pre-push:\n  commands:\n    rc:\n      run: x\n", ""},
	{".toml", "\uFEFFrc = 'a b'\r\n[pre-push]\r\nparallel = true\r\n", "a b"},
	{".json", "{}", ""},
	{".json", "\uFEFF{\r\n\t\"rc\": \"x\"\r\n}\r\n", "x"},
	{".jsonc", "{\"rc\": \"x\", // mine\n}", "x"},
}

func TestLefthookConfigKeepsTheUsersRC(t *testing.T) {
	for _, s := range lefthookSamples {
		edited, err := withRC(s.ext, s.config)
		if err != nil {
			t.Errorf("%q: %v", s.config, err)
		}
		if rc, err := parseRC(s.ext, withoutRC(edited)); rc != s.rc || err != nil {
			t.Errorf("%q: rc is %q, %v; want %q", s.config, rc, err, s.rc)
		}
	}
}

func TestLefthookConfigThatCannotTakeALineIsRefused(t *testing.T) {
	for _, config := range []string{"{colors: false}\n", "  colors: false\n", "rc: |\n  x\n"} {
		if edited, err := withRC(".yml", config); err == nil {
			t.Errorf("%q became %q", config, edited)
		}
	}
}

func TestMarkedLineThatTheUserChangedIsTheirs(t *testing.T) {
	config := "rc: ~/.mine " + mark + "\n"
	edited, err := withRC(".yml", config)
	if rc, _ := parseRC(".yml", withoutRC(edited)); err != nil || rc != "~/.mine" || withoutRC(edited) != config {
		t.Errorf("%q became %q, %v", config, edited, err)
	}
	script := "npm test " + mark + "\n"
	if restored := withoutHuskyLines(withHuskyLine(script)); restored != script {
		t.Errorf("%q became %q", script, restored)
	}
}

func TestGeneratedHookKeepsTheUsersLines(t *testing.T) {
	const mine = "#!/bin/sh\n[ -f .env ] && export CI=1\n"
	for _, rc := range []string{"", "~/.rc"} {
		if got := withRCLine(mine+rcLine(rc)+"echo more\n", rc); strings.Replace(got, rcLine(rcWord), "", 1) != mine+"echo more\n" {
			t.Errorf("with rc %q: %q", rc, got)
		}
	}
}

func FuzzLefthookConfigIsRestored(f *testing.F) {
	for _, s := range lefthookSamples {
		f.Add(s.ext, s.config)
	}
	f.Fuzz(func(t *testing.T, ext, config string) {
		edited, err := withRC(ext, config)
		if err != nil || withoutRC(config) != config {
			t.Skip()
		}
		if rc, _ := parseRC(ext, edited); rc != rcWord || withoutRC(edited) != config {
			t.Errorf("%q became %q", config, edited)
		}
	})
}

func FuzzHuskyScriptIsRestored(f *testing.F) {
	for _, script := range []string{"", "npm test", "#!/bin/sh", "#!/bin/sh\r\n# mine\r\nexit 0\r\n", "\n\nexec x\n"} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if strings.Contains(script, mark) {
			t.Skip()
		}
		edited := withHuskyLine(script)
		above, _, found := strings.Cut(edited, huskyLine)
		for line := range strings.Lines(above) {
			found = found && strings.HasPrefix(line, "#") && strings.HasSuffix(line, "\n")
		}
		if !found || withHuskyLine(edited) != edited || withoutHuskyLines(edited) != script {
			t.Errorf("%q became %q", script, edited)
		}
	})
}
