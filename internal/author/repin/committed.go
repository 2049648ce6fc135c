package repin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/text/document"
)

// committed reads the bytes that the commit stores. Only {repo} is the working tree.
type committed struct {
	*pinner
	prepared *runner.PreparedClaim
}

func parse(text string) (claimpath.Path, error) {
	return claimpath.Parse(text, claimpath.Checkout, claimpath.Inputs, claimpath.Repo)
}

func (c *committed) content(ctx context.Context, text string) (pin.Content, error) {
	onDisk, err := c.prepared.Locate(text)
	if err != nil {
		return pin.Content{}, err
	}
	content, err := pin.Of(ctx, onDisk)
	if err != nil {
		err = fmt.Errorf("cannot pin %s at commit %.12s: %w", text, c.prepared.Commit(), err)
	}
	return content, err
}

func (c *committed) digest(ctx context.Context, field digestField) (string, error) {
	text := field.path
	if field.ofArchive {
		text, _, _ = strings.Cut(text, "//")
	}
	content, err := c.content(ctx, text)
	switch {
	case err != nil && field.key == "git_blob":
		return "", nil // its sha256 reports the problem
	case err != nil:
		return "", fmt.Errorf("%w; commit it, or take it out of the manifest", err)
	case content.Files != nil:
		return "", fmt.Errorf("%s is a folder, which has no %s; pin its files, or use listed_in", text, field.key)
	case field.key == "sha256":
		return content.SHA256, nil
	}
	onDisk, err := c.prepared.Locate(text)
	if err != nil {
		return "", err
	}
	return pin.GitBlob(ctx, onDisk)
}

// newPins returns a pin for each requested file that has none. A folder stands for its files.
func (c *committed) newPins(ctx context.Context, existing []claim.Pin) ([]claim.Pin, error) {
	pinned := map[claimpath.Path]bool{}
	for _, p := range existing {
		place, _ := parse(p.Path)
		pinned[place] = true
	}
	var added []claim.Pin
	for _, typed := range c.Paths {
		digests, err := c.requested(ctx, typed)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(digests)) {
			if place, _ := parse(name); !pinned[place] {
				pinned[place] = true
				added = append(added, claim.Pin{Path: name, SHA256: digests[name]})
			}
		}
	}
	return added, nil
}

// requested maps the files that a typed path stands for to their digests.
func (c *committed) requested(ctx context.Context, typed string) (map[string]string, error) {
	text, err := c.manifestPath(typed)
	if err != nil {
		return nil, err
	}
	content, err := c.content(ctx, text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; only what is committed can be pinned", err)
	case content.Files == nil:
		return map[string]string{text: content.SHA256}, nil
	case len(content.Files) == 0:
		return nil, fmt.Errorf("%s holds no file to pin", typed)
	}
	digests := map[string]string{}
	for name, digest := range content.Files {
		if !strings.HasSuffix(text, "//") {
			name = "/" + name
		}
		digests[text+name] = digest
	}
	return digests, nil
}

// manifestPath turns a path as typed into a path as a manifest has it.
func (c *committed) manifestPath(typed string) (string, error) {
	outer, inner, inArchive := strings.Cut(typed, "//")
	// A file of another repository is named from that repository's top.
	if !strings.HasPrefix(outer, "{") && c.cloneHolds {
		var err error
		outer, err = c.clone.Name(outer)
		if err != nil {
			return "", err
		}
	}
	text := path.Clean(outer)
	if inArchive {
		text += "//" + strings.Trim(inner, "/")
	}
	place, err := parse(text)
	if err == nil && place.Name == "." && place.Folder != claimpath.Inputs {
		err = errors.New("the commit already pins the whole checkout; name the files or folders that are evidence")
	}
	return text, err
}

func (c *committed) noteUncommitted(ctx context.Context, pins []claim.Pin) {
	if !c.cloneHolds {
		return
	}
	changes, err := c.clone.Changes(ctx)
	if err != nil {
		c.notef("%v", err)
	}
	for _, name := range changes.Modified {
		if slices.ContainsFunc(pins, func(p claim.Pin) bool {
			place, _ := parse(p.Path)
			place.InArchive = false
			return place.Covers(claimpath.Path{Folder: claimpath.Checkout, Name: name})
		}) {
			c.notef("%s has uncommitted changes, and its pin is of the committed bytes; to pin the changes, commit them first", name)
		}
	}
}

// noteLostControls warns of a control that the new evidence has left without its text.
func (c *committed) noteLostControls(controls []claim.Control) {
	for _, control := range controls {
		if control.Mutate == nil || control.Mutate.At != "" {
			continue
		}
		onDisk, err := c.prepared.Locate(control.Mutate.File)
		if err != nil {
			continue
		}
		if info, err := os.Stat(onDisk); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if text, err := document.ReadFile(onDisk); err == nil && !bytes.Contains(text, []byte(control.Mutate.Find)) {
			c.notef("a control's find %q is no longer in %s; mend it, or the claim will be UNPROVEN", control.Mutate.Find, control.Mutate.File)
		}
	}
}
