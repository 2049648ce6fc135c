package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/source"
)

// Handover is a claim on its way to another machine that shares the cache.
// Nothing that changes in the meantime can make it another claim.
type Handover struct {
	Path string
	// Folder is the absolute path of the manifest's folder.
	Folder string
	// Manifest holds the bytes that were read.
	Manifest []byte
	// Clone is the top of the clone that holds the manifest, if any.
	Clone string
	// Origin stands in for Clone, as URL@SHA, if the claim is a stranger's.
	Origin string
	// OriginTags are the tags that the origin's commit had.
	OriginTags []source.Tag
	// OriginWithout lists its submodules that stay empty.
	OriginWithout []string
	// Commit is the SHA to check, also where the manifest says HEAD.
	Commit string
	At     string
	Notes  []string
}

// SHA256 is the digest of the manifest.
func (h Handover) SHA256() string {
	sum := sha256.Sum256(h.Manifest)
	return hex.EncodeToString(sum[:])
}

// Identity is the same in two runs only if they mean the same manifest, unchanged.
func (c *Claim) Identity() []string {
	if c.Origin != nil {
		return []string{c.Origin.address, c.Path, c.SHA256, c.At}
	}
	path, err := resolvedAbs(c.Path)
	if err != nil {
		path = c.Path
	}
	return []string{path, c.SHA256, c.At}
}

// head is a clone's HEAD as first seen, so that all claims of a run are handed over at one commit.
type head struct {
	once sync.Once
	revision
	err error
}

func (r *Runner) headOf(ctx context.Context, c *Claim) *head {
	known, _ := r.heads.LoadOrStore(c.Clone.Top, &head{})
	h := known.(*head)
	h.once.Do(func() {
		h.revision, h.err = describeClone(ctx, c)
	})
	return h
}

// CommitOf returns the SHA at which this run hands the claim over.
func (r *Runner) CommitOf(ctx context.Context, c *Claim) (string, error) {
	if c.Commit != "HEAD" {
		return c.Commit, nil
	}
	if c.Clone == nil {
		return "", c.checkClone()
	}
	h := r.headOf(ctx, c)
	return h.sha, h.err
}

// HandOver fetches and verifies a claim's commit, inputs and packages, into the cache, and runs nothing.
// What it learns goes into result, for the case that the claim gets no further.
func (r *Runner) HandOver(ctx context.Context, c *Claim, result *Result, status func(string)) (h Handover, err error) {
	if err := c.checkClone(); err != nil {
		return h, err
	}
	h = Handover{Path: c.Path, Manifest: c.saved, At: c.At}
	h.Folder, err = filepath.Abs(c.Folder)
	if err != nil {
		return h, err
	}
	h.Commit, err = r.CommitOf(ctx, c)
	if err != nil {
		return h, err
	}
	if c.Origin != nil {
		h.Origin, h.OriginTags, h.OriginWithout = c.Origin.address+"@"+c.Origin.sha, c.Origin.tags, c.Origin.without
	} else if c.Clone != nil {
		h.Clone = c.Clone.Top
	}
	if c.Commit == "HEAD" {
		h.Notes = r.headOf(ctx, c).notes
	}
	result.Commit, result.Notes = h.Commit, slices.Clone(h.Notes)
	if c.Origin != nil {
		// The job opens the origin too. Using it now marks it as needed.
		if err := r.prefetchCommit(ctx, c.Origin.request(source.Request{Repository: ".", Commit: c.Origin.sha, Offline: true})); err != nil {
			return h, err
		}
	}
	if err := r.prefetchCommit(ctx, r.sourceRequest(c, h.Commit, status)); err != nil {
		return h, err
	}
	if err := r.inputFetcher(c, status).prefetch(ctx); err != nil {
		return h, err
	}
	return h, r.prefetchEnvironment(ctx, c, h.Commit, status)
}

func (r *Runner) prefetchCommit(ctx context.Context, request source.Request) error {
	request.Keep = true
	commit, err := source.Fetch(ctx, r.Cache, request)
	if err == nil {
		commit.Close()
	}
	return err
}

// TakeTurnElsewhere waits until a claim may be handed over, and returns what ends its turn. Machines
// that share a cache share more, so a setup that the user lets write outside its folders runs alone.
func (r *Runner) TakeTurnElsewhere(c *Claim, status func(string)) (done func()) {
	status("waiting for its turn")
	return r.turn(len(c.Setup) > 0 && (r.Sandbox.Mode == sandbox.Off || len(r.Sandbox.Grants.Write) > 0))
}

// TakeOver rechecks a claim that another machine handed over.
func (r *Runner) TakeOver(ctx context.Context, h Handover) (*Claim, *Result, error) {
	manifest, err := claim.Parse(h.Path, h.Manifest)
	if err != nil {
		return nil, nil, err
	}
	c := &Claim{Manifest: manifest, Path: h.Path, Folder: h.Folder, SHA256: h.SHA256(), saved: h.Manifest, NoClone: source.ErrNoClone}
	if h.At != "" {
		c.MoveTo(h.At)
	}
	c.Commit = h.Commit
	if h.Clone != "" {
		c.Clone, c.NoClone = sameClone(ctx, h.Clone)
	}
	if h.Origin != "" {
		c.Origin, err = openOrigin(ctx, r.Cache, h.Origin, source.Request{Offline: r.Offline, Tags: h.OriginTags, Without: h.OriginWithout})
		if err != nil {
			return nil, nil, err
		}
		defer c.Origin.Close()
		c.Clone, c.Folder = c.Origin.clone, filepath.Join(c.Origin.clone.Top, ClaimsFolder)
	}
	result := r.Check(ctx, c, func(string) {})
	result.Notes = slices.Concat(h.Notes, result.Notes)
	return c, result, nil
}

func sameClone(ctx context.Context, top string) (*source.Clone, error) {
	if !exists(filepath.Join(top, ".git")) {
		return nil, fmt.Errorf("the node cannot see the clone %s; move it to a file system that the nodes share", top)
	}
	return source.FindClone(ctx, top)
}
