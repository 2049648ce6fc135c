package review

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/recheck/recheck/internal/text/document"
)

// A Judgement is a person's word on whether a file shows the published finding. It changes no class and no verdict.
type Judgement struct {
	Reproduced bool   `json:"reproduced"`
	Why        string `json:"why"`
	// It holds for these two files only.
	PublishedSHA256 string    `json:"published_sha256"`
	SHA256          string    `json:"sha256"`
	At              time.Time `json:"at"`
}

// Judge records a judgement in a dossier's review, and returns that review. The caller saves it.
func Judge(dossier Dossier, name string, reproduced bool, why string) (*Review, error) {
	r, err := dossier.Load()
	if err != nil {
		return nil, err
	}
	f, err := r.find(name)
	if err != nil {
		return nil, err
	}
	if f.SHA256 == "" {
		return nil, fmt.Errorf("%s was not regenerated, so there is nothing to judge", f.File)
	}
	for path, want := range map[string]string{dossier.Published(f.File): f.PublishedSHA256, dossier.Output(f.File): f.SHA256} {
		if digest, err := digestOf(path); err != nil || digest != want {
			return nil, errors.Join(err, fmt.Errorf("%s is not the file that was reviewed; run the review again", path))
		}
	}
	f.Judgement = &Judgement{
		Reproduced: reproduced, Why: why, PublishedSHA256: f.PublishedSHA256, SHA256: f.SHA256, At: time.Now().UTC().Truncate(time.Second),
	}
	return r, nil
}

func (r *Review) find(name string) (*File, error) {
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

// keepJudgements carries over those of an earlier review whose two files are unchanged. The others lapse, and a note keeps their words.
func (r *Review) keepJudgements(earlier *Review) {
	for _, old := range earlier.Files {
		j := old.Judgement
		if j == nil {
			continue
		}
		if f, err := r.find(old.File); err == nil && f.PublishedSHA256 == j.PublishedSHA256 && f.SHA256 == j.SHA256 {
			f.Judgement = j
		} else {
			r.Notes = append(r.Notes, fmt.Sprintf("A judgement of %s has lapsed, since a file changed. It said: %s", old.File, j.Why))
		}
	}
}
