package dossier

import (
	"cmp"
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
	"github.com/recheck/recheck/internal/text/excerpt"
)

// A Word is what a person says of a file or a number.
type Word struct {
	Reproduced bool
	// NotTheCodes says that a number comes from elsewhere, as a quoted one does.
	NotTheCodes bool
	Why         string
}

// Judge adds a judgement of some files and numbers to the earlier review, and returns the names of those that it was made of.
// A name may be a glob, which stands for the files that are open. The caller stages that review, and calls Amend.
func (w *Writer) Judge(ctx context.Context, names []string, word Word) (judged []string, err error) {
	r := w.Earlier
	if r == nil {
		_, err := w.Load()
		return nil, err
	}
	judgements := r.AllJudgements()
	for _, name := range names {
		subjects, err := w.subjects(ctx, name, word)
		if err != nil {
			return nil, err
		}
		for _, j := range subjects {
			if !slices.Contains(judged, j.File) {
				j.Reproduced, j.Why, j.At = word.Reproduced || word.NotTheCodes, word.Why, time.Now().UTC().Truncate(time.Second)
				judged, judgements = append(judged, j.File), append(judgements, j)
			}
		}
	}
	r.Apply(judgements)
	return judged, nil
}

// subjects returns a judgement for each thing that a name stands for, with only its name and digests filled in.
func (w *Writer) subjects(ctx context.Context, name string, word Word) (subjects []record.Judgement, err error) {
	files, unknown := find(w.Earlier, name)
	if unknown != nil || word.NotTheCodes {
		n, err := findNumber(w.Earlier, name)
		if n == nil && word.NotTheCodes {
			unknown = fmt.Errorf("the review has no number %q; give it as the paper prints it, or by the id that the report shows", name)
		}
		if n == nil {
			return nil, cmp.Or(err, unknown)
		}
		j := record.Judgement{File: n.ID}
		if j.PublishedSHA256, j.SHA256 = n.Digests(); word.NotTheCodes {
			j.SHA256 = ""
		}
		return []record.Judgement{j}, nil
	}
	for _, f := range files {
		if err := w.CheckFiles(ctx, f); err != nil {
			return nil, err
		}
		subjects = append(subjects, record.Judgement{File: f.File, PublishedSHA256: f.PublishedSHA256, SHA256: f.SHA256})
	}
	return subjects, nil
}

// findNumber returns the number with an id, or the only one that is printed so. It is nil if there is none.
func findNumber(r *record.Review, name string) (found *record.Number, err error) {
	var places []string
	for _, n := range r.Numbers {
		if n.ID == name {
			return n, nil
		}
		if n.Text == name {
			found, places = n, append(places, fmt.Sprintf("%s (%s)", n.ID, n.Where))
		}
	}
	if len(places) > 1 {
		return nil, fmt.Errorf("the paper prints %s %d times; name one by its id: %s", name, len(places), excerpt.List(places, 5))
	}
	return found, nil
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
