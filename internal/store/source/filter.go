package source

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

const filterTimeout = 5 * time.Minute

// unchangedOnceFiltered returns the files that a clean filter (see gitattributes(5)) turns into
// the content that is given for them. A file whose filter fails is not among them.
func (c *Clone) unchangedOnceFiltered(ctx context.Context, indexed map[string]gitobject.ID) map[string]bool {
	if len(indexed) == 0 {
		return nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(indexed)), "\x00") + "\x00"
	attributes, _ := ask(ctx, c.Top, []byte(names), "-c", "core.fsmonitor=false", "check-attr", "-z", "--stdin", "filter")
	settings, _ := c.config(ctx) // without them there is no filter to run
	unchanged := map[string]bool{}
	var needProgram []string
	for f := strings.Split(attributes, "\x00"); len(f) >= 3; f = f[3:] {
		name, filter := f[0], f[2]
		cleans := func(s setting) bool {
			return s.key == "filter."+filter+".clean" || s.key == "filter."+filter+".process"
		}
		if filter == "lfs" {
			unchanged[name] = hasLFSPointer(filepath.Join(c.Top, filepath.FromSlash(name)), indexed[name])
		} else if slices.ContainsFunc(settings, cleans) {
			needProgram = append(needProgram, name)
		}
	}
	// A command line holds only so many names.
	const batch = 100
	for names := range slices.Chunk(needProgram, batch) {
		ids, _ := c.filteredIDs(ctx, names, len(indexed[names[0]]))
		for i, id := range ids[:min(len(ids), len(names))] {
			unchanged[names[i]] = id == indexed[names[i]].String()
		}
	}
	return unchanged
}

// hasLFSPointer reports whether id is the pointer that Git LFS writes for a file. Its own program would also store a copy.
func hasLFSPointer(path string, id gitobject.ID) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	content := sha256.New()
	size, err := io.Copy(content, file)
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", content.Sum(nil), size)
	blob := gitobject.NewHash(len(id), gitobject.KindBlob, int64(len(pointer)))
	blob.Write(pointer)
	return err == nil && gitobject.ID(blob.Sum(nil)) == id
}

// filteredIDs has git hash files through their filters. It gets a throwaway .git with the clone's
// settings, so that what a filter stores goes there.
func (c *Clone) filteredIDs(ctx context.Context, names []string, width int) ([]string, error) {
	git, err := findGit()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "recheck-")
	if err != nil {
		return nil, err
	}
	defer snapshot.Remove(scratch) //nolint:errcheck // at worst it stays in the system's temporary folder
	throwaway := &remote{gitDir: filepath.Join(scratch, "git")}
	for _, sub := range []string{"refs", "objects", "info"} {
		if err := os.MkdirAll(filepath.Join(throwaway.gitDir, sub), 0o700); err != nil {
			return nil, err
		}
	}
	err = throwaway.write(map[string]string{
		"HEAD":            "ref: refs/heads/main\n",
		"config":          formatConfig(width) + "[include]\n\tpath = " + quote(filepath.ToSlash(filepath.Join(c.common, "config"))) + "\n",
		"info/attributes": readLine(filepath.Join(c.common, "info", "attributes")),
	})
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	err = runReadOnly(ctx, scratch, process.Command{
		Args: append([]string{git, "--git-dir", throwaway.gitDir, "--work-tree", c.Top, "-c", "core.fsmonitor=false", "hash-object", "--"}, names...),
		Dir:  c.Top, Env: gitEnv("GIT_OPTIONAL_LOCKS=0"), Stdout: &out, Timeout: filterTimeout,
	})
	return strings.Fields(out.String()), err
}

// runReadOnly runs a command that may write only in scratch and has no network, where this machine has a sandbox.
// A clone that was unpacked from an archive names filters of a stranger's choosing.
func runReadOnly(ctx context.Context, scratch string, command process.Command) error {
	mechanism := sandbox.Detect(ctx, sandbox.Auto)
	if !mechanism.Confines() {
		_, err := process.Run(ctx, command)
		return err
	}
	confined, err := sandbox.New(ctx, sandbox.Plan{
		Mechanism: mechanism, Env: command.Env, Grants: sandbox.Grants{Read: []string{"/"}}, Write: []string{scratch},
		State: filepath.Join(scratch, "state"), Scratch: filepath.Join(scratch, "scratch"),
	})
	if err != nil {
		return err
	}
	defer confined.Close()
	command.Env = append(slices.DeleteFunc(command.Env, func(v string) bool { return strings.HasPrefix(v, "TMPDIR=") }), "TMPDIR="+scratch)
	_, _, err = confined.Run(ctx, command, false)
	return err
}
