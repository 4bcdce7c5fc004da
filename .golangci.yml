version: "2"

run:
  build-tags: [cluster]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell # No locale, so British and American spellings both pass.
    - revive
    - unconvert
    - unparam
  settings:
    # The layers of docs/dev/contributing.md. Each rule lists what a layer may not import.
    depguard:
      rules:
        snapshot-and-kube:
          files: ["**/internal/{snapshot,kube}/**", "!$test"]
          deny:
            - &report {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/report}
            - &message {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message}
            - &analysis {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis}
            - &source {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source}
            - &engine {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine}
            - &ui {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui}
        source:
          files: ["**/internal/{source,message}/**", "!$test"]
          deny: [*analysis, *engine, *ui, &kube {pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/}]
        analysis:
          files: ["**/internal/analysis/**", "!$test"]
          deny: [*source, *engine, *ui]
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny: [*ui]
        ui:
          files: ["**/internal/ui/**", "!$test"]
          deny: [*source, *analysis, *engine, *kube]
        # These take no context, clock, client or writer, so a saved snapshot gives the same answer as the live run.
        pure:
          files: ["**/internal/{kube,analysis}/**", "!$test"]
          deny: [{pkg: context}, {pkg: io}, {pkg: os}, {pkg: net}, {pkg: k8s.io/client-go}]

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
