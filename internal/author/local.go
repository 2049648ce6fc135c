package author

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/cache"
)

// holdsOwnPaths reports whether a run wrote the path of the cache, and so most likely the user's name.
func holdsOwnPaths(a *author, o observation) bool {
	return outputHolding(a, o, regexp.QuoteMeta(a.runner.Cache.Root())) != ""
}

// runElsewhere repeats the first run in a temporary folder, whose path is fit to publish. The
// reference thus stays as the command wrote it, digests and all. If that fails, the first run stands.
func runElsewhere(ctx context.Context, a *author, status func(string)) (_ *runner.Runner, remove func()) {
	folder, err := os.MkdirTemp("", "recheck-")
	if err != nil {
		return a.runner, func() {}
	}
	remove = func() { _ = snapshot.Remove(folder) } // it is the system's to clear otherwise
	store, err := cache.Open(folder)
	if err != nil {
		return a.runner, remove
	}
	claimRunner := &runner.Runner{Cache: store, Options: a.runner.Options}
	again, err := a.runOnce(ctx, claimRunner, status)
	if err != nil || a.refuseFailed(again) != nil {
		return a.runner, remove
	}
	a.runs[0] = again
	return claimRunner, remove
}

// refuseCommitStamp stops at outputs that hold the commit, since the claim would fail as soon as it is committed.
func refuseCommitStamp(a *author) error {
	file := outputHolding(a, a.runs[0], `\b`+a.head[:7])
	if file == "" {
		return nil
	}
	return &Refusal{
		Reason: file + " holds the commit's SHA, so it would differ as soon as you commit the claim",
		Next:   "have the command leave that out, or write it to a file that is not among --outputs",
	}
}

// noteLocalFacts points out what all runs here agree on, and a stranger's will not.
func noteLocalFacts(a *author) {
	facts := []struct{ pattern, what string }{
		{`(?:^|[\s"'=])/[\w./-]*\bbin/python`, "the path of Python, so it will differ on a machine with another"},
	}
	if host := hostName(); host != "" {
		facts = append(facts, struct{ pattern, what string }{`\b` + regexp.QuoteMeta(host) + `\b`, "this machine's name, so it will differ on any other"})
	}
	for _, fact := range facts {
		if file := outputHolding(a, a.runs[0], fact.pattern); file != "" {
			a.notef("%s holds %s; have the command leave that out, or give the policy a vary rule as token", file, fact.what)
		}
	}
}

// outputHolding names the first output in which the pattern is found. It serves hints, so it reads only so much.
func outputHolding(a *author, o observation, pattern string) (name string) {
	const mostOfFile, mostInAll = 1 << 20, 16 << 20
	sought, err := regexp.Compile(pattern)
	if o.outputs == "" || err != nil {
		return ""
	}
	read := 0
	_ = filepath.WalkDir(o.outputs, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		start := experiment.StartOf(file, mostOfFile)
		if inner, err := filepath.Rel(o.outputs, file); err == nil && sought.Match(start) {
			name = a.outputs.nameOf(filepath.ToSlash(inner))
		}
		read += len(start)
		if name != "" || read > mostInAll {
			return filepath.SkipAll
		}
		return nil
	})
	return name
}

// hostName is empty if the name is too short to tell from a word.
func hostName() string {
	if host, err := os.Hostname(); err == nil && len(host) > len("node") {
		return host
	}
	return ""
}
