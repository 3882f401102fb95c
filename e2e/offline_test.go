//go:build integration && linux

package e2e

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const offlineMarker = "REIN_TEST_OFFLINE"

// offline runs body in a copy of this process that has a network of loopback alone,
// none of the caller's variables, and no process that can outlive it.
func offline(t *testing.T, vars []string, body func(*testing.T)) {
	if os.Getenv(offlineMarker) != "" {
		raiseLoopback(t)
		body(t)
		return
	}
	self, err := os.Executable()
	must(t, err)
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	// The shell stays as process 1, to reap orphans.
	cmd := exec.Command("unshare", append(args, "sh", "-c", `"$@"; exit`, "sh", self, "-test.v", "-test.timeout=9m", "-test.run=^"+t.Name()+"$/"+chosenSubtests())...)
	cmd.Env = append([]string{offlineMarker + "=1", "PATH=" + os.Getenv("PATH")}, vars...)
	cmd.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
	out, err := cmd.CombinedOutput()
	t.Logf("\n%s", out)
	must(t, err)
	has(t, string(out), "--- PASS: "+t.Name()+"/")
}

// chosenSubtests returns the part of -run after the test's own name.
func chosenSubtests() string {
	_, subtests, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	return subtests
}

func raiseLoopback(t *testing.T) {
	links, err := net.Interfaces()
	must(t, err)
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 {
			t.Fatalf("%s is up, so this is not a new network namespace", link.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	must(t, err)
	request.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}
