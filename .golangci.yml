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
    # The imports of docs/contributing.md. A package that is not listed here may import nothing of ours.
    depguard:
      rules:
        facts:
          list-mode: lax
          files:
            - "**/pkg/internal/kubeapi/*.go"
            - "**/pkg/internal/aliases/*.go"
            - "**/pkg/internal/snapshot/*.go"
            - "!$test"
          deny: &ours
            - pkg: github.com/kubectl-headroom/kubectl-headroom
              desc: see the layout in docs/contributing.md
          allow:
            - &units github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units$
        words:
          list-mode: lax
          files:
            - "**/pkg/internal/render/*.go"
            - "**/pkg/internal/notes/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - &report github.com/kubectl-headroom/kubectl-headroom/pkg/report$
            - &shortname github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname$
        tui:
          list-mode: lax
          files: ["**/pkg/internal/tui/*.go", "!$test"]
          deny: *ours
          allow:
            - *units
            - *report
            - github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render$
        cluster:
          list-mode: lax
          files:
            - "**/pkg/internal/cluster/*.go"
            - "**/pkg/internal/summary/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - &snapshot github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot$
            - &kubeapi github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi$
            - &summary github.com/kubectl-headroom/kubectl-headroom/pkg/internal/summary$
        files:
          list-mode: lax
          files:
            - "**/pkg/internal/snapfile/*.go"
            - "**/pkg/internal/manifest/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - &textfile github.com/kubectl-headroom/kubectl-headroom/pkg/internal/textfile$
            - &paste github.com/kubectl-headroom/kubectl-headroom/pkg/internal/paste$
            - &aliases github.com/kubectl-headroom/kubectl-headroom/pkg/internal/aliases$
        dump:
          list-mode: lax
          files:
            - "**/pkg/internal/dump/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *kubeapi
            - *summary
            - *textfile
            - *aliases
        prometheus:
          list-mode: lax
          files:
            - "**/pkg/internal/prometheus/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *kubeapi
            - *textfile
            - *paste
        source:
          list-mode: lax
          files:
            - "**/pkg/internal/source/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - &cluster github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster$
            - &snapfile github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapfile$
            - &dump github.com/kubectl-headroom/kubectl-headroom/pkg/internal/dump$
            - github.com/kubectl-headroom/kubectl-headroom/pkg/internal/prometheus$
            - *paste
        excerpt:
          list-mode: lax
          files:
            - "**/pkg/internal/excerpt/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *dump
        rules:
          list-mode: lax
          files:
            - "**/pkg/internal/eviction/*.go"
            - "**/pkg/internal/scheduling/*.go"
            - "**/pkg/internal/admission/*.go"
            - "**/pkg/internal/nodelifecycle/*.go"
            - "**/pkg/internal/provider/*.go"
            - "**/pkg/internal/postmortem/*.go"
            - "**/pkg/internal/trend/*.go"
            - "**/pkg/internal/lookup/*.go"
            - "**/pkg/internal/paste/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *report
            - *paste
            - *shortname
            - &eviction github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction$
            - &scheduling github.com/kubectl-headroom/kubectl-headroom/pkg/internal/scheduling$
            - &undo github.com/kubectl-headroom/kubectl-headroom/pkg/internal/undo$
            - &admission github.com/kubectl-headroom/kubectl-headroom/pkg/internal/admission$
            - &nodelifecycle github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodelifecycle$
            - &provider github.com/kubectl-headroom/kubectl-headroom/pkg/internal/provider$
            - &postmortem github.com/kubectl-headroom/kubectl-headroom/pkg/internal/postmortem$
            - &trend github.com/kubectl-headroom/kubectl-headroom/pkg/internal/trend$
        simulation:
          list-mode: lax
          files:
            - "**/pkg/internal/simulation/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *undo
            - *scheduling
            - *admission
            - *nodelifecycle
        nodeview:
          list-mode: lax
          files:
            - "**/pkg/internal/nodeview/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *report
            - &notes github.com/kubectl-headroom/kubectl-headroom/pkg/internal/notes$
            - *paste
            - *eviction
            - *scheduling
            - *admission
            - *nodelifecycle
            - *provider
            - *postmortem
            - *trend
        advice:
          list-mode: lax
          files:
            - "**/pkg/internal/advice/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *report
            - *notes
            - &lookup github.com/kubectl-headroom/kubectl-headroom/pkg/internal/lookup$
            - &simulation github.com/kubectl-headroom/kubectl-headroom/pkg/internal/simulation$
            - &nodeview github.com/kubectl-headroom/kubectl-headroom/pkg/internal/nodeview$
            - *paste
            - *undo
            - *eviction
            - *scheduling
            - *admission
            - *provider
            - *postmortem
        questions:
          list-mode: lax
          files:
            - "**/pkg/internal/analysis/*.go"
            - "**/pkg/internal/check/*.go"
            - "**/pkg/internal/whatif/*.go"
            - "**/pkg/internal/sizing/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *report
            - *notes
            - *lookup
            - &manifest github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest$
            - *simulation
            - *nodeview
            - github.com/kubectl-headroom/kubectl-headroom/pkg/internal/advice$
            - *paste
            - *eviction
            - *scheduling
            - *admission
            - *nodelifecycle
            - *provider
            - *postmortem
            - *trend
        monitor:
          list-mode: lax
          files:
            - "**/pkg/internal/monitor/*.go"
            - "!$test"
          deny: *ours
          allow:
            - *units
            - *snapshot
            - *report
            - &source github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source$
            - *nodeview
            - *paste
            - *eviction
            - *scheduling
            - *admission
            - *nodelifecycle
            - *provider
            - *postmortem
            - *trend
        leaves:
          list-mode: lax
          files:
            - "**/pkg/**/*.go"
            - "!**/pkg/cmd/*.go"
            - "!**/pkg/internal/{kubeapi,aliases,snapshot,render,tui,notes,cluster,prometheus,summary,dump,excerpt,snapfile,manifest,source,eviction,scheduling,admission,nodelifecycle,provider,postmortem,trend,simulation,lookup,paste,nodeview,advice,analysis,check,whatif,sizing,monitor}/*.go"
            - "!$test"
          deny: *ours
        cmd:
          list-mode: lax
          files: ["**/pkg/cmd/*.go", "!$test"]
          deny:
            - pkg: github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi
              desc: commands read through a source
        pure:
          list-mode: lax
          files:
            - "**/pkg/internal/{eviction,scheduling,admission,nodelifecycle,provider,postmortem,trend,simulation,nodeview,advice,analysis,check,whatif,sizing}/*.go"
            - "!$test"
          deny:
            - {pkg: context, desc: &pure "rules and analysis take no context, client or writer"}
            - {pkg: io, desc: *pure}
            - {pkg: os, desc: *pure}
            - {pkg: net, desc: *pure}
            - {pkg: k8s.io/client-go, desc: *pure}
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
