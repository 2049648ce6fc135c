package dossier

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/text/document"
)

// Judge adds a judgement of some files to the earlier review, and returns the names of those that it was made of.
// A name may be a glob, which stands for the files that are open. The caller stages that review, and calls Amend.
func (w *Writer) Judge(ctx context.Context, names []string, reproduced bool, why string) (judged []string, err error) {
	r := w.Earlier
	if r == nil {
		_, err := w.Load()
		return nil, err
	}
	judgements := r.AllJudgements()
	for _, name := range names {
		files, err := find(r, name)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if slices.Contains(judged, f.File) {
				continue
			}
			if err := w.CheckFiles(ctx, f); err != nil {
				return nil, err
			}
			judged, judgements = append(judged, f.File), append(judgements, record.Judgement{
				File: f.File, Reproduced: reproduced, Why: why, PublishedSHA256: f.PublishedSHA256, SHA256: f.SHA256, At: time.Now().UTC().Truncate(time.Second),
			})
		}
	}
	r.Apply(judgements)
	return judged, nil
}

// CheckFiles makes sure that the dossier holds the two versions of a file that were reviewed.
func (d Dossier) CheckFiles(ctx context.Context, f *record.File) error {
	if f.SHA256 == "" {
		return fmt.Errorf("%s was not regenerated, so there is nothing to judge", f.File)
	}
	for file, want := range map[string]string{d.Published(f.File): f.PublishedSHA256, d.Output(f.File): f.SHA256} {
		if now, err := experiment.Measure(ctx, f.File, file); now.SHA256 != want {
			return errors.Join(err, fmt.Errorf("%s is not the file that was reviewed; run the review again", file))
		}
	}
	return nil
}

func find(r *record.Review, name string) (matched []*record.File, err error) {
	var names []string
	clean := path.Clean(filepath.ToSlash(name))
	for _, f := range r.Files {
		if f.File == clean {
			return []*record.File{f}, nil
		}
		if f.IsOpen() && glob.IsPattern(clean) && glob.Match(clean, f.File) {
			matched = append(matched, f)
		}
		names = append(names, f.File)
	}
	if len(matched) > 0 {
		return matched, nil
	}
	if glob.IsPattern(clean) {
		return nil, fmt.Errorf("%q matches no file that is different, unstable or unchecked; * stays within a folder, and ** does not", name)
	}
	if nearest := document.Nearest(name, names); nearest != "" {
		return nil, fmt.Errorf("the review has no file %q; did you mean %q?", name, nearest)
	}
	return nil, fmt.Errorf("the review has no file %q; name it as the report does", name)
}
