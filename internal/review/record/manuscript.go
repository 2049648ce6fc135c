package record

import (
	"fmt"

	"github.com/recheck/recheck/internal/text/plural"
)

// Reading is what was found in the paper itself.
type Reading struct {
	Exhibits []Exhibit `json:"exhibits,omitempty"`
}

// An Exhibit is one figure or table of the paper.
type Exhibit struct {
	// Name is as the paper gives it, such as "Table 1".
	Name    string `json:"name"`
	Caption string `json:"caption,omitempty"`
	// Files lists the results that hold it.
	Files []string `json:"files"`
}

// Summary counts the results, as in "9 of 11 results reproduced".
func (r *Review) Summary() string {
	if len(r.Results()) == 0 {
		return "No result could be checked"
	}
	reproduced := r.Count(func(f *File) bool { return f.Class.Reproduced() })
	return fmt.Sprintf("%d of %s reproduced", reproduced, plural.Count(len(r.Results()), "result"))
}
