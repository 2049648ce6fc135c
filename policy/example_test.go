package policy_test

import (
	"fmt"

	"github.com/recheck/recheck/policy"
)

func ExampleParse() {
	_, err := policy.Parse("policy.json", []byte(`{
  "schema": "recheck.policy/v1",
  "files": ["stages.json"],
  "vary": [
    {"file": "stage.json", "at": "$[*].seconds", "as": "duration"},
    {"file": "stages.json", "at": "$[*].started", "as": "timestamp", "layuot": "%s"}
  ]
}`))
	fmt.Println(err)
	// Output:
	// policy.json:5: vary[0].file: "stage.json" names no member; did you mean "stages.json"?
	// policy.json:6: vary[1].layuot: unknown key "layuot"; did you mean "layout"?
}

func ExamplePolicy_MarshalJSON() {
	p := &policy.Policy{
		Files: []string{"fit.json"},
		Vary: []policy.Vary{{
			Place: policy.Place{File: []string{"fit.json"}, At: []string{"$.loss"}},
			As:    policy.Number,
			Rel:   "1e-9",
		}},
	}
	text, err := p.MarshalJSON()
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(string(text))
	// Output:
	// {
	//   "schema": "recheck.policy/v1",
	//   "files": ["fit.json"],
	//   "vary": [
	//     {"file": "fit.json", "at": "$.loss", "as": "number", "rel": 1e-9}
	//   ]
	// }
}

func ExamplePolicy_Validate() {
	p := &policy.Policy{
		Files:   []string{"receipt.json", "plot.png"},
		Formats: map[string]policy.Format{"*.png": policy.Present},
		Links: []policy.Link{{
			Place:  policy.Place{File: []string{"receipt.json"}, At: []string{"$.plot_sha256"}},
			Target: "plot.png",
			Rebind: true,
		}},
	}
	fmt.Println(p.Validate())
	// Output:
	// policy: links[0].target: "plot.png" is only present; a target must be compared in full
}
