package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/redact"
)

// stallTime is how long git may be silent. It is a variable so that tests need not wait.
var stallTime = 3 * time.Minute

var errStalled = errors.New("the remote stalled")

// remote talks to one repository from a throwaway one, with the user's configuration.
type remote struct {
	address  string
	gitDir   string
	env      []string
	progress func(string)
}

// newRemote makes an empty repository in dir, which is quicker than git init
// and takes no template.
func newRemote(ctx context.Context, dir, address string, width int, r Request) (*remote, error) {
	for _, sub := range []string{"refs", "objects/info", "objects/pack"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o700); err != nil {
			return nil, err
		}
	}
	rm := &remote{address: address, gitDir: dir, progress: r.Progress}
	if err := rm.write(map[string]string{"HEAD": "ref: refs/heads/main\n", "config": formatConfig(width) + "\tbare = true\n"}); err != nil {
		return nil, err
	}
	// A prompt would hang a run unseen, so credentials come from helpers and agents.
	rm.env = gitEnv("GIT_TERMINAL_PROMPT=0")
	rm.env = append(rm.env, rm.cloneSettings(ctx, r.Clone)...)
	return rm, nil
}

func (rm *remote) write(files map[string]string) error {
	for name, text := range files {
		if text == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(rm.gitDir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// cloneSettings carries over the network settings that git has only inside the
// user's clone, such as the token that a CI checkout leaves there.
func (rm *remote) cloneSettings(ctx context.Context, clone *Clone) []string {
	if clone == nil {
		return nil
	}
	settings, _ := clone.config(ctx) // fetching can do without
	settings = slices.DeleteFunc(slices.Clone(settings), func(s setting) bool {
		section, _, _ := strings.Cut(s.key, ".")
		return !slices.Contains([]string{"url", "http", "credential", "ssh", "protocol"}, section) &&
			!slices.Contains([]string{"core.sshcommand", "core.askpass", "core.gitproxy"}, s.key)
	})
	if len(settings) == 0 {
		return nil
	}
	listing, _ := ask(ctx, "", nil, "--git-dir", rm.gitDir, "config", "--null", "--list")
	everywhere := parseSettings(listing)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	for _, s := range settings {
		if i := slices.Index(everywhere, s); i >= 0 {
			everywhere = slices.Delete(everywhere, i, i+1)
			continue
		}
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

// quietSettings stop git doing more than it is asked, and keep what it receives in a pack.
var quietSettings = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
	"fetch.unpackLimit=1", "fetch.writeCommitGraph=false", "fetch.bundleURI=", "fetch.uriProtocols=",
	"pack.indexVersion=2", "repack.writeBitmaps=false", "protocol.ext.allow=never",
}

func (rm *remote) git(ctx context.Context, stdout io.Writer, args ...string) error {
	git, err := findGit()
	if err != nil {
		return err
	}
	argv := []string{git, "--git-dir", rm.gitDir}
	for _, s := range quietSettings {
		argv = append(argv, "-c", s)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	log := &gitLog{progress: rm.progress, watchdog: time.AfterFunc(stallTime, func() { cancel(errStalled) })}
	defer log.watchdog.Stop()
	outcome, err := process.Run(ctx, process.Command{Args: append(argv, args...), Env: rm.env, Stdout: stdout, Stderr: log})
	switch {
	case errors.Is(context.Cause(ctx), errStalled):
		return fmt.Errorf("%w, sending nothing for %v", errStalled, stallTime)
	case err != nil:
		return err
	case outcome.ExitCode == 0:
		return nil
	}
	failed := &gitError{code: outcome.ExitCode, stderr: string(log.tail)}
	if failed.mentions("No space left on device", "Disk quota exceeded", "Out of diskspace") {
		return cache.ErrDiskFull
	}
	return failed
}

// gitLog keeps the end of what git says, and passes its progress on.
type gitLog struct {
	tail     []byte
	progress func(string)
	watchdog *time.Timer
}

func (l *gitLog) Write(p []byte) (int, error) {
	const kept = 8 << 10
	l.watchdog.Reset(stallTime)
	l.tail = append(l.tail, p...)
	l.tail = l.tail[max(0, len(l.tail)-kept):]
	if lines := bytes.FieldsFunc(p, isLineEnd); l.progress != nil && len(lines) > 0 {
		if line := strings.TrimSpace(string(lines[len(lines)-1])); isProgress(line) {
			l.progress(redact.Links(strings.TrimPrefix(line, "remote: ")))
		}
	}
	return len(p), nil
}

func (rm *remote) fetch(ctx context.Context, refspec string, options ...string) error {
	return rm.git(ctx, nil, slices.Concat([]string{"fetch", "--progress", "--no-tags", "--no-recurse-submodules"}, options, []string{"--", rm.address, refspec})...)
}

// fetchCommit asks for the commit within some limits, such as a depth, and failing that for every ref.
func (rm *remote) fetchCommit(ctx context.Context, commit string, limits ...string) error {
	err := rm.fetch(ctx, commit, limits...)
	if failed, ok := errors.AsType[*gitError](err); ok && !failed.mentions(unreachable...) {
		whole := "--update-shallow"
		if exists(filepath.Join(rm.gitDir, "shallow")) {
			whole = "--unshallow" // it may lie behind a commit that was fetched alone
		}
		err = rm.fetch(ctx, "+refs/*:refs/fetched/*", whole)
	}
	if err != nil {
		return rm.failure("fetch commit "+commit+" from", err)
	}
	// A server without Git's own protocol sends loose objects.
	if loose, _ := filepath.Glob(filepath.Join(rm.gitDir, "objects", "[0-9a-f][0-9a-f]")); len(loose) > 0 {
		return rm.git(ctx, nil, "repack", "-a", "-d", "-l")
	}
	return nil
}

// unreachable is how git says that asking for something else would fail as well.
var unreachable = []string{
	"unable to access", "Could not resolve host", "Authentication failed", "could not read Username", "could not read Password",
	"Permission denied", "Host key verification failed", "ssh: connect to host", "does not appear to be a git repository", "' not found",
}

func (rm *remote) failure(action string, err error) error {
	hint := "check the URL, the network and any proxy"
	failed, ok := errors.AsType[*gitError](err)
	switch {
	case ok && failed.mentions("Authentication failed", "could not read Username", "could not read Password"):
		hint = "if the repository exists and is private, set up a Git credential helper for it"
	case ok && failed.mentions("Permission denied", "Host key verification failed"):
		hint = "connect once with ssh to accept the host, and add your key to the ssh agent"
	case ok && strings.HasPrefix(rm.address, "file:"):
		hint = "that is a folder on the machine where the claim was made; move the claim's folder into a clone that has the commit"
	case !ok && !errors.Is(err, errStalled):
		return err
	}
	return fmt.Errorf("cannot %s %s: %w; %s", action, redact.Links(rm.address), err, hint)
}

// ResolveRemote returns the full SHA that a branch, a tag, HEAD or a full SHA
// names in the repository of r, whose Commit it ignores.
func ResolveRemote(ctx context.Context, c *cache.Cache, r Request, rev string) (string, error) {
	r, err := Pin(ctx, c, r, rev)
	return r.Commit, err
}

// Pin is ResolveRemote that returns r with that Commit. Unless rev is a SHA, it also
// has the commit's Tags, as git clone --depth 1 would.
func Pin(ctx context.Context, c *cache.Cache, r Request, rev string) (_ Request, err error) {
	if err := r.vet(r.Repository); err != nil {
		return r, err
	}
	if id, ok := gitobject.ParseID(rev); ok {
		r.Commit = id.String()
		return r, nil
	}
	if r.Offline {
		return r, fmt.Errorf("--offline forbids asking %s what %q is; give a full SHA", redact.Links(r.Repository), rev)
	}
	scratch, err := c.NewScratch()
	if err != nil {
		return r, err
	}
	defer func() { err = c.Explain(errors.Join(err, scratch.Remove())) }()
	rm, err := newRemote(ctx, scratch.Dir, r.Repository, 20, r)
	if err != nil {
		return r, err
	}
	var listing strings.Builder
	if err := rm.git(ctx, &listing, "ls-remote", "--", r.Repository, rev, rev+"^{}", "refs/tags/*"); err != nil {
		return r, rm.failure("reach", err)
	}
	refs := parseRefs(listing.String(), "")
	for _, name := range []string{rev + "^{}", rev, "refs/tags/" + rev + "^{}", "refs/tags/" + rev, "refs/heads/" + rev} {
		if id, ok := gitobject.ParseID(refs[name]); ok {
			r.Commit, r.Tags = id.String(), tagsOf(refs, id, rev)
			return r, nil
		}
	}
	return r, fmt.Errorf("%s has no branch or tag %q; name one, or give a full SHA", redact.Links(r.Repository), rev)
}
