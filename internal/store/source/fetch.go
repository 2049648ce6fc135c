package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/store/cache"
)

// Request names a commit and says where it may come from.
type Request struct {
	// Repository is a URL, or "." for Clone.
	Repository string
	// Commit is a full SHA.
	Commit string
	// Tags are put in the checkout of a commit that comes from the remote. Build tools derive versions from them.
	Tags []Tag
	// Clone is looked in first. It may be nil.
	Clone *Clone
	// Offline forbids fetching.
	Offline bool
	// RemoteOnly is for a stranger's manifest: neither the repository nor a
	// submodule may be a path on this machine.
	RemoteOnly bool
	// Chosen is an address that the user gave, to which RemoteOnly does not apply.
	Chosen string
	// Without lists the folders of submodules that are to stay empty.
	Without []string
	// Keep also copies a commit of a URL from Clone into the cache, for a
	// machine that shares the cache and cannot see the clone.
	Keep bool
	// Progress, if not nil, is told what a fetch is doing. The text may come from the server.
	Progress func(string)
}

func (r Request) report(text string) {
	if r.Progress != nil {
		r.Progress(text)
	}
}

// Commit is a commit whose objects, and those of its submodules, are at hand.
// It is safe for concurrent use.
type Commit struct {
	cache   *cache.Cache
	request Request
	id      gitobject.ID

	mu    sync.Mutex
	parts []*part // the commit, then its submodules, each before its own
	// failed holds the places whose copy of a commit proved incomplete or damaged.
	failed    map[place]error
	refetched map[place]bool
	opened    []func()
}

// place is a commit in one objects folder.
type place struct {
	objects string
	id      gitobject.ID
}

// part is the commit of one repository, and where its objects are.
type part struct {
	place
	gitobject.Commit
	store   *gitobject.Store
	path    string // in the checkout, with a final slash unless it is the top
	address string // "" if only the user's clone is known to have it
	clone   *Clone // that the objects are in, or nil
	shallow string
	tags    string
}

// wanted is a part to be found.
type wanted struct {
	id   gitobject.ID
	path string
	// address is put off, since finding that of a clone takes a git process.
	address func() (string, error)
	clone   *Clone
}

// Fetch finds a commit and its submodules in the user's clone, else in the
// cache, else fetches them into the cache. Close the result when done with it.
func Fetch(ctx context.Context, c *cache.Cache, r Request) (*Commit, error) {
	id, ok := gitobject.ParseID(r.Commit)
	if !ok {
		return nil, fmt.Errorf("%q is not the full SHA of a commit", r.Commit)
	}
	if _, err := findGit(); err != nil {
		return nil, err
	}
	if r.Repository == "." && r.Clone == nil {
		return nil, fmt.Errorf(`the repository is ".", but the manifest is %w; run it from a clone of its repository`, ErrNoClone)
	} else if r.Repository != "." {
		if err := r.vet(r.Repository); err != nil {
			return nil, err
		}
	}
	commit := &Commit{cache: c, request: r, id: id, failed: map[place]error{}, refetched: map[place]bool{}}
	if _, err := commit.current(ctx); err != nil {
		commit.Close()
		return nil, c.Explain(err)
	}
	return commit, nil
}

func (r Request) vet(address string) error {
	return vetAddress(address, r.RemoteOnly && address != r.Chosen)
}

// Close lets the cache trim the commit's objects. Release its checkouts first.
func (c *Commit) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, release := range c.opened {
		release()
	}
	c.opened, c.parts = nil, nil
}

// unreadable is an error in reading the objects of one part.
type unreadable struct {
	place
	error
}

func (u unreadable) Unwrap() error { return u.error }

// blame marks an error that another copy of the part would not have.
func (p *part) blame(err error) error {
	if errors.Is(err, gitobject.ErrMissing) || errors.Is(err, gitobject.ErrDamaged) {
		return unreadable{p.place, err}
	}
	return err
}

// distrust reports whether err shows a new bad copy, so that trying again is of use.
func (c *Commit) distrust(err error) bool {
	bad, ok := errors.AsType[unreadable](err)
	if _, known := c.failed[bad.place]; !ok || known {
		return false
	}
	c.failed[bad.place], c.parts = bad.error, nil
	return true
}

// current returns the parts, finding them anew if one has been distrusted.
func (c *Commit) current(ctx context.Context) ([]*part, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	top := wanted{id: c.id, clone: c.request.Clone, address: func() (string, error) {
		if c.request.Repository == "." {
			return c.request.Clone.Origin(ctx), nil
		}
		return c.request.Repository, nil
	}}
	for c.parts == nil {
		parts, err := c.gather(ctx, top, 0)
		if err != nil && !c.distrust(err) {
			return nil, err
		}
		c.parts = parts
	}
	return c.parts, nil
}

