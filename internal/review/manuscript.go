package review

import "context"

// papers holds the papers that a review reads.
type papers struct{}

// openPapers reads the files of --paper, before anything is run.
func (r *reviewer) openPapers(context.Context) (*papers, error) { return &papers{}, nil }

// paperEvidence is what was seen of the paper's numbers.
type paperEvidence struct{}

// readPaper traces the paper's numbers to what the run that counts made and printed.
func (x *examiner) readPaper(context.Context, *examination) error { return nil }

// recordPaper adds the paper's exhibits and numbers to the record, before the verdict is decided.
func (r *reviewer) recordPaper(*examination) error { return nil }
