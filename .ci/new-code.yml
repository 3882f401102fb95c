# What holds for lines that were written after this file was added. See .ci/lint.
version: "2"
run:
  build-tags: [integration]
  relative-path-mode: gomod
linters:
  default: none
  enable: [gocritic, lll]
  settings:
    lll:
      line-length: 140
      tab-width: 4
    gocritic:
      disable-all: true
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/internal/lint/*.go
  exclusions:
    rules:
      - {path: '^(internal/(git|testenv)|cmd/(bench|demo|replay))/|_test\.go$', linters: [gocritic], text: internal/git}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
