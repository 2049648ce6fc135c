package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner/reads"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/store/source"
)

// Baseline tells which claims the changes since a revision can affect. When in doubt, one is affected.
type Baseline struct {
	Rev string

	commits map[*source.Clone]string
	changes map[changeScope]source.Diff
}

// changeScope is a clone, and a claim's commit in it: HEAD or that of --at.
type changeScope struct {
	clone  *source.Clone
	commit string
}

// Unaffected says why no change can affect the claim, or returns "" if one may.
// An error means that the revision, or the changes since, cannot be found.
func (b *Baseline) Unaffected(ctx context.Context, c *Claim) (string, error) {
	if c.Clone == nil || c.Origin != nil {
		return "", nil
	}
	base, err := b.commit(ctx, c.Clone)
	if err != nil || c.usesRepo() || !c.manifestIsAsAt(ctx, base) {
		return "", err
	}
	if c.Commit != "HEAD" && c.At == "" {
		return fmt.Sprintf("its manifest is unchanged since %s, and pins commit %.12s", b.Rev, c.Commit), nil
	}
	// Only a list that runs are held to says what a claim depends on, and they are not held to it where nothing is traced.
	if c.Reads == nil || !trace.Supported {
		return "", nil
	}
	diff, err := b.changesTo(ctx, c, base)
	switch {
	case err != nil && c.At != "": // that commit may be yet to fetch
		return "", ctx.Err()
	case err != nil || reads.Parse(c.Reads).HasHistory() || slices.ContainsFunc(diff.Changes, c.ReachedBy(ctx, c.Commit, diff)):
		return "", err
	}
	return "its manifest and all that it reads are unchanged since " + b.Rev, nil
}

func (b *Baseline) commit(ctx context.Context, clone *source.Clone) (string, error) {
	if b.commits == nil {
		b.commits, b.changes = map[*source.Clone]string{}, map[changeScope]source.Diff{}
	}
	if b.commits[clone] == "" {
		commit, err := clone.Resolve(ctx, b.Rev)
		if err != nil {
			return "", fmt.Errorf("%w; a shallow clone must fetch it first", err)
		}
		b.commits[clone] = commit
	}
	return b.commits[clone], nil
}

func (b *Baseline) changesTo(ctx context.Context, c *Claim, base string) (source.Diff, error) {
	scope := changeScope{c.Clone, c.Commit}
	if changes, ok := b.changes[scope]; ok {
		return changes, nil
	}
	target, err := c.Clone.Resolve(ctx, c.Commit)
	if err != nil {
		return source.Diff{}, err
	}
	changes, err := c.Clone.Diff(ctx, base, target)
	if err == nil && c.Commit == "HEAD" {
		// The run will not see uncommitted files, but it says so, where a skip would call them unchanged.
		var pending source.Changes
		pending, err = c.Clone.Changes(ctx)
		for _, name := range slices.Concat(pending.Modified, pending.New) {
			changes.Changes = append(changes.Changes, source.Change{Path: path.Clean(name)})
		}
	}
	if err == nil {
		b.changes[scope] = changes
	}
	return changes, err
}

// manifestIsAsAt holds the bytes that were read against a commit's, so uncommitted
// changes count. Line endings do not, since core.autocrlf changes them all.
func (c *Claim) manifestIsAsAt(ctx context.Context, commit string) bool {
	folder, err := resolvedAbs(filepath.Dir(c.Path))
	if err != nil {
		return false
	}
	name, err := filepath.Rel(c.Clone.Top, filepath.Join(folder, filepath.Base(c.Path)))
	if err != nil {
		return false
	}
	stored, err := c.Clone.Stored(ctx, commit, filepath.ToSlash(name))
	return err == nil && slices.ContainsFunc([]string{stored, strings.ReplaceAll(stored, "\n", "\r\n")}, func(text string) bool {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) == c.SHA256
	})
}

// ReachedBy returns a test of whether one of the changes that lead to a commit can alter what the claim does.
// Every change reaches a claim that has no reads, or that reads what no list of files can name.
func (c *Claim) ReachedBy(ctx context.Context, commit string, diff source.Diff) func(source.Change) bool {
	opens, named := reads.Parse(c.Reads), reads.Parse(append(inCheckout(c.namedPaths()), ".gitmodules", ".lfsconfig"))
	// A symlink may lead to any of the changes.
	leadsElsewhere := func(symlink string) bool { return opens.LeadsThrough(symlink) || named.LeadsThrough(symlink) }
	if c.Reads == nil || c.usesRepo() || opens.HasHistory() || slices.ContainsFunc(diff.Symlinks, leadsElsewhere) {
		return func(source.Change) bool { return true }
	}
	arguments, mayLookFor := c.arguments(), c.mayLookFor(ctx, commit, diff)
	return func(change source.Change) bool {
		// A trace has a link's target and not the link. Nor has it a file that a command only asks about, as "test -s" does.
		return change.Link || opens.Has(change.Path) || named.Has(change.Path) || anyContains(arguments, change.Path) ||
			change.SeenIn == "." || change.SeenIn != "" && (opens.LooksIn(change.SeenIn) || mayLookFor(change.Path))
	}
}

// mayLookFor returns a test of whether the claim may ask for a file that came or went, as for optional settings.
// No list of what it opened can hold one that was not there, so this goes by whether it names the file or its folder.
func (c *Claim) mayLookFor(ctx context.Context, commit string, diff source.Diff) func(name string) bool {
	wordsFor := func(name string) []string {
		folder := path.Base(path.Dir(name))
		return []string{path.Base(name), folder + "/", `"` + folder + `"`, "'" + folder + "'"}
	}
	var words []string
	for _, change := range diff.Changes {
		if change.SeenIn != "" {
			words = append(words, wordsFor(change.Path)...)
		}
	}
	if len(words) == 0 || len(c.Reads) == 0 {
		return func(string) bool { return false }
	}
	named, err := c.Clone.WordsIn(ctx, commit, words, inCheckout(c.Reads))
	return func(name string) bool {
		return err != nil || slices.ContainsFunc(wordsFor(name), func(word string) bool { return named[word] })
	}
}

// namedPaths are all the manifest's fields that hold a path. Recheck itself reads those, outside any trace.
func (c *Claim) namedPaths() []string {
	paths := append(c.paths(), c.Environment.Lock)
	for _, input := range c.Inputs {
		paths = append(paths, input.Path)
	}
	for _, result := range c.Results {
		if result.Stated != nil {
			paths = append(paths, result.Stated.File)
		}
	}
	if r := c.Replay; r != nil {
		paths = slices.AppendSeq(slices.Concat(paths, r.Regenerate, r.Reference.Trees, []string{r.Policy, r.Reference.Tree}), maps.Values(r.Reference.With))
	}
	return slices.DeleteFunc(paths, func(text string) bool { return text == "" || isStream(text) })
}

// inCheckout keeps the paths that lie in the checkout, as Git names them. Of a path into an archive it keeps the archive.
func inCheckout(paths []string) []string {
	var names []string
	for _, text := range paths {
		if p := claimpath.Accepted(text); p.Folder == claimpath.Checkout {
			names = append(names, p.Name)
		}
	}
	return names
}

// arguments are the texts that commands are given.
func (c *Claim) arguments() []string {
	texts := slices.Concat(slices.Concat(c.Setup...), c.Command)
	for _, control := range c.Controls {
		texts = append(texts, control.Command...)
	}
	for _, value := range c.Env {
		if value != nil {
			texts = append(texts, *value)
		}
	}
	return texts
}
