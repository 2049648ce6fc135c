package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// HidesChanges reports whether a file has changed that git status was told
// not to look at, with --assume-unchanged or --skip-worktree.
func (c *Clone) HidesChanges(ctx context.Context) (bool, error) {
	out, err := ask(ctx, c.Top, nil, "-c", "core.fsmonitor=false", "ls-files", "-v", "--stage", "-z")
	if err != nil {
		return false, fmt.Errorf("cannot tell whether the clone %q has changes: %w", c.Top, err)
	}
	differing := map[string]gitobject.ID{}
	for entry := range strings.SplitSeq(out, "\x00") {
		facts, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(facts) // tag, mode, id and stage
		if len(fields) != 4 || fields[0] == "H" || !strings.HasPrefix(fields[1], "100") {
			continue
		}
		id, _ := gitobject.ParseID(fields[2])
		same, err := hasBlob(filepath.Join(c.Top, filepath.FromSlash(name)), id)
		isSparse := strings.EqualFold(fields[0], "S") && errors.Is(err, fs.ErrNotExist)
		if !same && !isSparse {
			differing[name] = id
		}
	}
	unchanged := c.unchangedOnceFiltered(ctx, differing)
	for name := range differing {
		if !unchanged[name] {
			return true, nil
		}
	}
	return false, nil
}

func hasBlob(path string, id gitobject.ID) (bool, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	hash := gitobject.NewHash(len(id), gitobject.KindBlob, info.Size())
	_, err = io.Copy(hash, file)
	return err == nil && gitobject.ID(hash.Sum(nil)) == id, err
}
