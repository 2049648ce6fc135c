package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
)

// This file makes a trial's changes to the run's folders, and takes stock of them afterwards.

// borrowedObjects is the file through which git, in a checkout, finds the commit's objects.
const borrowedObjects = ".git/objects/info/alternates"

// removedFolder holds what the last trial took away, out of the command's reach.
func (w *workspace) removedFolder() string { return filepath.Join(w.private, "removed") }

func (w *workspace) forgetRemoved() error { return snapshot.Remove(w.removedFolder()) }

// alter takes files away and edits others, as a trial asks.
func (w *workspace) alter(trial experiment.Trial) error {
	if err := w.forgetRemoved(); err != nil {
		return err
	}
	removed := trial.Remove
	if trial.WithoutHistory {
		removed = append(slices.Clip(removed), borrowedObjects)
	}
	for _, name := range removed {
		if err := w.takeAway(name); err != nil {
			return fmt.Errorf("cannot take %s away: %w", name, err)
		}
	}
	for _, edit := range trial.Edits {
		if err := w.edit(edit); err != nil {
			return fmt.Errorf("cannot change %s: %w", edit.File, err)
		}
	}
	return nil
}

// onDisk finds a file by the name that a trace gives it. Unlike a manifest's path, that may hold any character.
func (w *workspace) onDisk(name string) string {
	for _, folder := range []string{claimpath.Checkout, claimpath.Inputs, claimpath.Work, claimpath.Repo} {
		if below, inside := strings.CutPrefix(name, folder+"/"); inside {
			return filepath.Join(w.of(folder), filepath.FromSlash(below))
		}
	}
	return filepath.Join(w.checkoutDir, filepath.FromSlash(name))
}

// within finds a file as onDisk does, and refuses one that a symlink leads out of the run's own folders.
func (w *workspace) within(name string) (string, error) {
	file, err := resolveExisting(w.onDisk(name))
	if err == nil && !slices.ContainsFunc(w.own, func(folder string) bool { return isInside(file, folder) }) {
		err = errors.New("it leads outside the run's folders, through a symlink")
	}
	return file, err
}

func (w *workspace) takeAway(name string) error {
	file, err := w.within(name)
	if err != nil || !exists(file) {
		return err
	}
	aside := filepath.Join(w.removedFolder(), filepath.FromSlash(name))
	// Files of a folder may have been taken before the folder.
	if err := errors.Join(snapshot.Remove(aside), os.MkdirAll(filepath.Dir(aside), 0o700)); err != nil {
		return err
	}
	restoreMode, err := makeWritable(filepath.Dir(file))
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(file, aside), restoreMode())
}

// edit unlinks the file before it writes, so that no hard link sees the change.
func (w *workspace) edit(edit experiment.Edit) (err error) {
	file, err := w.within(edit.File)
	if err != nil || !exists(file) {
		return err
	}
	restoreMode, err := makeWritable(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restoreMode()) }()
	aside := filepath.Join(w.private, "original")
	if err := os.Rename(file, aside); err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	original, err := os.Open(aside)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	changed, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(edit.Rewrite(changed, original), changed.Chmod(info.Mode()), changed.Close())
}

// versions is the store of what the trials made.
func (w *workspace) versions() experiment.Store {
	return experiment.Store(filepath.Join(w.private, "versions"))
}

// keepPrinted keeps the whole of both streams of the last command.
func (w *workspace) keepPrinted(ctx context.Context) (printed []experiment.Version, err error) {
	for _, stream := range []string{claimpath.Stdout, claimpath.Stderr} {
		version, err := w.versions().Keep(ctx, strings.Trim(stream, "{}")+".txt", w.outputFile(stream))
		if err != nil {
			return nil, fmt.Errorf("cannot keep what the command printed: %w", err)
		}
		printed = append(printed, version)
	}
	return printed, nil
}

// collect gives a run the files that it wrote. It keeps a copy of each that may be compared.
func (w *workspace) collect(ctx context.Context, run *experiment.Run) error {
	const mostNewBytes = 2 << 30
	written, err := w.writtenBy(run)
	if err != nil {
		return fmt.Errorf("cannot list what the command made: %w", err)
	}
	run.Outputs, run.Replaced = map[string]experiment.Version{}, map[string]string{}
	run.Pointers = append(run.Pointers, missedAnnexedFiles(w, run.Processes)...)
	store, newBytes := w.versions(), int64(0)
	for _, name := range written {
		if file, err := w.within(name); err != nil || file != w.onDisk(name) { // The command has put a symlink on the way.
			continue
		}
		info, err := os.Lstat(w.onDisk(name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		version, stored := experiment.Version{Name: name, Size: info.Size()}, w.checkout.Snapshot.Has(name)
		if stored || !experiment.IsLitter(name) && newBytes+info.Size() <= mostNewBytes {
			version, err = store.Keep(ctx, name, w.onDisk(name))
			if err != nil {
				return fmt.Errorf("cannot keep %s: %w", name, err)
			}
		}
		if run.Outputs[name] = version; !stored {
			newBytes += info.Size()
		}
		if removed, err := experiment.Measure(ctx, name, filepath.Join(w.removedFolder(), name)); err == nil {
			run.Replaced[name] = removed.SHA256
		}
	}
	return ctx.Err()
}

// writtenBy lists what a run wrote. Where the trace has gaps, a file counts if it was not there before. Its time only
// suggests the others, which a later trial then takes away.
func (w *workspace) writtenBy(run *experiment.Run) ([]string, error) {
	written := slices.Clone(run.Files.Written)
	if run.Files.Whole() {
		return written, nil
	}
	err := fs.WalkDir(os.DirFS(w.checkoutDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path.Base(name) == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil && (!w.checkout.Snapshot.Has(name) || exists(filepath.Join(w.removedFolder(), name)) || info.ModTime().After(run.Began.Add(-time.Millisecond))) {
			written = append(written, name)
		}
		return err
	})
	return written, err
}
