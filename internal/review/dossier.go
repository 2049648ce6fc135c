package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/charset"
)

// A Dossier is the folder that holds a review, and all that it rests on.
type Dossier string

// The entries of a dossier that recheck writes.
const (
	RecordFile      = "review.json"
	ReportFile      = "report.html"
	codecheckFile   = "codecheck.yml"
	outputsFolder   = "outputs"
	publishedFolder = "published"
	logsFolder      = "logs"
	// ClaimFolder holds the claim that repeats the check.
	ClaimFolder = runner.ClaimsFolder
)

// Path returns where an entry lies.
func (d Dossier) Path(parts ...string) string {
	return filepath.Join(append([]string{string(d)}, parts...)...)
}

// Output returns where the regenerated copy of a file lies.
func (d Dossier) Output(name string) string { return d.Path(outputsFolder, name) }

// Published returns where the committed copy of a result lies.
func (d Dossier) Published(name string) string { return d.Path(publishedFolder, name) }

// Load reads the dossier's review.
func (d Dossier) Load() (*Review, error) {
	saved, err := os.ReadFile(d.Path(RecordFile))
	if err != nil {
		return nil, fmt.Errorf("%s is no dossier: %w", d, err)
	}
	r := &Review{}
	text, _, err := charset.Decode(saved)
	if err == nil {
		err = json.Unmarshal(text, r)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", d.Path(RecordFile), err)
	case r.Schema != Schema:
		return nil, fmt.Errorf("%s has the schema %q, and not %s", d.Path(RecordFile), r.Schema, Schema)
	case slices.ContainsFunc(r.Files, func(f *File) bool { return f == nil || !filepath.IsLocal(f.File) }):
		return nil, fmt.Errorf("%s names a file outside the dossier", d.Path(RecordFile))
	}
	return r, nil
}

// earlier returns the review that the folder holds, or nil if it is absent or empty. Any other folder is refused.
func (d Dossier) earlier() (*Review, error) {
	entries, err := os.ReadDir(string(d))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
		return nil, nil
	case err != nil:
		return nil, err
	}
	r, err := d.Load()
	if err != nil {
		return nil, fmt.Errorf("%w\nthe folder is not empty, so choose another with -o", err)
	}
	return r, nil
}

// refuseInside keeps a dossier out of a folder that is only to be read, and such a folder or file out of the dossier.
func (d Dossier) refuseInside(read string) error {
	holds := func(outer, inner string) bool {
		top, err := os.Stat(outer)
		at, _ := filepath.Abs(inner)
		for below := ""; err == nil && at != below; at, below = filepath.Dir(at), at {
			if info, err := os.Stat(at); err == nil && os.SameFile(info, top) {
				return true
			}
		}
		return false
	}
	if holds(read, string(d)) || holds(string(d), read) {
		return fmt.Errorf("the dossier %s would overlap %s, which is only to be read; choose another folder with -o", d, read)
	}
	return nil
}

// replaceWith moves a finished review in. Until then an earlier one stays whole, and what a person added stays for good.
func (d Dossier) replaceWith(staged Dossier) error {
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return err
	}
	for _, folder := range []string{outputsFolder, publishedFolder, logsFolder, ClaimFolder} {
		if err := snapshot.Remove(d.Path(folder)); err != nil {
			return err
		}
		if err := os.Rename(staged.Path(folder), d.Path(folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
