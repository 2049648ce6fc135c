package review

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/source"
)

// A paper is the repository under review, checked out as it is stored. Whatever its source, its code is a stranger's.
type paper struct {
	*runner.Origin
	// isGit says that the source has commits of its own, so that a claim can name one.
	isGit bool
	// sizes holds the size of each regular file, by its slash-separated name.
	sizes map[string]int64
	notes []string
}

// openPaper takes a Git URL with an optional @REV, a clone, a folder or an archive. scratch is an empty folder.
func openPaper(ctx context.Context, claimRunner *runner.Runner, name, scratch string, status func(string)) (p *paper, err error) {
	p = &paper{isGit: true}
	if !runner.IsURL(name) {
		name, err = p.asRepository(ctx, name, filepath.Join(scratch, "source"), claimRunner.Limits, status)
		if err != nil {
			return nil, err
		}
	}
	status("fetching the repository")
	p.Origin, err = runner.OpenOrigin(ctx, claimRunner.Cache, name, claimRunner.Offline && !strings.HasPrefix(name, "file:"), status)
	if err != nil {
		return nil, err
	}
	p.sizes, err = regularFiles(p.Top())
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// asRepository returns the URL of a clone, or of a repository that it makes in copied.
func (p *paper) asRepository(ctx context.Context, name, copied string, limits compare.Limits, status func(string)) (string, error) {
	path, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", fmt.Errorf("%q is no Git URL, folder or archive: %w", name, err)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if clone, err := source.FindClone(ctx, path); err == nil && clone.Top == path {
		if dirty, _ := clone.Dirty(ctx); dirty {
			p.notes = append(p.notes, "The clone has uncommitted changes, which were not reviewed.")
		}
		return fileURL(path), nil
	}
	status("copying the files")
	p.isGit = false
	if info.IsDir() {
		err = snapshot.Copy(copied, path)
	} else {
		copied, err = unpack(ctx, path, copied, limits)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	return fileURL(copied), source.Import(ctx, copied)
}

// fileURL escapes any @ in the path, so that it is not taken for a revision.
func fileURL(path string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return strings.ReplaceAll(u.String(), "@", "%40")
}

// unpack returns the archive's top: the one folder in it, if that is all that it holds.
func unpack(ctx context.Context, archive, folder string, limits compare.Limits) (top string, err error) {
	if err := tree.Unpack(ctx, archive, "", folder, tree.Limits{Members: limits.Members, Bytes: limits.Bytes}); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(folder)
	// The Finder adds these to what it packs.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "__MACOSX" || e.Name() == ".DS_Store" })
	if len(entries) == 1 && entries[0].IsDir() {
		return filepath.Join(folder, entries[0].Name()), err
	}
	return folder, err
}

func (p *paper) has(name string) bool {
	_, ok := p.sizes[name]
	return ok
}

func (p *paper) names() []string { return slices.Sorted(maps.Keys(p.sizes)) }

func (p *paper) path(name string) string { return filepath.Join(p.Top(), name) }
