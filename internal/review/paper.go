package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/redact"
)

// A paper is the repository under review, checked out as it is stored. Whatever its source, its code is a stranger's.
type paper struct {
	*runner.Origin
	*experiment.Commit
	// isGit says that the source is a whole repository, so that a claim can name its commit.
	isGit bool
	// commit is the one that the files come from. A folder or an archive has none, and no past.
	commit string
	past
	// id tells the source from others of its name.
	id string
	// remote is where a clone came from, or is empty.
	remote string
	notes  []string
}

// An opener gets a source ready for review.
type opener struct {
	runner *runner.Runner
	// copied is where it puts the files of a source that is no whole repository.
	copied string
	status func(string)
	paper  *paper
}

// openPaper takes a Git URL with an optional @REV, a clone or a folder of one, another folder or an archive. scratch is an empty folder.
func openPaper(ctx context.Context, claimRunner *runner.Runner, name, scratch string, status func(string)) (p *paper, err error) {
	p = &paper{isGit: true}
	o := opener{claimRunner, filepath.Join(scratch, "source"), status, p}
	if runner.IsURL(name) {
		address, _ := runner.SplitRevision(name)
		p.id = idOfPlace(cmp.Or(localPath(name), redact.Address(address)))
	} else if name, err = o.asRepository(ctx, name); err != nil {
		return nil, err
	}
	status("fetching the repository")
	p.Origin, err = o.open(ctx, name, p.isGit)
	if err != nil {
		return nil, err
	}
	p.Commit, err = experiment.OpenCommit(p.Origin.Top())
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// open checks a repository out. If it is the paper's own, it notes the commit.
func (o opener) open(ctx context.Context, url string, isOwn bool) (*runner.Origin, error) {
	offline := o.runner.Offline && !strings.HasPrefix(url, "file:")
	origin, lacking, err := runner.OpenPartOfOrigin(ctx, o.runner.Cache, url, offline, o.status)
	if err != nil || !isOwn {
		return origin, err
	}
	for _, why := range lacking {
		o.paper.notes = append(o.paper.notes, why.Error())
	}
	o.paper.commit, o.paper.fetch = origin.Commit(), origin.History(ctx, o.runner.Cache, offline, lastCommits)
	o.paper.committed, err = origin.CommitTime(ctx)
	if err != nil {
		origin.Close()
	}
	return origin, err
}

// Close removes the checkout and the history.
func (p *paper) Close() {
	p.Origin.Close()
	if p.fetched != nil {
		p.fetched.Close()
	}
}

// idOfPlace is the same for two spellings of one path or address, and tells nothing of the reviewer's home folder.
func idOfPlace(place string) string {
	if resolved, err := filepath.EvalSymlinks(place); err == nil {
		place = resolved
	}
	place = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(redact.Own(nil)(place)), "/"), ".git")
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(place)))
}

// asRepository returns the URL of a clone, or of a repository that it makes of the source's files.
func (o opener) asRepository(ctx context.Context, name string) (string, error) {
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
	p, top := o.paper, o.copied
	p.id = idOfPlace(path)
	clone, notInClone := source.FindClone(ctx, path)
	if notInClone == nil && clone.Top == path {
		o.noteChanges(ctx, clone, ".")
		p.remote = redact.Links(clone.Origin(ctx))
		return runner.FileURL(path), nil
	}
	o.status("copying the files")
	p.isGit = false
	switch {
	case !info.IsDir():
		var archive experiment.Version
		if archive, err = experiment.Measure(ctx, name, path); err == nil {
			p.id = archive.SHA256[:len(p.id)]
			top, err = unpack(ctx, path, o.copied, o.runner.Limits)
		}
	case notInClone == nil:
		err = o.copyAsCommitted(ctx, clone, path)
	default:
		err = snapshot.Copy(o.copied, path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	return runner.FileURL(top), source.Import(ctx, top)
}

// copyAsCommitted copies a folder of a clone as HEAD has it, since the reviewer's own trial run may have overwritten a result.
// A folder that is not tracked is copied as it is.
func (o opener) copyAsCommitted(ctx context.Context, clone *source.Clone, path string) error {
	folder, err := filepath.Rel(clone.Top, path)
	if err != nil {
		return err
	}
	if !clone.HasFolder(ctx, "HEAD", filepath.ToSlash(folder)) {
		return snapshot.Copy(o.copied, path)
	}
	origin, err := o.open(ctx, runner.FileURL(clone.Top), true)
	if err != nil {
		return err
	}
	defer origin.Close()
	o.paper.folder = filepath.ToSlash(folder) + "/"
	o.noteChanges(ctx, clone, filepath.ToSlash(folder))
	return snapshot.Copy(o.copied, filepath.Join(origin.Top(), folder))
}

func (o opener) noteChanges(ctx context.Context, clone *source.Clone, folder string) {
	changes, _ := clone.Changes(ctx) // It is only a note.
	if slices.ContainsFunc(slices.Concat(changes.Modified, changes.New), func(name string) bool { return claimpath.Within(strings.TrimSuffix(name, "/"), folder) }) {
		o.paper.notes = append(o.paper.notes, "The clone has uncommitted changes, which were not reviewed.")
	}
}

// publicAddress is the repository as the dossier's claim names it: with no password, and with no home folder of the reviewer's.
func (p *paper) publicAddress() string {
	address := p.Address()
	if path := localPath(address); path != "" {
		if below, inHome := strings.CutPrefix(redact.Own(nil)(path), "~"); inHome {
			return runner.InHome + strings.TrimPrefix(runner.FileURL(below), "file:///")
		}
	}
	if strings.HasPrefix(address, "ssh:") { // An ssh user is no secret, and is needed.
		return address
	}
	return strings.TrimSuffix(redact.Links(address), "?...")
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
