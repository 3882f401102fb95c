version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, exhaustive, gocritic, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    misspell:
      locale: UK
      mode: restricted
    depguard:
      # Imports point one way: cli, then the doors, then gate, then notes, then git.
      rules:
        git:
          files: ["**/internal/git/*.go", "!$test"]
          deny: [{pkg: rein/, desc: internal/git is the lowest layer}]
        notes:
          files: ["**/notes/*.go", "!$test"]
          deny:
            - {pkg: rein/gate, desc: notes knows no rules}
            - {pkg: rein/githooks, desc: notes knows no door}
            - {pkg: os/exec, desc: only internal/git runs git}
        gate:
          files: ["**/gate/*.go", "!$test"]
          deny:
            - {pkg: rein/githooks, desc: gate knows no door}
            - {pkg: rein/internal/identity, desc: the caller says who the user is}
            - {pkg: os/exec, desc: only internal/git runs git}
        guard:
          files: ["**/gate/guard/**/*.go", "**/gate/guard/*.go", "!$test"]
          deny:
            - {pkg: rein/agent, desc: the guard knows no door}
            - {pkg: net$, desc: the guard uses no network}
            - {pkg: net/http, desc: the guard uses no network}
            - {pkg: os/exec, desc: the guard runs nothing that it judges}
        cli:
          files: ["!**/internal/cli/*.go", "!**/main.go"]
          deny:
            - {pkg: rein/internal/cli, desc: cli is the top layer}
            - {pkg: github.com/urfave/cli, desc: only internal/cli reads the command line}
formatters:
  enable: [gofmt]
