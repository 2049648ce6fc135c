package source

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// A statusEntry is a file that differs from HEAD.
type statusEntry struct {
	name  string
	isNew bool
	// indexed is the file's content in the index, if nothing differs but the bytes on disk from that.
	indexed gitobject.ID
	// onlyInside marks a submodule that is at its commit, and has modified files.
	onlyInside bool
}

// Dirty reports whether the working tree has changes or untracked files.
func (c *Clone) Dirty(ctx context.Context) (bool, error) {
	entries, err := c.status(ctx)
	return len(entries) > 0, err
}

// status returns what git status would, without its writes in the clone.
func (c *Clone) status(ctx context.Context) ([]statusEntry, error) {
	settings, err := c.config(ctx)
	if err != nil {
		return nil, err
	}
	// Monitors and filters are programs, and some write in .git. Files with a filter get a second look below.
	args := []string{"-c", "core.fsmonitor=false"}
	for _, s := range settings {
		if strings.HasPrefix(s.key, "filter.") {
			args = append(args, "-c", s.key+"=")
		}
	}
	out, err := ask(ctx, c.Top, nil, append(args, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal")...)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether the clone %q has changes: %w", c.Top, err)
	}
	entries := parseStatus(out)
	indexed := map[string]gitobject.ID{}
	for _, entry := range entries {
		if entry.indexed != "" {
			indexed[entry.name] = entry.indexed
		}
	}
	unchanged := c.unchangedOnceFiltered(ctx, indexed)
	return slices.DeleteFunc(entries, func(entry statusEntry) bool {
		return unchanged[entry.name] || entry.onlyInside && c.hasCleanSubmodule(ctx, entry.name)
	}), ctx.Err()
}

func (c *Clone) hasCleanSubmodule(ctx context.Context, name string) bool {
	submodule := cloneAt(filepath.Join(c.Top, filepath.FromSlash(name)))
	if submodule == nil {
		return false
	}
	dirty, err := submodule.Dirty(ctx)
	return err == nil && !dirty
}

// parseStatus reads version 2 of the porcelain format of git-status(1), without renames.
func parseStatus(out string) (entries []statusEntry) {
	const changedFields, unmergedFields = 9, 11
	for line := range strings.SplitSeq(out, "\x00") {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "?":
			entries = append(entries, statusEntry{name: rest, isNew: true})
		case "u":
			f := strings.SplitN(line, " ", unmergedFields)
			entries = append(entries, statusEntry{name: f[len(f)-1], isNew: strings.Contains(f[1], "A")})
		case "1":
			f := strings.SplitN(line, " ", changedFields)
			if len(f) < changedFields {
				continue
			}
			code, submodule, indexMode, diskMode, id := f[1], f[2], f[4], f[5], f[7]
			entry := statusEntry{name: f[8], isNew: strings.Contains(code, "A"), onlyInside: code == ".M" && submodule == "S.M."}
			if code == ".M" && indexMode == diskMode && strings.HasPrefix(diskMode, "100") {
				entry.indexed, _ = gitobject.ParseID(id)
			}
			entries = append(entries, entry)
		}
	}
	return entries
}
