version: "2"
run:
  build-tags: [integration, e2e, install, arm64programs]
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, revive]
  settings:
    # Imports run one way. docs/contributing.md has the floors.
    depguard:
      rules:
        drivers:
          files: ["**/images/kneepoint/**", "!$test", "!**/promtest/**"]
          deny:
            - {pkg: kneepoint/images/socialnetwork, desc: the CLI knows an application by its document and hooks}
            - {pkg: go.mongodb.org, desc: stores belong to the application}
            - {pkg: github.com/redis, desc: stores belong to the application}
        workflow:
          files:
            - "**/images/kneepoint/internal/workflow/**"
            - "!$test"
          deny:
            - {pkg: kneepoint/images/kneepoint/internal/cli, desc: that room is on a higher floor}
        machinery:
          files:
            - "**/images/kneepoint/internal/deploy/**"
            - "**/images/kneepoint/internal/load/**"
            - "**/images/kneepoint/internal/observe/**"
            - "**/images/kneepoint/internal/cluster/**"
            - "**/images/kneepoint/internal/report/**"
            - "**/images/kneepoint/internal/intake/**"
            - "**/images/kneepoint/internal/nodebench/**"
            - "**/images/kneepoint/internal/install/**"
            - "!$test"
          deny:
            - {pkg: kneepoint/images/kneepoint/internal/cli, desc: that room is on a higher floor}
            - {pkg: kneepoint/images/kneepoint/internal/workflow, desc: that room is on a higher floor}
        knee:
          files:
            - "**/images/kneepoint/internal/knee/**"
            - "!$test"
          list-mode: lax
          deny: [{pkg: kneepoint/images/kneepoint/internal/, desc: that room is on a higher floor}]
          allow:
            - kneepoint/images/kneepoint/internal/knee
            - kneepoint/images/kneepoint/internal/record
            - kneepoint/images/kneepoint/internal/spec$
            - kneepoint/images/kneepoint/internal/plumbing
        record:
          files:
            - "**/images/kneepoint/internal/record/**"
            - "!$test"
          list-mode: lax
          deny: [{pkg: kneepoint/images/kneepoint/internal/, desc: that room is on a higher floor}]
          allow:
            - kneepoint/images/kneepoint/internal/spec$
        spec:
          files:
            - "**/images/kneepoint/internal/spec/**"
            - "!$test"
          list-mode: lax
          deny: [{pkg: kneepoint/images/kneepoint/internal/, desc: that room is on a higher floor}]
          allow:
            - kneepoint/images/kneepoint/internal/spec
            - kneepoint/images/kneepoint/internal/plumbing
        plumbing:
          files:
            - "**/images/kneepoint/internal/plumbing/**"
            - "!$test"
          list-mode: lax
          deny: [{pkg: kneepoint/images/kneepoint/internal/, desc: that room is on a higher floor}]
          allow:
            - kneepoint/images/kneepoint/internal/plumbing
  exclusions:
    generated: lax
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
