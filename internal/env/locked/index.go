package locked

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/inputs"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/redact"
)

// resolveRequirements finds a file for each requirement, among those whose digests the lock has.
// An index is trusted only to say where a file is. Its answers are cached, for --offline and for a cluster's nodes.
func (pl *plan) resolveRequirements(ctx context.Context) error {
	if len(pl.Requirements) == 0 {
		return nil
	}
	entry, err := pl.site.Cache.Use(ctx, cache.Downloads, cache.Key(append(pl.identity(), "files")...))
	if err != nil {
		return err
	}
	defer entry.Close()
	listing := filepath.Join(entry.Dir, "files.json")
	var files []lockfile.File
	if pl.site.Network.Offline {
		text, _ := os.ReadFile(listing)
		if json.Unmarshal(text, &files) != nil || !slices.EqualFunc(pl.Requirements, files, isLocked) {
			return errors.New("its packages are not in the cache, and --offline forbids looking them up; run once without --offline")
		}
	} else {
		files, err = pl.lookUpAll(ctx)
		if err != nil {
			return err
		}
		text, err := json.Marshal(files)
		if err := errors.Join(err, atomicfile.Write(listing, text, 0o600)); err != nil {
			return err
		}
	}
	pl.Python, pl.Requirements = append(pl.Python, files...), nil
	return nil
}

func isLocked(r lockfile.Requirement, f lockfile.File) bool {
	return slices.Contains(r.SHA256, f.SHA256) && filepath.Base(f.Name) == f.Name
}

func (pl *plan) lookUpAll(ctx context.Context) ([]lockfile.File, error) {
	pl.site.Status("looking up the packages")
	indexes := slices.Clone(pl.Indexes)
	if own := slices.Index(indexes, ""); own >= 0 {
		index, err := pl.ownIndex(ctx)
		if err != nil {
			return nil, err
		}
		indexes[own] = lockfile.IndexPage(index)
	}
	client := pl.site.Network.Client()
	defer client.CloseIdleConnections()
	files := make([]lockfile.File, len(pl.Requirements))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, requirement := range pl.Requirements {
		group.Go(func() (err error) {
			files[i], err = pl.lookUp(ctx, client, indexes, requirement)
			return err
		})
	}
	return files, group.Wait()
}

// indexNamed finds the index in what 'uv pip compile --emit-index-url' or 'pip download --help' prints.
var indexNamed = lazyregexp.New(`(?:--index-url|Package Index \(default) (https?://[^\s)]+)`)

// ownIndex is the index that the user's installer would use.
func (pl *plan) ownIndex(ctx context.Context) (string, error) {
	if index := python.ConfiguredIndex(); index != "" {
		return index, nil
	}
	shell := &env.Shell{Dir: pl.site.Private, Env: append(os.Environ(), "COLUMNS=1000")}
	for _, command := range [][]string{
		{pl.target.Base, "-I", cmp.Or(pl.target.Pip, "-mpip"), "download", "--help"},
		{"uv", "pip", "compile", "--offline", "--no-cache", "--no-header", "--emit-index-url", "--python", pl.target.Base, os.DevNull},
	} {
		said, _ := shell.Output(ctx, command...) // either may be absent
		if named := indexNamed().FindSubmatch(said); named != nil {
			return string(named[1]), nil
		}
	}
	return "", obstacle.New("it names no package index, and neither pip nor uv is here to name one", "install uv, or set PIP_INDEX_URL")
}

