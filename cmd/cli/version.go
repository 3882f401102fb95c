package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

// Version is set by release builds.
var Version string

// version is a release's own, or else what Go makes of the checkout: its tag, or its
// commit's date and id, with +dirty for changes.
func version() string {
	built := "devel"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = cmp.Or(info.Main.Version, built)
	}
	return cmp.Or(Version, built)
}

func (s *session) versionCommand() *cli.Command {
	return &cli.Command{
		Name: "version", Usage: "print the version, and what it was built with", Flags: []cli.Flag{jsonFlag()},
		Description: "A build from a checkout names its tag, or its commit's date and id. Without either it says devel.",
		Action: func(*cli.Context) error {
			build := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if s.json {
				return s.printJSON(build)
			}
			s.say("rein " + build.Version + " (" + build.Go + ", " + build.Platform + ")")
			return nil
		},
	}
}
