package claim_test

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
)

func TestAMalformedResultIsRefusedWithItsLine(t *testing.T) {
	const place = `"name": "sum", "from": "{stdout}", "match": "(.+)"`
	for entry, want := range map[string]string{
		place:                                    "published: is missing",
		place + `, "published": 0.870`:           `must be a string, "0.870"`,
		place + `, "publised": "1"`:              `did you mean "published"`,
		place + `, "published": "x", "abs": 1`:   "is not a number",
		place + `, "published": "1", "rel": -1`:  "must not be below 0",
		place + `, "published": "1", "scale": 0`: "must not be 0",
		place + `, "at_least": 2, "at_most": 1`:  "is below at_least",
		place + `, "at_least": 2, "abs": 1`:      "goes only with published",
		place + `, "row": {"a": "b"}`:            "goes only with column",
		place + `, "format": "jsno"`:             `unknown format "jsno"`,
		place + `, "stated": {"file": "a"}`:      "stated.text: is missing",
		place + `}, {` + place:                   `an earlier result is also named "sum"`,
		`"from": "a"`:                            "needs a place",
		`"match": ".+"`:                          "has no group",
		`"at": "$.a", "column": "b"`:             "give only one of them",
		`"at": "$.a", "format": "csv"`:           "has no values for at",
		`"from": "../a"`:                         "does not stay inside",
		`"from": "data.txt"`:                     "cannot also be what a control mutates",
	} {
		saved := strings.Replace(minimal, `"expect": {"exit_code": 0},`, `"expect": {"exit_code": 0}, "results": [{`+entry+`}],`, 1)
		if _, err := claim.Parse("sum.json", []byte(saved)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "sum.json:9: results[") {
			t.Errorf("%s:\n got %v\nwant %s", entry, err, want)
		}
	}
}
