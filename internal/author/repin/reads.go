package repin

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/document"
)

// refreshReads runs the claim of a manifest whose pins are fresh, and returns the manifest with the list of what it opened.
func (p *pinner) refreshReads(ctx context.Context, saved []byte) ([]byte, error) {
	c, err := p.claim(saved)
	if err != nil {
		return nil, err
	}
	if c.Schema == claim.SchemaFlywheel {
		return nil, fmt.Errorf("%s has no reads; to add them, change the schema to %s", c.Schema, claim.SchemaV1)
	}
	c.Folder = filepath.Dir(p.Manifest)
	result, entries, err := p.runner.RunForReads(ctx, c, p.Status)
	if errors.As(err, new(*runner.ResultError)) {
		return nil, asMismatch(fmt.Errorf("the claim could not be run, so what it reads is not known: %s", strings.TrimSpace(result.Reason+"\n"+result.Next)))
	} else if err != nil {
		return nil, asMismatch(err)
	}
	p.result.Ran = true
	if !result.OK {
		p.notef("the claim is %s: %s; once it passes, it may read more", result.Verdict, result.Reason)
	}
	changes := readsChanges(c.Reads, entries)
	if len(changes) == 0 {
		return saved, nil
	}
	p.result.Changes = append(p.result.Changes, changes...)
	doc, err := document.Parse(p.Manifest, saved)
	if err != nil {
		return nil, err
	}
	items := make([]string, len(entries))
	for i, entry := range entries {
		items[i] = quoted(entry)
	}
	e := &editor{doc: doc}
	e.setList("reads", items, "command")
	return e.saved(), nil
}

// readsChanges lists the entries that go, and then those that come. Their order in the manifest is no change.
func readsChanges(old, fresh []string) (changes []Change) {
	if old == nil && len(fresh) == 0 {
		return []Change{{Key: "reads", New: "[]"}}
	}
	for _, entry := range old {
		if !slices.Contains(fresh, entry) {
			changes = append(changes, Change{Key: "reads", Old: entry})
		}
	}
	for _, entry := range fresh {
		if !slices.Contains(old, entry) {
			changes = append(changes, Change{Key: "reads", New: entry})
		}
	}
	return changes
}
