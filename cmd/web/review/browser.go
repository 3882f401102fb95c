package review

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// OpenBrowser shows an address in the program that BROWSER names, or else in the user's usual browser.
func OpenBrowser(url string) error {
	usual := "xdg-open"
	if runtime.GOOS == "darwin" {
		usual = "open"
	}
	cmd := exec.Command(cmp.Or(os.Getenv("BROWSER"), usual), url)
	// In a session of its own, the browser outlives the Ctrl-C that ends rein.
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
