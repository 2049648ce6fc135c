package runner

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/redact"
)

// IsURL reports whether a name that the user typed is a repository's URL, such as
// https://example.org/a.git or git@example.org:a.git, and no file or id.
func IsURL(name string) bool {
	before, after, colon := strings.Cut(name, ":")
	if !colon || before == "" || strings.ContainsAny(before, `/\`) || filepath.VolumeName(name) != "" {
		return false
	}
	if strings.HasPrefix(after, "//") {
		return true
	}
	_, err := os.Lstat(name)
	return err != nil && strings.ContainsAny(before, "@.")
}

// SplitRevision takes URL@REV apart. An @ before the host, or at the start of a name, is part of the URL.
func SplitRevision(name string) (address, rev string) {
	_, path, _ := strings.Cut(name, ":")
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		_, path, _ = strings.Cut(rest, "/")
	}
	for i := 1; i < len(path); i++ {
		if path[i] == '@' && (path[i-1] != '/' || !strings.Contains(path[i:], "/")) {
			return name[:len(name)-len(path)+i], path[i+1:]
		}
	}
	return name, "HEAD"
}

// An Origin is a repository that the user named by its URL, checked out for as long as its claims
// are in use. Those are a stranger's, and may not reach into this machine.
type Origin struct {
	address  string
	sha      string
	tags     []source.Tag
	commit   *source.Commit
	scratch  *cache.Scratch
	checkout *source.Checkout
	clone    *source.Clone
	// without lists the submodules that stay empty.
	without []string
}

// OpenOrigin fetches URL[@REV]. Close the result when its claims are done with.
func OpenOrigin(ctx context.Context, store *cache.Cache, name string, offline bool, progress func(string)) (*Origin, error) {
	return openOrigin(ctx, store, name, source.Request{Offline: offline, Progress: progress})
}

// OpenPartOfOrigin is OpenOrigin that leaves a submodule empty if it cannot be had, and says why.
func OpenPartOfOrigin(ctx context.Context, store *cache.Cache, name string, offline bool, progress func(string)) (_ *Origin, lacking []error, err error) {
	request := source.Request{Offline: offline, Progress: progress}
	for {
		origin, err := openOrigin(ctx, store, name, request)
		lost, isLost := errors.AsType[*source.SubmoduleError](err)
		if !isLost || ctx.Err() != nil || cache.IsDiskFull(err) {
			return origin, lacking, err
		}
		request.Without, lacking = append(request.Without, lost.Folder), append(lacking, lost)
	}
}

// openOrigin also takes the tags that a SHA is known to have, in its request.
func openOrigin(ctx context.Context, store *cache.Cache, name string, request source.Request) (_ *Origin, err error) {
	address, rev := SplitRevision(name)
	o := &Origin{address: address, without: request.Without}
	if rev == "" {
		return nil, fmt.Errorf("%s is followed by @ and no revision; give a branch, a tag or a full SHA", o)
	}
	defer func() {
		if err != nil {
			o.Close()
		}
	}()
	request.Repository = "."
	request, err = source.Pin(ctx, store, o.request(request), rev)
	if err != nil {
		return nil, err
	}
	o.sha, o.tags = request.Commit, request.Tags
	o.commit, err = source.Fetch(ctx, store, request)
	if err != nil {
		return nil, err
	}
	o.scratch, err = store.NewScratch()
	if err != nil {
		return nil, err
	}
	top := filepath.Join(o.scratch.Dir, "repo")
	o.checkout, err = o.commit.Checkout(ctx, top)
	if err != nil {
		return nil, err
	}
	o.clone, err = source.FindClone(ctx, top)
	return o, err
}

// Close removes the checkout. What it cannot remove, a later run does.
func (o *Origin) Close() {
	if o == nil {
		return
	}
	if o.checkout != nil {
		_ = o.checkout.Release()
	}
	if o.scratch != nil {
		_ = o.scratch.Remove()
	}
	if o.commit != nil {
		o.commit.Close()
	}
}

// String is the URL without any user, password or query.
func (o *Origin) String() string { return redact.Links(o.address) }

// request holds a stranger's manifest to remote repositories. A nil Origin leaves it as it is.
func (o *Origin) request(r source.Request) source.Request {
	if o != nil {
		r.RemoteOnly, r.Chosen, r.Without = true, o.address, o.without
		if r.Repository == "." {
			r.Repository = o.address
		}
	}
	return r
}

// InHome starts the URL of a repository below the home folder of whoever runs the claim. It names no user.
const InHome = "file:///~/"

// FileURL escapes any @ in a path, so that it is not taken for a revision.
func FileURL(path string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return strings.ReplaceAll(u.String(), "@", "%40")
}

// repository is the manifest's, as Git takes it.
func (c *Claim) repository() string {
	below, inHome := strings.CutPrefix(c.Repository, InHome)
	if home, err := os.UserHomeDir(); inHome && err == nil {
		return FileURL(home) + "/" + below
	}
	return c.Repository
}

func (c *Claim) shownRepository() string {
	if c.Repository == "." && c.Origin != nil {
		return c.Origin.String()
	}
	return redact.Links(c.Repository)
}

// Claims loads the claims with these ids, or with none all of them.
func (o *Origin) Claims(ids []string) ([]*Claim, error) {
	folder := filepath.Join(o.clone.Top, ClaimsFolder)
	if err := o.holds(folder); err != nil {
		return nil, err
	}
	paths, err := manifestsIn(folder)
	if err != nil {
		return nil, fmt.Errorf("%s has no manifests (%s/*.json) in that commit; they must be committed, and @REV names another branch", o, ClaimsFolder)
	}
	var problems []error
	if len(ids) > 0 {
		var chosen []string
		for _, id := range ids {
			path, err := pathOfID(paths, id)
			problems = append(problems, err)
			if err == nil && !slices.Contains(chosen, path) {
				chosen = append(chosen, path)
			}
		}
		paths = chosen
	}
	var claims []*Claim
	for _, path := range paths {
		c, err := o.load(path)
		claims, problems = append(claims, c), append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return claims, nil
}

func (o *Origin) load(path string) (*Claim, error) {
	if err := o.holds(path); err != nil {
		return nil, err
	}
	c, err := readClaim(path, ClaimsFolder+"/"+filepath.Base(path))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(c.Repository, "file:") {
		return nil, fmt.Errorf("%s: repository: %q is on this machine, which a manifest from a URL may not name", c.Path, c.Repository)
	}
	c.Clone, c.Origin = o.clone, o
	return c, nil
}

func (o *Origin) holds(path string) error {
	if resolved, err := resolveExisting(path); err != nil || !isInside(resolved, o.clone.Top) {
		return fmt.Errorf("%q in %s is a symlink that leads out of the repository", filepath.Base(path), o)
	}
	return nil
}
