# Every time in a package is the commit's, so two builds of one commit are the same bytes.
version: 2
project_name: recheck

before:
  hooks:
    - env SOURCE_DATE_EPOCH={{ .CommitTimestamp }} CGO_ENABLED=0 go run -trimpath ./tools/gendocs build

builds:
  - main: ./cmd/recheck
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/recheck/recheck/internal/text/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info:
      owner: root
      group: root
      mode: 0755
      mtime: "{{ .CommitDate }}"
    files:
      - src: LICENSE
        info: &archived
          owner: root
          group: root
          mode: 0644
          mtime: "{{ .CommitDate }}"
      - {src: README*, info: *archived}
      - {src: schemas/*.json, info: *archived}
      - {src: build/completions/*, dst: completions, info: *archived}
      - {src: build/man/*, dst: man, info: *archived}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    homepage: https://github.com/recheck/recheck
    maintainer: The recheck maintainers <maintainers@example.org>
    license: Apache-2.0
    section: devel
    description: |-
      recheck a published claim, and show that the check could have failed
      recheck runs a claim's command at its pinned commit, on verified inputs,
      and then runs a control that must fail.
    dependencies: [git]
    recommends: [ca-certificates]
    mtime: "{{ .CommitDate }}"
    contents:
      - src: LICENSE
        dst: /usr/share/doc/recheck/copyright
        file_info: &installed
          mode: 0644
          mtime: "{{ .CommitDate }}"
      - {src: schemas/*.json, dst: /usr/share/recheck/schemas/, file_info: *installed}
      - {src: build/man/*, dst: /usr/share/man/man1/, file_info: *installed}
      - {src: build/completions/recheck.bash, dst: /usr/share/bash-completion/completions/recheck, file_info: *installed}
      - {src: build/completions/recheck.fish, dst: /usr/share/fish/vendor_completions.d/recheck.fish, file_info: *installed}
      - {src: build/completions/_recheck, dst: /usr/share/zsh/vendor-completions/_recheck, file_info: *installed}

checksum:
  name_template: checksums.txt

release:
  draft: true
