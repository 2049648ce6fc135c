package source

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// Refs are read from their files where that is plain, which spares a warm run
// every git process. Anything else is left to git.

// A refReader reads a clone's refs from its files, and starts git only where it must.
type refReader struct{ *Clone }

func (c refReader) hasRefTable() bool { return exists(filepath.Join(c.common, "reftable")) }

// head reads a HEAD that is detached or on an ordinary branch.
func (c refReader) head() (gitobject.ID, bool) {
	if c.hasRefTable() {
		return "", false
	}
	text := readLine(filepath.Join(c.gitDir, "HEAD"))
	branch, ok := strings.CutPrefix(text, "ref: ")
	if !ok {
		return gitobject.ParseID(text)
	}
	if !strings.HasPrefix(branch, "refs/heads/") || !fs.ValidPath(branch) {
		return "", false
	}
	if loose := filepath.Join(c.common, branch); exists(loose) {
		return gitobject.ParseID(readLine(loose))
	}
	return gitobject.ParseID(c.packedRefs(branch)[branch])
}

func (c refReader) packedRefs(prefix string) map[string]string {
	return parseRefs(readLine(filepath.Join(c.common, "packed-refs")), prefix)
}

// parseRefs reads lines of a SHA and a name.
func parseRefs(text, prefix string) map[string]string {
	refs := map[string]string{}
	for line := range strings.FieldsFuncSeq(text, isLineEnd) {
		if i := strings.IndexAny(line, " \t"); i > 0 && strings.HasPrefix(line[i+1:], prefix) {
			refs[line[i+1:]] = line[:i]
		}
	}
	return refs
}

// tags returns the clone's tags in the format of packed-refs. Build tools
// derive versions from them.
func (c refReader) tags(ctx context.Context) string {
	const prefix = "refs/tags/"
	tags := c.packedRefs(prefix)
	if c.hasRefTable() {
		listing, _ := ask(ctx, c.Top, nil, "show-ref", "--tags") // it fails if there are none
		tags = parseRefs(listing, prefix)
	}
	_ = fs.WalkDir(os.DirFS(c.common), "refs/tags", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(name, ".lock") {
			tags[name] = readLine(filepath.Join(c.common, name))
		}
		return err
	})
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if id, ok := gitobject.ParseID(tags[name]); ok && !strings.ContainsAny(name, " \r\n") {
			text.WriteString(id.String() + " " + name + "\n")
		}
	}
	return text.String()
}
