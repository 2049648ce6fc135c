package assess

import "github.com/recheck/recheck/internal/review/record"

// FigureEvidence is what was seen of a figure's marks.
type FigureEvidence struct{}

// weighFigure has the last word on the class of a figure.
func weighFigure(*record.File, *Evidence) {}
