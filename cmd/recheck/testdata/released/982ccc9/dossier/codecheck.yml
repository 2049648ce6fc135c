%YAML 1.1
---
# Fill in the empty values, which only a person knows.
version: https://codecheck.org.uk/spec/config/2.0/
manifest:
  - file: outputs/results/fit.json
    comment: same
  - file: outputs/results/table.csv
    comment: identical
paper:
  title: ""
  authors:
    - name: ""
      ORCID: ""
  reference: ""
codechecker:
  - name: ""
    ORCID: ""
report: ""
certificate: ""
summary: 2 of 2 results reproduced (MATCH).
repository: https://example.org/paper.git
check_time: "2026-12-31 02:11:12"