func (pl *plan) lookUp(ctx context.Context, client *http.Client, indexes []string, r lockfile.Requirement) (best lockfile.File, _ error) {
	var failures error
	var unlabelled []*url.URL
	bestRank, listed := 0, false
	for _, index := range indexes {
		links, err := readPage(ctx, client, strings.ReplaceAll(index, "{}", r.Package))
		failures = errors.Join(failures, err)
		for _, link := range links {
			digest, labelled := strings.CutPrefix(link.Fragment, "sha256=")
			if !labelled && len(r.SHA256) == 1 && len(links) == 1 {
				digest = r.SHA256[0] // the download is held to it
			} else if !labelled && isRelease(path.Base(link.Path), r) {
				unlabelled = append(unlabelled, link)
			}
			f, err := lockfile.NewFile(r.Package, link.String(), digest, "")
			if err != nil || !isLocked(r, f) {
				continue
			}
			listed = true
			if rank := pl.target.Rank(f.Name); rank > bestRank {
				best, bestRank = f, rank
			}
		}
	}
	if bestRank == 0 {
		var err error
		if best, err = pl.tryUnlabelled(ctx, client, unlabelled, r); best.URL != "" {
			return best, nil
		}
		failures = errors.Join(failures, err)
	}
	switch {
	case bestRank > 0:
		return best, nil
	case failures != nil:
		return best, fmt.Errorf("package %s: %w", r.Package, failures)
	case listed:
		return best, lockfile.NoFileFor(r.Package, pl.target)
	}
	return best, obstacle.New(fmt.Sprintf("package %s: the index lists no file with one of the lock's hashes", r.Package),
		"the release was removed or replaced, or is on another index, which PIP_INDEX_URL can name")
}

// isRelease reports whether a file's name is that of the required package and version.
func isRelease(file string, r lockfile.Requirement) bool {
	// An index may spell 1.0 as 1.0.0, and a file that is taken in vain costs only its download.
	return strings.HasPrefix(lockfile.NormalName(file), r.Package+"-"+lockfile.NormalName(strings.TrimSuffix(r.Version, ".0")))
}

// tryUnlabelled downloads files whose links give no digest, the best suited first, until one has a digest of the lock's.
func (pl *plan) tryUnlabelled(ctx context.Context, client *http.Client, links []*url.URL, r lockfile.Requirement) (_ lockfile.File, failures error) {
	rank := func(link *url.URL) int { return pl.target.Rank(path.Base(link.Path)) }
	slices.SortStableFunc(links, func(a, b *url.URL) int { return rank(b) - rank(a) })
	for _, link := range links {
		if rank(link) == 0 || link.Scheme != "https" {
			continue
		}
		digest, err := digestAt(ctx, client, link)
		failures = errors.Join(failures, err)
		if f, err := lockfile.NewFile(r.Package, link.String(), digest, ""); err == nil && isLocked(r, f) {
			return f, nil
		}
	}
	return lockfile.File{}, failures
}

func digestAt(ctx context.Context, client *http.Client, link *url.URL) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	request := &http.Request{Method: http.MethodGet, URL: link, Header: http.Header{"Accept-Encoding": {"identity"}}}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", redact.Links(link.String()), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("cannot read %s: the server answered HTTP %d", redact.Links(link.String()), response.StatusCode)
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(response.Body, inputs.DefaultLimit))
	return hex.EncodeToString(sum.Sum(nil)), err
}

// readPage returns the links on a page of an index. An absent page has none.
func readPage(ctx context.Context, client *http.Client, address string) (links []*url.URL, err error) {
	const largestPage = 256 << 20
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("%q is not the URL of an index", redact.Links(address))
	}
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+html, text/html")
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", redact.Links(address), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, nil
	} else if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("cannot read %s: the server answered HTTP %d", redact.Links(address), response.StatusCode)
	}
	page := html.NewTokenizer(io.LimitReader(response.Body, largestPage))
	for page.Next() != html.ErrorToken {
		tag := page.Token()
		for _, attribute := range tag.Attr {
			if link, err := response.Request.URL.Parse(attribute.Val); err == nil && tag.Data == "a" && attribute.Key == "href" {
				links = append(links, link)
			}
		}
	}
	if !errors.Is(page.Err(), io.EOF) {
		return nil, fmt.Errorf("cannot read %s: %w", redact.Links(address), page.Err())
	}
	// A server may answer our hanging up by ending the page in good order.
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", redact.Links(address), err)
	}
	return links, nil
}
