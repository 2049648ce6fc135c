package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

const (
	maxSubmodules = 1000
	maxNesting    = 16
)

// declaration is one section of .gitmodules. Its other settings are ignored.
type declaration struct{ path, url, update string }

// submodules lists those that the part both records and declares, and that git would fetch.
func (c *Commit) submodules(ctx context.Context, p *part, parent wanted) ([]wanted, error) {
	declared, err := p.declarations(ctx)
	if err != nil {
		return nil, err
	}
	var found []wanted
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		d := declared[name]
		entry, err := p.store.Lookup(p.Tree, d.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		sub := wanted{id: entry.ID, path: p.path + d.path + "/"}
		isRepeat := slices.ContainsFunc(found, func(w wanted) bool { return w.path == sub.path })
		if entry.Mode != gitobject.ModeSubmodule || d.url == "" || d.update == "none" || isRepeat || slices.Contains(c.request.Without, p.path+d.path) {
			continue
		}
		if !c.request.RemoteOnly {
			sub.clone = parent.clone.submodule(name, d.path)
		}
		sub.address = func() (string, error) { return d.address(parent) }
		found = append(found, sub)
	}
	return found, nil
}

func (d declaration) address(parent wanted) (string, error) {
	if !isRelativeAddress(d.url) {
		return d.url, nil
	}
	base, err := parent.address()
	if err != nil {
		return "", err
	}
	if base == "" {
		base = parent.clone.Top
	}
	return joinAddress(base, d.url)
}

func (p *part) declarations(ctx context.Context) (map[string]declaration, error) {
	entry, err := p.store.Lookup(p.Tree, ".gitmodules")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if entry.Mode != gitobject.ModeFile && entry.Mode != gitobject.ModeExecutable {
		return nil, nil
	}
	text, err := p.store.Read(entry.ID, gitobject.KindBlob)
	if err != nil {
		return nil, err
	}
	listing, err := ask(ctx, "", text, "--git-dir", os.DevNull, "config", "--no-includes", "--file", "-", "--null", "--list")
	if err != nil {
		return nil, fmt.Errorf("cannot read %q of commit %s: %w", p.path+".gitmodules", p.id, err)
	}
	declared := map[string]declaration{}
	for _, s := range parseSettings(listing) {
		key, inSection := strings.CutPrefix(s.key, "submodule.")
		dot := strings.LastIndexByte(key, '.')
		if !inSection || dot < 0 {
			continue
		}
		d := declared[key[:dot]]
		switch key[dot+1:] {
		case "path":
			d.path = path.Clean(s.value)
		case "url":
			d.url = s.value
		case "update":
			d.update = s.value
		default:
			continue
		}
		declared[key[:dot]] = d
	}
	return declared, nil
}
