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
      # Imports point one way, down the layers of docs/architecture.md.
      rules:
        base:
          files: ["**/internal/config/*.go", "**/internal/disk/*.go", "**/internal/markdown/*.go", "**/internal/process/*.go", "**/internal/text/*.go", "**/internal/words/*.go", "**/internal/git/*.go", "**/internal/git/object/*.go", "!$test"]
          allow: [rein/internal/git/object]
          list-mode: lax
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        records:
          files: ["**/notes/*.go", "**/detect/*.go", "**/agent/llm/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        gate:
          files: ["**/gate/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/notes, rein/detect]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        checks:
          files: ["**/gate/checks/*.go", "**/gate/checks/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/notes, rein/detect, rein/gate$, rein/gate/checks]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        guard:
          files: ["**/gate/guard/*.go", "**/gate/guard/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/gate$, rein/gate/guard]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: net$, desc: the guard uses no network}
            - {pkg: net/http, desc: the guard uses no network}
            - {pkg: os/exec, desc: the guard runs nothing that it judges}
        trail:
          files: ["**/trail/*.go", "**/trail/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/notes, rein/detect, rein/gate$, rein/trail]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        project:
          files: ["**/internal/identity/*.go", "**/internal/project/*.go", "**/githooks/*.go", "**/internal/ci/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/notes, rein/detect, rein/gate, rein/trail, rein/agent/llm, rein/internal/identity, rein/internal/project]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        agent:
          files: ["**/agent/*.go", "**/agent/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/disk, rein/internal/markdown, rein/internal/process, rein/internal/text, rein/internal/words, rein/internal/git, rein/notes, rein/detect, rein/gate, rein/trail, rein/internal/identity, rein/internal/project, rein/agent, rein/githooks]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        cli:
          files: ["!**/internal/cli/*.go", "!**/main.go"]
          deny:
            - {pkg: rein/internal/cli, desc: cli is the top layer}
            - {pkg: github.com/urfave/cli, desc: only internal/cli reads the command line}
formatters:
  enable: [gofmt]
