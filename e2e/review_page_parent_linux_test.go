package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A copy of sh stands in for a client that sets no marker. It has ended by the time that the page is asked to sign.
func TestReviewPageRemembersItsParent(t *testing.T) {
	w, dir := newWorkplace(t), t.TempDir()
	w.Sh("cp /bin/sh '" + dir + "/droid'")
	s := serveReviewBy(t, w.Folder, exec.Command(filepath.Join(dir, "droid"), "-c", "rein review open --no-browser --wait; exit"))
	_ = s.cmd.Process.Kill()
	_, _ = s.cmd.Process.Wait()
	version := s.ask("view", "{}").Version
	if a := s.ask("sign", approveRequest, version, ""); !strings.Contains(a.Summary, "session of Factory Droid") {
		t.Errorf("%+v", a)
	}
	s.ask("finish", `{"version":%q,"requests_changes":true,"reason":"Too short"}`, version)
}
