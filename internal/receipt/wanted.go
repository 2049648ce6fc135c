package receipt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/reads"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/document"
)

// Wanted is the one manifest that receipts must be about.
type Wanted struct {
	claim *runner.Claim
	// digests are those of the file, and then of the file with other line endings.
	digests []string

	// The rest is for a manifest at HEAD. If head is empty, noHead says why.
	head   string
	noHead error
	// edited holds the committed files that have uncommitted changes.
	edited []source.Change
	// bookkeeping names the manifest and the signers' file, where they lie in the clone.
	bookkeeping []string
}

// Want reads the manifest at path. A change to the signers' file is none to the claim.
func Want(ctx context.Context, path, signersFile string) (*Wanted, error) {
	c, err := new(runner.Finder).Load(ctx, path)
	if err != nil {
		return nil, err
	}
	saved, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	w := &Wanted{claim: c}
	for _, variant := range lineEndVariants(saved) {
		w.digests = append(w.digests, fmt.Sprintf("%x", sha256.Sum256(variant)))
	}
	if c.Commit == "HEAD" {
		w.noHead = w.findHead(ctx, path, signersFile)
	}
	return w, nil
}

func (w *Wanted) findHead(ctx context.Context, bookkeeping ...string) error {
	clone := w.claim.Clone
	if clone == nil {
		return w.claim.NoClone
	}
	pending, err := clone.Changes(ctx)
	if err != nil {
		return err
	}
	for _, name := range pending.Modified {
		w.edited = append(w.edited, source.Change{Path: name})
	}
	for _, typed := range bookkeeping {
		if name, err := clone.Name(typed); err == nil {
			w.bookkeeping = append(w.bookkeeping, name)
		}
	}
	w.head, err = clone.Resolve(ctx, "HEAD")
	return err
}

// mismatch says why a statement is not about the wanted manifest and its commit.
func (w *Wanted) mismatch(ctx context.Context, s *Statement) error {
	switch i := slices.Index(w.digests, s.Manifest()); {
	case i > 0:
		return errors.New("it is for this manifest with other line endings (LF and CRLF); mark manifests '-text' in .gitattributes")
	case i < 0 || s.Predicate.ID != w.claim.ID:
		return fmt.Errorf("it is for another manifest than that of --claim (%.12s)", w.digests[0])
	case w.claim.Commit == "HEAD" && s.Commit() != "":
		return w.outdated(ctx, s)
	case w.claim.Commit != "HEAD" && s.Commit() != w.claim.Commit:
		return fmt.Errorf("it is not for the manifest's pinned commit (%.12s)", w.claim.Commit)
	}
	return nil
}

// outdated says why a receipt for a manifest at HEAD does not stand for the clone as it is now.
func (w *Wanted) outdated(ctx context.Context, s *Statement) error {
	if w.noHead != nil {
		return fmt.Errorf("the manifest is at HEAD, so only its clone can tell whether the receipt is for today's code: %w", w.noHead)
	}
	clone, signed := w.claim.Clone, s.Commit()
	if _, err := clone.Resolve(ctx, signed); err != nil {
		return fmt.Errorf("its commit %.12s is not in the clone, so what has changed since is not known; fetch that commit", signed)
	}
	diff, err := clone.Diff(ctx, signed, w.head)
	if err != nil {
		return err
	}
	reaches, why := w.claim.ReachedBy(ctx, w.head, diff), "which the claim may read"
	switch {
	case w.claim.Reads == nil:
		why = `and the manifest has no "reads" to say that the claim does not read it`
	case s.Predicate.Untraced:
		reaches, why = func(source.Change) bool { return true }, `and the signer's machine could not check the claim's "reads"`
	}
	for _, change := range diff.Changes {
		if reaches(change) && !w.isBookkeeping(ctx, change, signed) {
			return fmt.Errorf("%s has changed since its commit %.12s, %s", change.Path, signed, why)
		}
	}
	for _, change := range w.edited {
		if reaches(change) && !w.isBookkeeping(ctx, source.Change{Path: change.Path, Removed: true}, w.head) {
			return fmt.Errorf("%s has uncommitted changes, %s", change.Path, why)
		}
	}
	return nil
}

// isBookkeeping reports whether a change is to the manifest, whose digest the receipt holds, to the signers' file, or to
// a receipt or its signature. Those are known by what they hold, before and after, and only if the claim does not list them.
func (w *Wanted) isBookkeeping(ctx context.Context, change source.Change, since string) bool {
	if change.Link {
		return false
	}
	if slices.Contains(w.bookkeeping, change.Path) {
		return true
	}
	isSignature := strings.HasSuffix(change.Path, SignatureSuffix)
	if !isSignature && !strings.EqualFold(filepath.Ext(change.Path), ".json") || reads.Parse(w.claim.Reads).Has(change.Path) {
		return false
	}
	isReceiptAt := func(commit string) bool {
		text, err := w.claim.Clone.Stored(ctx, commit, change.Path)
		if err != nil {
			return false
		}
		if isSignature {
			_, err = parseSignature([]byte(text))
		} else {
			_, err = Parse([]byte(text))
		}
		return err == nil
	}
	return (change.Added || isReceiptAt(since)) && (change.Removed || isReceiptAt(w.head))
}
