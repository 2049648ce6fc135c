// Package lfs puts the content of Git LFS files in place of their pointers. It runs no filter and no
// git-lfs, and hands out only bytes that have the pointer's SHA-256.
package lfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/inputs"
	"github.com/recheck/recheck/internal/text/bytesize"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Request asks for the LFS files of one checkout.
type Request struct {
	// Checkout is a folder, and Pointers names the files in it that start as pointers do.
	Checkout string
	Pointers []string
	// Repository is where the commit is from: a URL, or the path of a clone.
	Repository string
	// Clone, if not empty, is the top of another clone that may hold the files.
	Clone string
	// Client makes the connections. Offline forbids them.
	Client  *http.Client
	Offline bool
	// LogIn lets the user's Git credentials be sent to a server that asks for them.
	LogIn  bool
	Status func(string)
}

// An object is the content that a pointer stands for.
type object struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

var pointerText = lazyregexp.New(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*\z`)

// atOnce is how many files are fetched at a time.
const atOnce = 4

// Fill replaces the checkout's pointers. It returns the names of those in submodules, which stay pointers.
func Fill(ctx context.Context, store *cache.Cache, r Request) (left []string, err error) {
	pointers, left, err := readPointers(r.Checkout, r.Pointers)
	if err != nil || len(pointers) == 0 {
		return left, err
	}
	limit, err := bytesize.FromEnv("RECHECK_DOWNLOAD_LIMIT", inputs.DefaultLimit)
	if err != nil {
		return nil, err
	}
	// Nothing is looked up or asked until the cache lacks a file.
	names := slices.Sorted(maps.Keys(pointers))
	remote := sync.OnceValue(func() *server {
		s, seen := findServer(ctx, r), map[object]bool{}
		for _, name := range names {
			if o := pointers[name]; !seen[o] {
				seen[o], s.wanted = true, append(s.wanted, o)
			}
		}
		return s
	})
	var finished atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, name := range names {
		wanted := pointers[name]
		group.Go(func() error {
			r.Status(fmt.Sprintf("fetching Git LFS files: %d of %d", finished.Load(), len(pointers)))
			defer finished.Add(1)
			content, err := store.OpenBlob(ctx, cache.Blob{SHA256: wanted.OID, MaxSize: wanted.Size, Get: func() (io.ReadCloser, error) {
				if wanted.Size > limit {
					return nil, fmt.Errorf("it is over the limit of %s for a download; set RECHECK_DOWNLOAD_LIMIT to allow more", bytesize.Format(limit))
				}
				return remote().get(ctx, wanted)
			}})
			if err == nil {
				err = errors.Join(replace(filepath.Join(r.Checkout, name), content, wanted.Size), content.Close())
			}
			if err != nil {
				return fmt.Errorf("the Git LFS file %s: %w", filepath.ToSlash(name), store.Explain(err))
			}
			return nil
		})
	}
	return left, group.Wait()
}

func readPointers(top string, names []string) (pointers map[string]object, inSubmodules []string, err error) {
	pointers = map[string]object{}
	for _, name := range names {
		file := filepath.Join(top, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(file)
		switch parts := pointerText().FindSubmatch(text); {
		case err != nil:
			return nil, nil, err
		case isInSubmodule(top, name):
			inSubmodules = append(inSubmodules, name)
		case parts == nil:
			return nil, nil, fmt.Errorf("the Git LFS pointer %s is malformed, or needs an extension of git-lfs, which recheck does not run", name)
		default:
			size, _ := strconv.ParseInt(string(parts[2]), 10, 64)
			pointers[name] = object{string(parts[1]), size}
		}
	}
	return pointers, inSubmodules, nil
}

func isInSubmodule(top, name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(top, folder, ".git")); err == nil {
			return true
		}
	}
	return false
}

// replace keeps the file's mode and time, so that a build tool sees the commit as it would without LFS.
func replace(file string, content io.Reader, size int64) error {
	pointer, err := os.Lstat(file)
	if err != nil {
		return err
	}
	if err := os.Remove(file); err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, pointer.Mode())
	if err != nil {
		return err
	}
	written, err := io.Copy(out, content)
	if err == nil && written != size {
		err = fmt.Errorf("it has %d bytes, and its pointer says %d", written, size)
	}
	return errors.Join(err, out.Close(), os.Chtimes(file, pointer.ModTime(), pointer.ModTime()))
}
