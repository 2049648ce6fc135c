package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// Import makes a folder of recheck's own into a repository of one commit, which holds all of its files byte for byte.
// Any .git in it is removed first, since its settings could run a program.
func Import(ctx context.Context, dir string) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(entry.Name(), ".git") && (entry.Name() != ".gitmodules" || entry.Type().IsRegular()) {
			return err
		}
		if err := snapshot.Remove(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	if err != nil {
		return err
	}
	program, err := findGit()
	if err != nil {
		return err
	}
	git := func(args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		// The same files always give the same commit, so the cache finds it again.
		cmd.Dir, cmd.Env = dir, gitEnv("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
			"GIT_AUTHOR_DATE=2000-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2000-01-01T00:00:00Z")
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(said))
		}
		return nil
	}
	if err := git("init", "--quiet", "--template="); err != nil {
		return err
	}
	info := filepath.Join(dir, ".git", "info")
	const asStored = "* -text -filter -ident -working-tree-encoding\n"
	if err := cmp.Or(os.MkdirAll(info, 0o755), os.WriteFile(filepath.Join(info, "attributes"), []byte(asStored), 0o644)); err != nil {
		return err
	}
	if err := git("-c", "core.compression=1", "add", "--all", "--force"); err != nil {
		return err
	}
	return git("-c", "user.name=recheck", "-c", "user.email=", "-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message=Files to review")
}

// CommitTime returns when a commit was made.
func (c *Clone) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	said, err := ask(ctx, c.Top, nil, "show", "--no-patch", "--no-show-signature", "--format=%cI", commit, "--")
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, strings.TrimSpace(said))
}
