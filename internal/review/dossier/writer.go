package dossier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/store/cache"
)

// This file replaces a dossier whole or not at all, on any file system, by one writer at a time.
//
// The new files are staged inside the dossier. One rename of that folder makes them final, and they are then moved to
// their places, the record last. A writer that finds a final folder finishes the move, and discards any other.

const (
	lockFile    = ".recheck-lock"
	stagedName  = ".recheck-staged"
	finalName   = ".recheck-final"
	removalList = ".remove"
)

// A Writer is the one process that may change a dossier, until it is closed.
type Writer struct {
	Dossier
	// Staged takes the new files.
	Staged Dossier
	// Earlier is the review that the dossier holds, or nil.
	Earlier *record.Review

	release func()
	// made says that the folder was not there before.
	made bool
}

// ErrTaken is wrapped by the error for a folder that is someone else's: it is no dossier, or another process is writing it.
var ErrTaken = errors.New("choose another folder with -o")

// Open takes a folder that is new, empty or a dossier.
func Open(d Dossier) (_ *Writer, err error) {
	if err := d.refuseForeign(); err != nil {
		return nil, err
	}
	_, absent := os.Stat(string(d))
	w := &Writer{Dossier: d, Staged: Dossier(d.Path(stagedName)), made: absent != nil}
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	release, busy, err := cache.Hold(d.Path(lockFile))
	if busy {
		return nil, fmt.Errorf("another recheck is writing the dossier %s; wait for it, or %w", d, ErrTaken)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	w.release = release
	if err := cmp.Or(snapshot.Remove(string(w.Staged)), d.finish(), os.Mkdir(string(w.Staged), 0o755)); err != nil {
		w.Close()
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	if _, absent := os.Lstat(d.Path(RecordFile)); absent == nil {
		if w.Earlier, err = d.Load(); err != nil {
			w.Close()
			return nil, err
		}
	}
	return w, nil
}

// refuseForeign changes nothing in the folder.
func (d Dossier) refuseForeign() error {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot write the dossier: %w", err)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	// A new volume has a lost+found.
	isForeign := func(entry fs.DirEntry) bool {
		return !slices.Contains([]string{lockFile, stagedName, "lost+found"}, entry.Name())
	}
	if has(finalName) || !slices.ContainsFunc(entries, isForeign) {
		return nil
	}
	if _, err := d.Load(); err != nil {
		return fmt.Errorf("%w\nthe folder is not empty, so %w", err, ErrTaken)
	}
	return nil
}

// Close discards what was staged and not committed, and lets the next writer in.
func (w *Writer) Close() {
	_ = snapshot.Remove(string(w.Staged)) // The next writer removes what is left.
	w.release()
	if w.made {
		_ = os.Remove(string(w.Dossier)) // It stays if it holds anything.
	}
}

// Replace puts the staged review in place of the earlier one. It removes only files that the earlier record lists.
func (w *Writer) Replace(ctx context.Context, r *record.Review) error {
	untouched, err := w.stageCodecheck(r)
	if err != nil {
		return err
	}
	return w.commit(ctx, append(w.earlierFiles(ctx), untouched...))
}

// Amend puts a staged record and report in place of the earlier ones, and leaves all else.
func (w *Writer) Amend(ctx context.Context) error { return w.commit(ctx, nil) }

// earlierFiles lists what the earlier review wrote. An output that a person has since changed is theirs.
func (w *Writer) earlierFiles(ctx context.Context) (names []string) {
	r := w.Earlier
	if r == nil {
		return nil
	}
	for _, f := range r.Files {
		for name, digest := range map[string]string{path.Join(outputsFolder, f.File): f.SHA256, path.Join(publishedFolder, f.File): f.PublishedSHA256} {
			if now, err := experiment.Measure(ctx, name, w.Path(name)); err == nil && now.SHA256 == digest {
				names = append(names, name)
			}
		}
	}
	for i := range r.Runs {
		names = append(names, LogName(i+1))
	}
	inputs := []string{PolicyInput}
	if r.Patch != "" {
		inputs = append(inputs, PatchInput)
	}
	if r.Environment != nil && strings.HasPrefix(r.Environment.Source, claimpath.Inputs+"/") {
		inputs = append(inputs, path.Base(r.Environment.Source))
	}
	for _, input := range inputs {
		names = append(names, path.Join(ClaimFolder, InputsFolder, input))
	}
	// A review that ran nothing wrote no plan, so a plan.json beside it is a person's.
	if len(r.Steps) > 0 || len(r.Command) > 0 {
		names = append(names, PlanFile)
	}
	return append(names, path.Join(ClaimFolder, ClaimID+".json"))
}

// TextReportMark ends each report.md that recheck writes. A file of that name without it is a person's own.
const TextReportMark = "<!-- Written by recheck, which replaces this file. To keep your changes, remove this line. -->"

func (w *Writer) wroteTextReport() bool {
	text, err := os.ReadFile(w.Path(TextReportFile))
	return err == nil && strings.Contains(string(text), TextReportMark)
}

func (w *Writer) commit(ctx context.Context, removed []string) error {
	// The record and the report go first, so that no verdict ever stands beside another review's files.
	first := []string{RecordFile, SignatureFile, ReportFile}
	if w.wroteTextReport() {
		first = append(first, TextReportFile)
	}
	removed = slices.Concat(first, removed)
	if err := cmp.Or(ctx.Err(), w.Staged.Write(removalList, []byte(strings.Join(removed, "\x00")))); err != nil {
		return err
	}
	if err := os.Rename(string(w.Staged), w.Path(finalName)); err != nil {
		return fmt.Errorf("cannot write the dossier: %w", err)
	}
	if err := w.finish(); err != nil {
		return fmt.Errorf("cannot move the review into the dossier; the next review or judgement there does so: %w", err)
	}
	return nil
}

// finish moves a final review into place. It can be repeated after a kill at any point.
func (d Dossier) finish() error {
	final := Dossier(d.Path(finalName))
	if list, err := os.ReadFile(final.Path(removalList)); err == nil {
		for name := range strings.SplitSeq(string(list), "\x00") {
			if err := d.remove(name); err != nil {
				return err
			}
		}
		if err := os.Remove(final.Path(removalList)); err != nil {
			return err
		}
	}
	staged, err := experiment.OpenCommit(string(final))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	last := []string{TextReportFile, ReportFile, SignatureFile, RecordFile}
	names := slices.SortedStableFunc(slices.Values(staged.Names), func(a, b string) int { return cmp.Compare(slices.Index(last, a), slices.Index(last, b)) })
	for _, name := range names {
		if err := moveIn(d.Path(name), final.Path(name)); err != nil {
			return err
		}
	}
	return snapshot.Remove(string(final))
}

// remove takes an entry away, and the folders that this leaves empty.
func (d Dossier) remove(name string) error {
	if !filepath.IsLocal(name) {
		return nil
	}
	if info, err := os.Lstat(d.Path(name)); err != nil || info.IsDir() {
		return nil //nolint:nilerr // it is gone, or is not what was written
	}
	err := os.Remove(d.Path(name))
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(d.Path(folder)); err != nil || !info.IsDir() || os.Remove(d.Path(folder)) != nil {
			break
		}
	}
	return err
}

// moveIn gives a person's own file at that place another name.
func moveIn(to, from string) error {
	if _, err := os.Lstat(to); err == nil {
		suffix := filepath.Ext(to)
		for n := 1; ; n++ {
			aside := fmt.Sprintf("%s.yours-%d%s", strings.TrimSuffix(to, suffix), n, suffix)
			if _, err := os.Lstat(aside); err != nil {
				if err := os.Rename(to, aside); err != nil {
					return err
				}
				break
			}
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if os.Rename(from, to) == nil {
		return nil
	}
	// A folder of the dossier may be a link to another file system.
	if err := experiment.CopyFile(to, from); err != nil {
		return err
	}
	return os.Remove(from)
}
