package report

import (
	"fmt"
	"io"
)

type badge struct {
	SchemaVersion int    `json:"schemaVersion"`
	Label         string `json:"label"`
	Message       string `json:"message"`
	Color         string `json:"color"`
}

// Badge writes the JSON of a shields.io endpoint badge.
func (p *Publication) Badge(w io.Writer) error {
	colours := map[tone]string{toneNone: "lightgrey", toneGood: "brightgreen", toneCaution: "orange", toneBad: "red"}
	b := badge{SchemaVersion: 1, Label: "recheck", Color: colours[p.tone()]}
	b.Message = fmt.Sprintf("%d of %d passed", p.count(check.passed), len(p.checks))
	switch {
	case p.command == "compare":
		b.Message = p.checks[0].Verdict
	case len(p.checks) == 0:
		b.Message = "nothing ran"
	case p.checks[0].Result.At != "":
		b.Message += fmt.Sprintf(" at %.7s", p.checks[0].Result.At)
	}
	return JSON(w, b)
}
