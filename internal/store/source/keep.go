package source

import (
	"context"
	"fmt"
	"path/filepath"
)

// keep copies a part from the user's clone into the mirror of its repository.
func (c *Commit) keep(ctx context.Context, p *part, w wanted) error {
	address, err := w.address()
	if err != nil {
		return err
	}
	m, err := openMirror(ctx, c.cache, address, len(p.id))
	if err != nil {
		return err
	}
	c.opened = append(c.opened, m.Close)
	done, err := m.Edit(ctx, nil)
	if err != nil {
		return err
	}
	defer done()
	l, _, err := m.heal(false)
	if err != nil || m.holds(l, p.id) {
		return err
	}
	c.request.report("copying commit " + p.id.String() + " into the cache")
	_, err = m.fill(ctx, l, p.id, c.request, func(rm *remote) error { return rm.copyPart(ctx, p) })
	if err != nil {
		return fmt.Errorf("cannot copy commit %s from the clone %q into the cache: %w", p.id, p.clone.Top, err)
	}
	return nil
}

// copyPart packs the part and its history, reading the clone as an alternate.
func (rm *remote) copyPart(ctx context.Context, p *part) error {
	shallow := p.shallow
	if p.store.Partial() {
		shallow = linesText([]string{p.id.String()}) // only this commit is known to be complete
	}
	err := rm.write(map[string]string{
		"objects/info/alternates": alternatesText(p.store.Dirs()),
		"packed-refs":             p.id.String() + " refs/heads/main\n",
		"shallow":                 shallow,
	})
	if err != nil {
		return err
	}
	return rm.git(ctx, nil, "pack-objects", "--all", "--progress", "--delta-base-offset", filepath.Join(rm.gitDir, "objects", "pack", "pack"))
}
