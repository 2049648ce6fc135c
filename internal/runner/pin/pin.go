// Package pin checks that files, folders and what is inside archives are the bytes that a manifest pins.
package pin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
)

// Result is the outcome of one pin.
type Result struct {
	Path string `json:"path"`
	// SHA256 is the digest that was seen; see Content.
	SHA256  string `json:"sha256,omitempty"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
}

// Checker checks pins, and remembers the digests that it first saw.
type Checker struct {
	locate func(path string) (string, error)
	seen   map[string]Content
}

// NewChecker takes the function that finds a manifest's path on disk.
func NewChecker(locate func(path string) (string, error)) *Checker {
	return &Checker{locate: locate, seen: map[string]Content{}}
}

// Check gives a result for each pin. An error means that a pin could not be checked.
func (c *Checker) Check(ctx context.Context, pins []claim.Pin) ([]Result, error) {
	var results []Result
	for _, p := range pins {
		err := c.check(ctx, p)
		result := Result{Path: p.Path, SHA256: c.seen[p.Path].SHA256, OK: err == nil}
		if errors.As(err, new(badEvidence)) {
			result.Problem = err.Error()
		} else if err != nil {
			return results, fmt.Errorf("cannot check the pin of %s: %w", p.Path, err)
		}
		results = append(results, result)
	}
	return results, nil
}

// Changed lists the paths that no longer hold what Check saw there.
func (c *Checker) Changed(ctx context.Context) ([]string, error) {
	var changed []string
	for _, path := range slices.Sorted(maps.Keys(c.seen)) {
		onDisk, err := c.locate(path)
		if err != nil {
			changed = append(changed, path)
			continue
		}
		now, err := Of(ctx, onDisk)
		if err != nil && !errors.As(err, new(badEvidence)) {
			return changed, fmt.Errorf("cannot check the pin of %s again: %w", path, err)
		}
		if first := c.seen[path]; err != nil || !now.equal(first) {
			changed = append(changed, path)
		}
	}
	return changed, nil
}

func (c Content) equal(other Content) bool {
	return c.SHA256 == other.SHA256 && (c.Files == nil) == (other.Files == nil) && maps.Equal(c.Files, other.Files)
}

// pinned is a manifest's path, and what it held when first seen.
type pinned struct {
	Content
	onDisk string
}

func (c *Checker) see(ctx context.Context, path string) (pinned, error) {
	onDisk, err := c.locate(path)
	if err != nil {
		return pinned{}, err
	}
	content, ok := c.seen[path]
	if !ok {
		content, err = Of(ctx, onDisk)
		if err != nil {
			return pinned{}, err
		}
		c.seen[path] = content
	}
	return pinned{content, onDisk}, nil
}

func (c *Checker) check(ctx context.Context, p claim.Pin) error {
	subject, err := c.see(ctx, p.Path)
	switch {
	case err != nil:
		return err
	case p.ListedIn != nil:
		return c.checkListed(ctx, subject, *p.ListedIn)
	case p.SameAs != "":
		return c.checkSame(ctx, subject, p.SameAs)
	}
	if err := subject.hasDigest(ctx, p.SHA256); err != nil || p.GitBlob == "" {
		return err
	}
	blob, err := GitBlob(ctx, subject.onDisk)
	if err == nil && blob != p.GitBlob {
		return badEvidencef("expected git_blob %s, saw %s", p.GitBlob, blob)
	}
	return err
}

func (c *Checker) checkSame(ctx context.Context, subject pinned, path string) error {
	twin, err := c.see(ctx, path)
	switch {
	case err != nil:
	case twin.onDisk == subject.onDisk:
		err = errors.New("it is the pinned path itself, through a symlink, so the pin could never fail")
	case twin.Files != nil:
		err = subject.hasFiles(twin.Files)
	default:
		err = subject.hasDigest(ctx, twin.SHA256)
	}
	if err != nil {
		return fmt.Errorf("same_as %s: %w", path, err)
	}
	return nil
}

func (p pinned) hasDigest(ctx context.Context, want string) error {
	switch {
	case p.Files != nil:
		return badEvidencef("expected a file, saw a folder")
	case p.SHA256 != want:
		return badEvidencef("expected sha256 %s, saw %s%s", want, p.SHA256, lineEndHint(ctx, p.onDisk, want))
	}
	return nil
}

func (p pinned) hasFiles(want map[string]string) error {
	const mostShown = 5
	if p.Files == nil {
		return badEvidencef("expected a folder, saw a file")
	}
	var differences []string
	for name, digest := range want {
		if seen, ok := p.Files[name]; !ok {
			differences = append(differences, name+" is missing")
		} else if seen != digest {
			differences = append(differences, fmt.Sprintf("%s: expected sha256 %s, saw %s", name, digest, seen))
		}
	}
	for name := range p.Files {
		if _, ok := want[name]; !ok {
			differences = append(differences, name+" is not listed")
		}
	}
	if len(differences) == 0 {
		return nil
	}
	slices.Sort(differences)
	if more := len(differences) - mostShown; more > 0 {
		differences = append(differences[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return badEvidencef("%s", strings.Join(differences, "; "))
}
