package dossier

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/document"
)

// Judge adds a judgement to the dossier's review, and returns that review. The caller stages it, and calls Amend.
func (w *Writer) Judge(ctx context.Context, name string, reproduced bool, why string) (*record.Review, error) {
	r, err := w.Load()
	if err != nil {
		return nil, err
	}
	f, err := find(r, name)
	if err != nil {
		return nil, err
	}
	if f.SHA256 == "" {
		return nil, fmt.Errorf("%s was not regenerated, so there is nothing to judge", f.File)
	}
	for file, want := range map[string]string{w.Published(f.File): f.PublishedSHA256, w.Output(f.File): f.SHA256} {
		if now, err := experiment.Measure(ctx, name, file); now.SHA256 != want {
			return nil, errors.Join(err, fmt.Errorf("%s is not the file that was reviewed; run the review again", file))
		}
	}
	r.Apply(append(r.AllJudgements(), record.Judgement{
		File: f.File, Reproduced: reproduced, Why: why, PublishedSHA256: f.PublishedSHA256, SHA256: f.SHA256, At: time.Now().UTC().Truncate(time.Second),
	}))
	return r, nil
}

func find(r *record.Review, name string) (*record.File, error) {
	var names []string
	for _, f := range r.Files {
		if f.File == path.Clean(filepath.ToSlash(name)) {
			return f, nil
		}
		names = append(names, f.File)
	}
	if nearest := document.Nearest(name, names); nearest != "" {
		return nil, fmt.Errorf("the review has no file %q; did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("the review has no file %q; name it as the report does", name)
}
