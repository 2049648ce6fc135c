// Package dossier is the folder that holds a review, and all that it rests on: what is stored there, and how it is replaced.
package dossier

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/charset"
)

// A Dossier is the path of one.
type Dossier string

// The entries of a dossier that recheck writes.
const (
	RecordFile      = "review.json"
	ReportFile      = "report.html"
	TextReportFile  = "report.md"
	PlanFile        = "plan.json"
	CodecheckFile   = "codecheck.yml"
	outputsFolder   = "outputs"
	publishedFolder = "published"
	logsFolder      = "logs"
	// ClaimFolder holds the claim that repeats the check.
	ClaimFolder = runner.ClaimsFolder
	// ClaimID names that claim. Its inputs cannot lie next to it, where every JSON file counts as a manifest.
	ClaimID      = "review"
	InputsFolder = "inputs"
	PolicyInput  = "policy.json"
	PatchInput   = "repairs.patch"
	// SignatureFile signs RecordFile.
	SignatureFile = RecordFile + receipt.SignatureSuffix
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
func (d Dossier) Load() (*record.Review, error) {
	saved, err := os.ReadFile(d.Path(RecordFile))
	if err != nil {
		return nil, fmt.Errorf("%s is no dossier: %w", d, err)
	}
	// The record of an earlier release has no numbers, and they must be a list when it is written again.
	r := &record.Review{Reading: record.Reading{Numbers: []*record.Number{}}}
	text, _, err := charset.Decode(saved)
	if err == nil {
		err = json.Unmarshal(text, r)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", d.Path(RecordFile), err)
	case r.Schema != record.Schema:
		return nil, fmt.Errorf("%s has the schema %q, and not %s", d.Path(RecordFile), r.Schema, record.Schema)
	case slices.ContainsFunc(r.Files, func(f *record.File) bool { return f == nil || !filepath.IsLocal(f.File) }):
		return nil, fmt.Errorf("%s names a file outside the dossier", d.Path(RecordFile))
	case slices.Contains(r.Numbers, nil):
		return nil, fmt.Errorf("%s is damaged: one of its numbers is null", d.Path(RecordFile))
	}
	return r, nil
}

// Write saves an entry, and makes its folder.
func (d Dossier) Write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(d.Path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(d.Path(name), content, 0o644)
}

// LogName returns the entry that holds what a run printed. Runs count from 1.
func LogName(run int) string { return fmt.Sprintf("%s/run-%d.txt", logsFolder, run) }

// Overlaps reports whether one of two paths lies in the other, by whatever links. Either may be yet to make.
func Overlaps(a, b string) bool { return holds(a, b) || holds(b, a) }

func holds(outer, inner string) bool {
	top, err := os.Stat(outer)
	at, _ := filepath.Abs(inner) // Without a working folder it is empty, and lies nowhere.
	for below := ""; err == nil && at != below; at, below = filepath.Dir(at), at {
		if resolved, err := filepath.EvalSymlinks(at); err == nil {
			at = resolved
		}
		if info, err := os.Stat(at); err == nil && os.SameFile(info, top) {
			return true
		}
	}
	return false
}
