package assess

import (
	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/review/record"
)

// FigureEvidence is what was seen of a figure's marks.
type FigureEvidence struct {
	// Marks has no verdict if the file is no figure, or agreed as it is.
	Marks figure.Finding
	// FigureDress lists what was left out of a figure whose marks and words agree.
	FigureDress []record.SetAside
}

// weighFigure has the last word on the class of a figure. It stays different only if a mark or a word was seen to differ.
func weighFigure(f *record.File, e *Evidence) {
	switch {
	case e.Marks.Verdict == "":
	case f.Class == record.Same:
		f.Masked, f.SetAside = nil, e.FigureDress
	case f.Class == record.Different:
		// What the strict comparison found is coordinates and fonts, and a tolerance for those would admit a moved point.
		f.Detail, f.Admit, f.Largest, f.Findings, f.Values, f.Differing = e.Marks.Detail, "", nil, nil, 0, 0
		if look, needed := map[figure.Verdict]record.Look{figure.Alike: record.Alike, figure.Redrawn: record.Redrawn}[e.Marks.Verdict]; needed {
			f.Class, f.Look = record.Unchecked, look
		}
	}
}