// withParts calls use, and again with other copies if it finds a part unreadable.
func (c *Commit) withParts(ctx context.Context, use func([]*part) error) error {
	for {
		parts, err := c.current(ctx)
		if err != nil {
			return c.cache.Explain(err)
		}
		err = use(parts)
		c.mu.Lock()
		again := c.distrust(err)
		c.mu.Unlock()
		if !again {
			return c.cache.Explain(err)
		}
	}
}

// A SubmoduleError says why the submodule in a folder cannot be had.
type SubmoduleError struct {
	Folder string
	Cause  error
}

func (e *SubmoduleError) Error() string { return fmt.Sprintf("submodule %q: %v", e.Folder, e.Cause) }

func (e *SubmoduleError) Unwrap() error { return e.Cause }

func (c *Commit) gather(ctx context.Context, w wanted, depth int) ([]*part, error) {
	p, err := c.find(ctx, w)
	if err != nil && w.path != "" {
		return nil, &SubmoduleError{strings.TrimSuffix(w.path, "/"), err}
	} else if err != nil {
		return nil, err
	}
	submodules, err := c.submodules(ctx, p, w)
	if err != nil {
		return nil, p.blame(err)
	}
	parts := []*part{p}
	for _, sub := range submodules {
		below, err := c.gather(ctx, sub, depth+1)
		if err != nil {
			return nil, err
		}
		parts = append(parts, below...)
		if len(parts) > maxSubmodules || depth >= maxNesting {
			return nil, fmt.Errorf("the commit has over %d submodules, or nests them over %d deep", maxSubmodules, maxNesting)
		}
	}
	return parts, nil
}

func (c *Commit) find(ctx context.Context, w wanted) (*part, error) {
	var inClone error
	if w.clone != nil {
		p, err := c.findInClone(ctx, w)
		if p != nil || err != nil {
			return p, err
		}
		inClone = c.failed[place{w.clone.objects(), w.id}]
	}
	p, err := c.findInCache(ctx, w)
	if err != nil && inClone != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the clone %q has commit %s only in part (%w), and %w", w.clone.Top, w.id, inClone, err)
	}
	return p, err
}

// findInClone returns nil if the clone has no usable copy.
func (c *Commit) findInClone(ctx context.Context, w wanted) (*part, error) {
	at := place{w.clone.objects(), w.id}
	if _, distrusted := c.failed[at]; distrusted {
		return nil, nil
	}
	p := c.newPart(at, w)
	if !p.store.Has(w.id) {
		return nil, nil
	}
	p.clone, p.tags = w.clone, refReader{w.clone}.tags(ctx)
	p.shallow = linesText(strings.Fields(readLine(filepath.Join(w.clone.common, "shallow"))))
	err := p.load()
	if err == nil && p.store.Partial() {
		err = p.checkComplete(ctx)
	}
	if err == nil && c.request.Keep && c.request.Repository != "." {
		err = c.keep(ctx, p, w)
	}
	return p, p.blame(err)
}

func (c *Commit) findInCache(ctx context.Context, w wanted) (*part, error) {
	address, err := w.address()
	if err != nil {
		return nil, err
	}
	if address == "" {
		return nil, fmt.Errorf("the clone %q lacks commit %s and has no remote to fetch it from; check the manifest's commit", w.clone.Top, w.id)
	}
	if err := c.request.vet(address); err != nil {
		return nil, err
	}
	m, err := openMirror(ctx, c.cache, address, len(w.id))
	if err != nil {
		return nil, err
	}
	c.opened = append(c.opened, m.Close)
	at := place{m.objects(), w.id}
	suspect := c.failed[at] != nil && !c.refetched[at]
	c.refetched[at] = c.refetched[at] || suspect
	l, err := m.obtain(ctx, w.id, c.request, suspect)
	if err != nil {
		return nil, err
	}
	var tags string
	if w.path == "" {
		tags, err = m.obtainTags(ctx, w.id, c.request)
		if err != nil {
			return nil, err
		}
	}
	p := c.newPart(at, w)
	p.address, p.shallow, p.tags = address, linesText(l.Shallow), tags
	if slices.Contains(l.Shallow, w.id.String()) {
		p.shallow = linesText([]string{w.id.String()}) // the others are out of its reach
	}
	return p, p.blame(p.load())
}

func (c *Commit) newPart(at place, w wanted) *part {
	p := &part{place: at, store: gitobject.OpenStore(at.objects), path: w.path}
	c.opened = append(c.opened, p.store.Close)
	return p
}

func (p *part) load() (err error) {
	p.Commit, err = p.store.Commit(p.id)
	return err
}

// checkComplete looks for every file, without reading any.
func (p *part) checkComplete(ctx context.Context) error {
	files, err := p.list(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.mode != gitobject.ModeSubmodule && !p.store.Has(f.id) {
			return fmt.Errorf("the content of %q %w", f.path, gitobject.ErrMissing)
		}
	}
	return nil
}
