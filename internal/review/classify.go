package review

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

// rootName is the policy's name for the folder that a run was made in.
const rootName = "checkout"

// A classifier gives each result its class.
type classifier struct {
	copies copies
	limits compare.Limits
	// rel and abs are the reviewer's tolerance, if there is one.
	rel, abs string
	// folder is where recheck's own runs were made, and hasSecond says that two of them can be compared.
	folder    string
	hasSecond bool
	// notCounted says why a file that a run left does not count as regenerated.
	notCounted map[string]string

	mu sync.Mutex
	// policies holds, for each result that was regenerated, the policy that it was compared under.
	policies map[string]*policy.Policy
	// authorsFolder is where the published results seem to have been made, if they say.
	authorsFolder string
}

func (r *reviewer) newClassifier(folder string) *classifier {
	return &classifier{copies: r.copies, limits: r.runner.Limits, rel: r.Rel, abs: r.Abs, folder: folder, policies: map[string]*policy.Policy{}}
}

// classify adds each result to the record, and its two versions to the dossier.
func (r *reviewer) classify(ctx context.Context, c *classifier) error {
	r.Status("comparing " + plural.Count(len(r.results), "result"))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, name := range slices.Sorted(maps.Keys(r.results)) {
		f := &File{File: name}
		r.record.Files = append(r.record.Files, f)
		group.Go(func() error {
			if err := r.fileVersions(f); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			c.classify(ctx, f)
			if f.Class == Different && r.seen.failure != "" {
				f.Detail = "the command failed, so it may be half made; " + f.Detail
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// fileVersions puts a result's published and regenerated versions into the dossier, and notes their digests.
func (r *reviewer) fileVersions(f *File) (err error) {
	if r.paper.has(f.File) {
		err = cmp.Or(r.copies.keep(published, f.File, r.paper.path(f.File)), copyFile(r.staged.Published(f.File), r.paper.path(f.File)))
	}
	if err == nil && r.copies.has(firstRun, f.File) {
		err = copyFile(r.staged.Output(f.File), r.copies.path(firstRun, f.File))
	}
	if err == nil {
		f.PublishedSHA256, err = digestOf(r.staged.Published(f.File))
	}
	if err == nil {
		f.SHA256, err = digestOf(r.staged.Output(f.File))
	}
	return err
}

func (c *classifier) classify(ctx context.Context, f *File) {
	committed := c.copies.path(published, f.File)
	switch {
	case f.SHA256 == "":
		f.Class, f.Detail = Missing, "it was not made"
	case c.notCounted[f.File] != "":
		f.Class, f.Detail = Missing, c.notCounted[f.File]
	case f.PublishedSHA256 == "":
		f.Class, f.Detail = New, "the authors list it, but did not commit it"
	case isEmptyNotebook(f.File, committed):
		f.Class, f.Detail = New, "the committed notebook has no outputs"
	case bytes.HasPrefix(startOf(committed, 64), []byte("version https://git-lfs.")):
		f.Class, f.Detail = Unchecked, "the repository holds only a Git LFS pointer to it"
	default:
		if err := c.compareVersions(ctx, f); err != nil {
			f.Class, f.Detail = Unchecked, "its bytes differ, and it could not be compared: "+err.Error()
		}
	}
}

func isEmptyNotebook(name, path string) bool {
	if !ipynb.IsNotebook(name) {
		return false
	}
	saved, _ := os.ReadFile(path) // The comparison reports what is wrong with it.
	_, hadOutputs, err := ipynb.WithoutOutputs(saved)
	return err == nil && !hadOutputs
}

// compareVersions first makes sure that recheck's own runs agree, since only then does a difference say anything of the authors' file.
func (c *classifier) compareVersions(ctx context.Context, f *File) error {
	plain, report, err := c.chooseFormat(ctx, f)
	if err != nil {
		return err
	}
	f.Format = string(plain.Formats[f.File])
	masked, varies, err := c.explainOwnRuns(ctx, f.File, plain)
	switch {
	case err != nil:
		return err
	case varies != nil:
		f.Class = Unstable
		f.describe(varies)
		f.Detail = "two runs here disagree: " + f.Detail
		c.use(f.File, plain)
		return nil
	}
	used := plain
	if masked != plain {
		// Masks that select nothing in the published file do not suit it.
		if under, err := c.compare(ctx, f.File, published, firstRun, masked); err == nil && under.Verdict != compare.Invalid {
			used, report = masked, under
		} else if report.Verdict != compare.Match {
			f.Detail = "; times and ids could not be masked in the published file"
		}
	}
	c.use(f.File, masked)
	switch {
	case f.SHA256 == f.PublishedSHA256:
		f.Class = Identical
	case report.Verdict == compare.Match:
		f.Class, f.Masked = Same, report.Allowed
	default:
		c.weigh(ctx, f, used, report)
	}
	return nil
}

// weigh tells a file that is close from one that is different.
func (c *classifier) weigh(ctx context.Context, f *File, p *policy.Policy, exact *compare.Report) {
	remark := f.Detail
	f.Class = Different
	f.describe(exact)
	f.Detail += remark
	var maxRel, maxAbs float64
	for _, member := range exact.Members {
		maxRel, maxAbs = max(maxRel, member.MaxRel), max(maxAbs, member.MaxAbs)
	}
	admits := func(rel, abs string) bool {
		report, err := c.compare(ctx, f.File, published, firstRun, withTolerance(p, f.File, rel, abs))
		return err == nil && report.Verdict == compare.Match
	}
	switch {
	case c.rel+c.abs != "" && admits(c.rel, c.abs):
		f.Class, f.Findings, f.Masked = Close, nil, exact.Allowed
		c.use(f.File, withTolerance(p, f.File, c.rel, c.abs))
	case f.Largest == nil || maxRel >= 1 && maxAbs >= 1: // No reviewer would admit that much.
	case maxRel < 1 && admits(roundUp(maxRel), ""):
		f.Admit = "--rel " + roundUp(maxRel)
	case admits("", roundUp(maxAbs)):
		f.Admit = "--abs " + roundUp(maxAbs)
	}
}

// roundUp returns the least power of ten above a deviation.
func roundUp(value float64) string {
	if value <= 0 || math.IsInf(value, 0) {
		return "0"
	}
	return strconv.FormatFloat(math.Pow10(int(math.Floor(math.Log10(value)))+1), 'g', -1, 64)
}

func withTolerance(p *policy.Policy, name, rel, abs string) *policy.Policy {
	tolerant := *p
	tolerant.Vary = append(slices.Clip(p.Vary), policy.Vary{
		Place: policy.Place{File: []string{name}, Every: "number"}, As: policy.Number,
		Rel: json.Number(rel), Abs: json.Number(abs), Why: "The reviewer's tolerance.",
	})
	return &tolerant
}

func (c *classifier) use(name string, p *policy.Policy) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.policies[name] = p
}

// compare holds two versions of a result against each other.
func (c *classifier) compare(ctx context.Context, name string, reference, candidate copyKind, p *policy.Policy) (*compare.Report, error) {
	return compare.RunPaths(ctx, c.side(reference, name), c.side(candidate, name), p, compare.Options{Limits: c.limits})
}

func (c *classifier) side(kind copyKind, name string) compare.Paths {
	side, folder := compare.Paths{Tree: c.copies.tree(kind, name)}, c.folder
	if kind == published {
		c.mu.Lock()
		defer c.mu.Unlock()
		folder = cmp.Or(c.authorsFolder, folder)
	}
	if folder != "" {
		side.Roots = map[string]string{rootName: folder}
	}
	return side
}
