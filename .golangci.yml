version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      # No locale: comments are spelt the UK way, while names follow Go's libraries.
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
    # Imports run one way: cmd -> rpc -> manager -> session -> {optimizer, ledger, pacing}.
    depguard:
      rules:
        core:
          files:
            - "**/internal/optimizer/**"
            - "**/internal/ledger/**"
            - "**/internal/pacing/**"
            - "!$test"
          deny:
            - {pkg: os, desc: the core does no I/O}
            - {pkg: net, desc: the core does no I/O}
            - {pkg: example.com/paceline/internal/store, desc: the core does no I/O}
            - {pkg: example.com/paceline/internal/session, desc: session imports the core}
        domain:
          files:
            - "**/internal/optimizer/**"
            - "**/internal/ledger/**"
            - "**/internal/pacing/**"
            - "**/internal/session/**"
            - "!$test"
          deny:
            - {pkg: example.com/paceline/gen, desc: rpc translates the API's messages}
            - {pkg: google.golang.org/protobuf, desc: rpc translates the API's messages}
            - {pkg: google.golang.org/grpc, desc: rpc turns errors into status codes}
            - {pkg: github.com/prometheus, desc: metrics reads snapshots}
            - {pkg: example.com/paceline/internal/metrics, desc: metrics reads snapshots}
            - {pkg: example.com/paceline/internal/rpc, desc: rpc imports session}
        machine:
          files:
            - "**/internal/session/*.go"
            - "!$test"
          deny:
            - {pkg: example.com/paceline/internal/session/manager, desc: the manager imports session}
            - {pkg: example.com/paceline/internal/store/, desc: a session knows only the store's rows}
            - {pkg: go.uber.org/zap, desc: the manager logs}
        store:
          files:
            - "**/internal/store/**"
            - "!$test"
          deny:
            - {pkg: example.com/paceline/internal/session, desc: session imports store}
            - {pkg: example.com/paceline/internal/rpc, desc: the store knows nothing of the API}

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [example.com/paceline]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
