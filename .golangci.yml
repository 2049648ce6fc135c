version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        engines:
          files:
            - "$all"
            - "!$test"
            - "!**/cmd/**"
            - "!**/bench/**"
            - "!**/tools/**"
            - "!**/internal/cli/**"
            - "!**/internal/report/**"
          deny:
            - pkg: github.com/spf13
              desc: engines know no flags
            - pkg: github.com/fatih/color
              desc: engines print nothing
            - pkg: github.com/vbauerster/mpb
              desc: engines print nothing
            - pkg: github.com/recheck/recheck/internal/report
              desc: engines return results, and reports print them
            - pkg: github.com/recheck/recheck/internal/cli
              desc: only main starts the command line
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
