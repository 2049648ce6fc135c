package claim_test

import (
	"fmt"
	"strings"

	"github.com/recheck/recheck/claim"
)

func ExampleParse() {
	m, err := claim.Parse("recheck/total.json", []byte(`{
	  "schema": "recheck.claim/v1", "id": "total", "level": "recomputation",
	  "claim": {"text": "The total is 6.", "where": "README.md"},
	  "repository": ".", "commit": "HEAD",
	  "command": ["{python}", "total.py"],
	  "expect": {"exit_code": 0, "stdout_contains": ["total 6"]},
	  "control": {
	    "description": "Change one number.",
	    "mutate": {"file": "data.txt", "find": "2", "replace": "5"},
	    "expect": {"exit_code": 0, "stdout_lacks": ["total 6"]}
	  },
	  "needs": {"hardware": "cpu", "seconds": 1},
	  "covers": "The arithmetic.", "does_not_cover": "Where the data came from."
	}`))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(m.Command, m.Timeout, m.Controls[0].Mutate.File)
	// Output: [{python} total.py] 2m0s data.txt
}

// Every problem is reported at once, with its line.
func ExampleParse_problems() {
	slips := strings.NewReplacer(`"recomputation"`, `"recompute"`, `"data.txt"`, `"/etc/hosts"`)
	_, err := claim.Parse("sum.json", []byte(slips.Replace(minimal)))
	fmt.Println(err)
	// Output:
	// sum.json:5: level: must be one of integrity, recomputation, re-execution, replication, not "recompute"
	// sum.json:12: control.mutate.file: "/etc/hosts" does not stay inside {checkout}, {inputs}, {work} or {repo}
}
