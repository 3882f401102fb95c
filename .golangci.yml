version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, exhaustive, forbidigo, gochecknoglobals, gocritic, misspell, nilnesserr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    # The exclusions say where each of these holds.
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^git\.(NewCommand|Repo\.Command)$', msg: give the command a name in internal/git}
        - {pattern: '^errors\.(New|Join)$', msg: the verifier words nothing}
        - {pattern: '^notes\.(Open|New|With|Store)\b', msg: the verifier reads through its History}
        - {pattern: '^\w+\.\w+\.(err|\w*Err|failure)$', msg: the verifier returns each error and keeps none}
        - {pattern: '^(print|println|panic)$', msg: the verifier only returns}
    misspell:
      locale: UK
      mode: restricted
    depguard:
      # Imports point one way, down the layers of docs/architecture.md.
      rules:
        internal:
          files: ["**/internal/*.go", "**/internal/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        records:
          files: ["**/notes/*.go", "**/gate/suite/*.go", "**/detect/*.go", "**/detect/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/detect]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        policy:
          files: ["**/gate/policy/*.go", "**/gate/problem/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal/config, rein/internal/known, rein/internal/text, rein/internal/git/object, rein/notes, rein/detect, rein/gate/policy/codeowners]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os, desc: the policy is values}
        # The verifier imports nothing that could run git, read a file or a clock, or write prose.
        verify:
          files: ["**/gate/verify/*.go", "!$test"]
          list-mode: strict
          allow: [bytes, cmp, container/heap, crypto/sha256, encoding/base64, errors, hash/maphash, iter, maps, math, path$, slices, strings, rein/gate/policy$, rein/internal/git/object$, rein/notes$]
        history:
          files: ["**/gate/history/*.go", "**/gate/history/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/gate/policy, rein/gate/problem, rein/gate/verify, rein/gate/history/rebuild]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        review:
          files: ["**/gate/explain/*.go", "**/gate/review/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/gate/policy, rein/gate/problem, rein/gate/verify, rein/gate/history, rein/gate/explain]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        gate:
          files: ["**/gate/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate/policy, rein/gate/problem, rein/gate/verify, rein/gate/history, rein/gate/explain, rein/gate/review, rein/gate/suite]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        checks:
          files: ["**/gate/checks/*.go", "**/gate/checks/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate$, rein/gate/suite, rein/gate/checks]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        forge:
          files: ["**/gate/forge/*.go", "**/gate/forge/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/gate$, rein/gate/forge]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: os/exec, desc: only internal/git runs git}
        guard:
          files: ["**/gate/guard/*.go", "**/gate/guard/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/gate$, rein/gate/guard]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
            - {pkg: net$, desc: the guard uses no network}
            - {pkg: net/http, desc: the guard uses no network}
            - {pkg: os/exec, desc: the guard runs nothing that it judges}
        trail:
          files: ["**/trail/*.go", "**/trail/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate$, rein/trail]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        project:
          files: ["**/project/*.go", "**/project/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        githooks:
          files: ["**/githooks/*.go", "**/githooks/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        client:
          files: ["**/agent/client/*.go", "**/agent/client/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/agent/client]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        undo:
          files: ["**/agent/undo/*.go", "**/agent/undo/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/undo]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        enforce:
          files: ["**/agent/enforce/*.go", "**/agent/enforce/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/enforce]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        builtin:
          files: ["**/agent/builtin/*.go", "**/agent/builtin/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/enforce, rein/agent/builtin]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        oversight:
          files: ["**/agent/oversight/*.go", "**/agent/oversight/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/enforce, rein/agent/builtin, rein/agent/oversight]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        reviewer:
          files: ["**/agent/reviewer/*.go", "**/agent/reviewer/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/enforce, rein/agent/builtin, rein/agent/reviewer]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        delegate:
          files: ["**/agent/delegate/*.go", "**/agent/delegate/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/enforce, rein/agent/builtin, rein/agent/reviewer, rein/agent/delegate]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        setup:
          files: ["**/setup/*/*.go", "!$test"]
          list-mode: lax
          allow: [rein/internal, rein/notes, rein/detect, rein/gate, rein/trail, rein/project, rein/githooks, rein/agent/client, rein/agent/undo, rein/agent/delegate/ship, rein/setup, rein/ci$]
          deny:
            - {pkg: rein/, desc: it is in a higher layer}
        # The rest of rein reaches a client through its description alone.
        clients:
          files: ["!**/agent/client/**/*.go", "!$test"]
          list-mode: lax
          allow: [rein/agent/client/all$]
          deny:
            - {pkg: rein/agent/client/, desc: ask the client's description}
        state:
          files: ["!**/internal/state/*.go", "!$test"]
          deny:
            - {pkg: github.com/gofrs/flock, desc: lock through internal/state}
            - {pkg: github.com/google/renameio, desc: write through internal/state}
        cli:
          files: ["!**/cmd/cli/*.go", "!**/main.go", "!**/e2e/main_test.go"]
          deny:
            - {pkg: rein/cmd/cli, desc: cli is the top layer}
            - {pkg: github.com/urfave/cli, desc: only cmd/cli reads the command line}
  exclusions:
    rules:
      - {path-except: 'gate/verify/[^/]+\.go', linters: [gochecknoglobals]}
      - {path-except: 'gate/verify/[^/]+\.go', linters: [forbidigo], text: the verifier}
      # Tests and the developers' tools play a user who types git commands.
      - {path: '^(internal/(git|testenv)|cmd/(bench|demo|replay))/|_test\.go$', linters: [forbidigo], text: internal/git}
      - {path: 'gate/(settings|verdict)\.go', linters: [revive], text: '^exported:'} # aliases, described where they are defined
      - {path: 'gate/verify/.*_test\.go', linters: [forbidigo, gochecknoglobals]}
formatters:
  enable: [gofmt]
