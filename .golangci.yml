version: "2"

run:
  build-tags: [cluster]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell # No locale, so British and American spellings both pass.
    - revive
    - unconvert
    - unparam
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [revive]
        text: "^package-comments:"

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/kubectl-headroom/kubectl-headroom]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
