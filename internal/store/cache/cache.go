// Package cache keeps what runs can reuse, within a size limit, in a folder that
// many runs on many machines may share. No verdict is ever reused from it.
//
// All of it lies in one subfolder that is named for the layout's version, so
// nothing else in the chosen folder is ever read or removed:
//
//	recheck-v1/KIND/KEY/        an entry; its owner checks it before every use
//	recheck-v1/KIND/KEY.lock    locked while the entry is in use; its time is the
//	                            last use, and its text the entry's size, if known
//	recheck-v1/scratch/NAME/    the folders of a run, with NAME.lock beside them
//	recheck-v1/jobs/NAME/       the files of a cluster job, with NAME.lock beside them
//	recheck-v1/total            the size at the last trim; removed when anything grows
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/recheck/recheck/internal/text/bytesize"
)

// DefaultLimit is the size that Trim keeps to unless RECHECK_CACHE_LIMIT is set.
const DefaultLimit = 20 << 30

const layout = "recheck-v1"

// Cache is an open cache. It is safe for concurrent use.
type Cache struct {
	dir   string
	root  string
	limit int64
	swept sync.Once

	mu      sync.Mutex
	holders int
	held    map[string]*os.File
}

// DefaultDir returns RECHECK_CACHE, or else a folder in the user's cache folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("RECHECK_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder for the cache: %w; set RECHECK_CACHE to one", err)
	}
	return filepath.Join(dir, "recheck"), nil
}

// Open opens the cache in dir, and makes it if need be. Its limit is
// RECHECK_CACHE_LIMIT, or else DefaultLimit.
func Open(dir string) (*Cache, error) {
	limit, err := bytesize.FromEnv("RECHECK_CACHE_LIMIT", DefaultLimit)
	if err != nil {
		return nil, err
	}
	resolved, err := makeRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use %q as the cache: %w; set RECHECK_CACHE to a writable folder", dir, err)
	}
	return &Cache{dir: resolved, root: filepath.Join(resolved, layout), limit: limit}, nil
}

func makeRoot(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	// Private repositories end up here, so only the user may enter.
	root := filepath.Join(dir, layout)
	if err := os.Mkdir(root, 0o700); err == nil {
		// These only spare backups and a clone that the cache lies in.
		tag := "Signature: 8a477f597d28d172789f06886806bc55\n# The cache of recheck.\n"
		_ = os.WriteFile(filepath.Join(root, "CACHEDIR.TAG"), []byte(tag), 0o600)
		_ = os.WriteFile(filepath.Join(root, ".gitignore"), []byte("*\n"), 0o600)
	} else if !errors.Is(err, fs.ErrExist) {
		return "", err
	} else if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s in it is not a folder", layout)
	}
	return filepath.EvalSymlinks(dir)
}

// Dir is the folder that was opened, absolute and with symlinks resolved.
func (c *Cache) Dir() string { return c.dir }

// Root is the subfolder of Dir that holds all of the cache's files.
func (c *Cache) Root() string { return c.root }

// Explain names the cache in an error that comes of a full disk, and returns
// any other as it is.
func (c *Cache) Explain(err error) error {
	if !IsDiskFull(err) || errors.As(err, new(diskFullError)) {
		return err
	}
	return diskFullError{c.dir, err}
}

type diskFullError struct {
	dir   string
	cause error
}

func (e diskFullError) Unwrap() error { return e.cause }

func (e diskFullError) Error() string {
	return fmt.Sprintf("the disk that holds the cache %q is full: %v", e.dir, e.cause)
}

// failure words an error of the cache's own bookkeeping.
func (c *Cache) failure(err error) error {
	if IsDiskFull(err) {
		return c.Explain(err)
	}
	return fmt.Errorf("cannot use the cache: %w; run 'recheck cache clear', or set RECHECK_CACHE to another folder", err)
}

// ensureDir makes one of the cache's own folders, in place of whatever else is there.
func ensureDir(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		if info.Mode()&0o700 != 0o700 {
			return os.Chmod(dir, info.Mode()|0o700)
		}
		return nil
	} else if err == nil {
		if err := os.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
