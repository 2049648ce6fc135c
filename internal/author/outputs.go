package author

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/policy"
)

// outputs are the places that the command writes, as a manifest names them. One is compared as it is,
// and several as one folder in which each keeps its name.
type outputs []string

func (o outputs) holds(name string) bool {
	return slices.ContainsFunc(o, func(output string) bool { return claimpath.Within(name, output) })
}

func (o outputs) String() string { return strings.Join(o, ", ") }

// in returns where a file at or below one of the outputs lies in a copy of them.
func (o outputs) in(copied, name string) string {
	if len(o) == 1 {
		return filepath.Join(copied, filepath.FromSlash(strings.TrimPrefix(name, o[0])))
	}
	return filepath.Join(copied, filepath.FromSlash(claimpath.Accepted(name).Name))
}

// nameOf is the reverse of in, for a path below the copy.
func (o outputs) nameOf(inner string) string {
	if len(o) == 1 {
		return path.Join(o[0], inner)
	}
	if inWork := path.Join(claimpath.Work, inner); o.holds(inWork) {
		return inWork
	}
	return inner
}

// missing lists those in which a run left no file.
func (o outputs) missing(prepared *runner.PreparedClaim) outputs {
	return slices.DeleteFunc(slices.Clone(o), func(output string) bool {
		files, _ := prepared.Files(output) // an error means that it is absent
		return len(files) > 0
	})
}

// copyInto copies those that are there, and returns the copy. A single file keeps its name, which decides its format.
func (o outputs) copyInto(folder string, prepared *runner.PreparedClaim) (string, error) {
	copied := filepath.Join(folder, path.Base(o[0]))
	for _, output := range o {
		original, err := prepared.Locate(output)
		if err == nil && exists(original) {
			err = snapshot.Copy(o.in(copied, output), original)
		}
		if err != nil {
			return "", err
		}
	}
	return copied, nil
}

// files lists the files in a copy, as a manifest names them.
func (o outputs) files(copied string) (names []string, err error) {
	err = filepath.WalkDir(copied, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		inner, err := filepath.Rel(copied, file)
		names = append(names, o.nameOf(filepath.ToSlash(inner)))
		return err
	})
	return names, err
}

// A reference is what the outputs are held against.
type reference struct {
	compare.Paths
	// inPlace says that it is the commit's own files. Otherwise Tree is stored with the claim.
	inPlace bool
}

// chooseReference takes the committed outputs wherever there are any, and the first run's elsewhere.
func (d replayDrafter) chooseReference(ctx context.Context, fresh compare.Paths, p *policy.Policy) (reference, error) {
	made, err := d.outputs.files(fresh.Tree)
	if err != nil {
		return reference{}, err
	}
	isPublished := func(name string) bool { return !experiment.IsPlaceholder(name) || slices.Contains(made, name) }
	published := slices.DeleteFunc(slices.Clone(d.survey.committed), func(name string) bool { return !isPublished(name) })
	if len(published) == 0 {
		return reference{Paths: fresh}, nil
	}
	r := reference{Paths: compare.Paths{Tree: d.survey.committedCopy, Roots: maps.Clone(fresh.Roots), With: fresh.With}}
	r.Roots["checkout"] = d.clone.Top // where they were most likely made
	var placeholders []string
	for _, name := range d.survey.committed {
		if inner, err := filepath.Rel(r.Tree, d.outputs.in(r.Tree, name)); err == nil && !isPublished(name) {
			placeholders = append(placeholders, filepath.ToSlash(inner))
		}
	}
	if len(placeholders) > 0 {
		p.Skip = append(p.Skip, policy.Skip{File: placeholders, Why: "They keep or explain a folder, and the command does not write them."})
	}
	unpublished := slices.DeleteFunc(made, func(name string) bool {
		_, found := slices.BinarySearch(d.survey.committed, name)
		return found
	})
	for _, name := range unpublished {
		if err := snapshot.Copy(d.outputs.in(r.Tree, name), d.outputs.in(fresh.Tree, name)); err != nil {
			return r, err
		}
	}
	r.inPlace = len(unpublished) == 0
	if !r.inPlace {
		d.caveatf("Not every output is committed (%s), so the reference is a copy of those that were at commit %.12s, with a run's own for the rest.",
			named(unpublished), d.head)
	}
	return r, d.holdAgainstCommitted(ctx, r.Paths, fresh, p)
}

// holdAgainstCommitted refuses fresh outputs that differ from the published ones. Only the runs here say what may vary,
// or a published number could be masked as a time. The committed files may add a format, and the user's tolerance.
func (d replayDrafter) holdAgainstCommitted(ctx context.Context, committed, fresh compare.Paths, p *policy.Policy) error {
	d.Status("comparing with the committed outputs")
	report, err := compare.RunPaths(ctx, committed, fresh, p, compare.Options{Limits: d.runner.Limits})
	if err == nil && report.Verdict != compare.Match {
		if wider, draftErr := draft.Propose(ctx, []compare.Paths{committed, fresh}, d.draftOptions()); draftErr == nil && widen(p, wider.Policy) {
			report, err = compare.RunPaths(ctx, committed, fresh, p, compare.Options{Limits: d.runner.Limits})
		}
	}
	switch {
	case err != nil:
		return errors.Join(ctx.Err(), &Refusal{Reason: "the outputs cannot be compared with the committed ones: " + err.Error()})
	case report.Verdict == compare.Match:
		return nil
	}
	return &Refusal{
		Reason: fmt.Sprintf("the command's outputs differ from the committed %s", d.outputs), Comparison: report,
		Next: "commit what the command now makes; or, if only last digits differ, give --rel or --abs; or name only the files that it writes",
	}
}

// widen adds the formats and the tolerances of another policy, and reports whether any was new.
func widen(p, other *policy.Policy) (changed bool) {
	for name, format := range other.Formats {
		if _, has := p.Formats[name]; !has {
			if p.Formats == nil {
				p.Formats = map[string]policy.Format{}
			}
			p.Formats[name], changed = format, true
		}
	}
	for _, rule := range other.Vary {
		isSame := func(own policy.Vary) bool { return own.Every == rule.Every && slices.Equal(own.File, rule.File) }
		if rule.Every != "" && !slices.ContainsFunc(p.Vary, isSame) {
			p.Vary, changed = append(p.Vary, rule), true
		}
	}
	return changed
}

// refuseUnstorable stops at outputs that would not come back from a commit as they are.
func refuseUnstorable(outputs string) error {
	return filepath.WalkDir(outputs, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.EqualFold(entry.Name(), ".git") {
			return &Refusal{Reason: "the outputs hold a .git, which cannot be committed", Next: "give --outputs a folder without one"}
		}
		return err
	})
}

// foldersFor returns the folders that a command may expect to be there, so as to write the outputs.
func (p *project) foldersFor() (folders []string) {
	for _, output := range p.outputs {
		if info, err := os.Stat(p.inClone(output)); (err == nil && !info.IsDir()) || (err != nil && path.Ext(output) != "") {
			output = path.Dir(output)
		}
		folders = appendNew(folders, output)
	}
	for _, name := range p.survey.committed {
		folders = appendNew(folders, path.Dir(name))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "." || folder == claimpath.Work })
}
