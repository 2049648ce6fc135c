package compare_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

func run(result string) compare.Side {
	return compare.Side{Files: fstest.MapFS{"fit.json": {Data: []byte(result)}}}
}

// Without a policy, only layout may differ.
func ExampleRun() {
	reviewed := run(`{"loss": 0.25, "steps": 40}`)
	fresh := run(`{"steps": 41, "loss": 2.5e-1}`)

	report, err := compare.Run(context.Background(), reviewed, fresh, nil, compare.Options{})
	if err != nil {
		fmt.Println("could not compare:", err)
		return
	}
	fmt.Println(report.Verdict)
	for _, f := range report.Findings {
		fmt.Println(f.File, f.At, f.Reference, f.Candidate)
	}
	// Output:
	// DRIFT
	// fit.json $.steps 40 41
}

// A policy names what may vary, and each such value is still checked.
func ExampleRun_policy() {
	p := &policy.Policy{Vary: []policy.Vary{{
		Place: policy.Place{File: []string{"fit.json"}, At: []string{"$.seconds"}},
		As:    policy.Duration,
	}}}
	reviewed := run(`{"loss": 0.25, "seconds": 12.5}`)

	for _, fresh := range []string{`{"loss": 0.25, "seconds": 9}`, `{"loss": 0.25, "seconds": "failed"}`} {
		report, err := compare.Run(context.Background(), reviewed, run(fresh), p, compare.Options{})
		if err != nil {
			fmt.Println("could not compare:", err)
			return
		}
		fmt.Println(report.Verdict, report.InvalidSides)
	}
	// Output:
	// MATCH []
	// INVALID [candidate]
}
