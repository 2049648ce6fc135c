package report

import (
	"bytes"
	"encoding/json"

	"github.com/recheck/recheck/compare"
)

// ComparisonJSON returns the recheck.comparison/v1 report.
func ComparisonJSON(result *compare.Report) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(result)
	return text.Bytes(), err
}
