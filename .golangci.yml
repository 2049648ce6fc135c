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
    errcheck:
      exclude-functions: # Flush returns the first error of these
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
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
        # A folder uses only those that come after it here. docs/architecture.md has the tree.
        report:
          files: ["**/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
        review:
          files: ["**/internal/review/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
        author:
          files: ["**/internal/author/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
        manuscript:
          files: ["**/internal/manuscript/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
        receipt:
          files: ["**/internal/receipt/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
        runner:
          files: ["**/internal/runner/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
        experiment:
          files: ["**/internal/experiment/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
        manifest:
          files: ["**/internal/manifest/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
        draft:
          files: ["**/internal/draft/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
        env:
          files: ["**/internal/env/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
        compare:
          files: ["${base-path}/compare/*.go", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
        comparison:
          files: ["**/internal/comparison/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
        claim:
          files: ["${base-path}/claim/*.go", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
        policy:
          files: ["${base-path}/policy/*.go", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
        figure:
          files: ["**/internal/figure/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
        format:
          files: ["**/internal/format/**", "!$test", "!**/formattest/**"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
            - pkg: github.com/recheck/recheck/internal/figure
        sandbox:
          files: ["**/internal/sandbox/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
            - pkg: github.com/recheck/recheck/internal/figure
            - pkg: github.com/recheck/recheck/internal/format
        rule:
          files: ["**/internal/rule/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
            - pkg: github.com/recheck/recheck/internal/figure
            - pkg: github.com/recheck/recheck/internal/format
            - pkg: github.com/recheck/recheck/internal/sandbox
        files:
          files: ["**/internal/files/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
            - pkg: github.com/recheck/recheck/internal/figure
            - pkg: github.com/recheck/recheck/internal/format
            - pkg: github.com/recheck/recheck/internal/sandbox
            - pkg: github.com/recheck/recheck/internal/rule
        text:
          files: ["**/internal/text/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/cli
            - pkg: github.com/recheck/recheck/internal/report
            - pkg: github.com/recheck/recheck/internal/review
            - pkg: github.com/recheck/recheck/internal/author
            - pkg: github.com/recheck/recheck/internal/manuscript
            - pkg: github.com/recheck/recheck/internal/receipt
            - pkg: github.com/recheck/recheck/internal/runner
            - pkg: github.com/recheck/recheck/internal/experiment
            - pkg: github.com/recheck/recheck/internal/manifest
            - pkg: github.com/recheck/recheck/internal/draft
            - pkg: github.com/recheck/recheck/internal/env
            - pkg: github.com/recheck/recheck/internal/store
            - pkg: github.com/recheck/recheck/compare$
            - pkg: github.com/recheck/recheck/internal/comparison
            - pkg: github.com/recheck/recheck/claim$
            - pkg: github.com/recheck/recheck/policy$
            - pkg: github.com/recheck/recheck/internal/figure
            - pkg: github.com/recheck/recheck/internal/format
            - pkg: github.com/recheck/recheck/internal/sandbox
            - pkg: github.com/recheck/recheck/internal/rule
            - pkg: github.com/recheck/recheck/internal/files
        no-decoders:
          files: ["${base-path}/claim/*.go", "${base-path}/policy/*.go", "**/internal/format/catalog/**", "!$test"]
          deny:
            - pkg: github.com/recheck/recheck/internal/format/all
              desc: claim and policy know the formats by package catalog
        tests-only:
          files: ["$all", "!$test", "!**/sandboxtest/**", "!**/internal/testutil/**"]
          deny:
            - pkg: github.com/recheck/recheck/internal/testutil
            - pkg: github.com/recheck/recheck/internal/format/formattest
            - pkg: github.com/recheck/recheck/internal/experiment/experimenttest
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
