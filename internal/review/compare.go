package review

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

// This file holds each regenerated file against the published one, and adds what it finds to the evidence.

// each does something for each result, on all processors.
func each(ctx context.Context, results []*result, do func(context.Context, *result) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range results {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := do(ctx, r); err != nil {
				return fmt.Errorf("%s: %w", r.Name, err)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// compareAll compares each result as it is, with no mask.
func (x *examiner) compareAll(ctx context.Context, found *examination) error {
	for _, e := range found.account.Expected {
		found.results = append(found.results, &result{Evidence: assess.Evidence{Expected: e}})
	}
	for _, name := range found.account.With(experiment.Record) {
		differs, err := x.logDiffers(ctx, found, name)
		if err != nil {
			return err
		}
		if differs {
			found.results = append(found.results, &result{Evidence: assess.Evidence{Expected: experiment.Expected{Name: name, MadeAs: name}, LogDiffers: true}})
		}
	}
	x.status("comparing " + plural.Count(len(found.results), "result"))
	err := each(ctx, found.results, func(ctx context.Context, r *result) error { return x.compare(ctx, found, r) })
	// A product in a format that is not read is judged by what follows from it.
	found.results = slices.DeleteFunc(found.results, func(r *result) bool {
		return found.account.Roles[r.Name] == experiment.Product && r.Format == policy.Bytes && r.Made.SHA256 != r.Published.SHA256
	})
	if err != nil || found.survey != nil { // Where there are runs, their repeats come first.
		return err
	}
	return x.lookCloser(ctx, found, nil)
}

func (x *examiner) compare(ctx context.Context, found *examination, r *result) (err error) {
	if x.commit.Has(r.Name) {
		r.Published, err = x.store.Keep(ctx, r.Name, x.commit.Path(r.Name))
	}
	if err == nil && r.MadeAs != "" {
		r.Made, _, err = x.store.VersionIn(ctx, found.counts, r.Expected)
	}
	if err != nil || r.Made.SHA256 == "" || r.Published.SHA256 == "" || r.LogDiffers {
		return err
	}
	r.IsPointer, r.NoOutputs = lfspointer.IsAt(r.Published.Path()), hasNoOutputs(r.Published)
	r.OtherFormat = pictureFormat(r.Name) != pictureFormat(r.MadeAs)
	defer figure.AwaitTurn(experiment.StartOf(r.Made.Path(), 64<<10))()
	switch {
	case r.IsPointer || r.NoOutputs || r.OtherFormat:
		return nil
	case r.Made.SHA256 == r.Published.SHA256: // It is compared with itself, to find its format. That takes two trees.
		twin, err := experiment.Store(filepath.Join(string(x.store), "twins")).Keep(ctx, r.Name, r.Made.Path())
		if err != nil {
			return err
		}
		if r.plain, r.Exact, _ = x.comparer.InFirstFormat(ctx, r.Published, twin); r.plain == nil {
			r.plain = experiment.Plain(r.Name, policy.Bytes)
		}
	default:
		r.plain, r.Exact, r.Unreadable = x.comparer.InFirstFormat(ctx, r.Published, r.Made)
	}
	if r.masked = r.plain; r.plain == nil {
		return nil
	}
	r.Format = r.plain.Formats[r.Name]
	if r.Strict = r.Format; r.IsOpen() {
		x.compareAsProse(ctx, found, r)
	}
	if r.IsOpen() && found.survey != nil {
		r.MoreRows = found.survey.First.Appended(r.MadeAs) && lineCount(r.Published) > lineCount(r.Made)
	}
	x.weigh(ctx, r)
	return nil
}

// explain compares a result again, under the masks that the runs so far call for.
func (x *examiner) explain(ctx context.Context, repeats *experiment.Repeats, r *result) error {
	steadiness, err := repeats.Explain(ctx, r.Expected, r.Published, r.plain)
	r.Varies, r.masked, r.Unreadable = steadiness.Varies, r.plain, err
	if err != nil || r.Varies != nil || steadiness.Policy == r.plain {
		return nil //nolint:nilerr // it is the file's, and makes it unchecked
	}
	// Masks that select nothing in the published file do not suit it.
	report, err := x.comparer.Published(ctx, r.Published, r.Made, withoutTolerance(steadiness.Policy))
	r.masked, r.MasksUnfit = steadiness.Policy, err != nil || report.Verdict == compare.Invalid
	if r.MasksUnfit {
		return nil
	}
	r.Exact = report
	x.weigh(ctx, r)
	return nil
}

const (
	// widestAdvice is the largest share that may be noise, as of single precision. No wider tolerance is ever advised.
	widestAdvice = 1e-5
	// nextToNothing is the size of what is left of a zero after rounding errors.
	nextToNothing = 1e-12
)

func (x *examiner) relative() string { return cmp.Or(x.rel, record.DefaultRel) }

// weigh looks at a file that differs: whether it is within the tolerance, or would be within one.
func (x *examiner) weigh(ctx context.Context, r *result) {
	if r.Admit, r.NearZero = "", false; !r.IsOpen() || r.Format == "image" {
		return
	}
	var maxRel, maxAbs float64
	for _, member := range r.Exact.Members {
		maxRel, maxAbs = max(maxRel, member.MaxRel), max(maxAbs, member.MaxAbs)
	}
	admits := func(rel, abs string) bool {
		report, err := x.comparer.Published(ctx, r.Published, r.Made, withTolerance(r.masked, r.Name, rel, abs))
		return err == nil && report.Verdict == compare.Match
	}
	rel, _ := strconv.ParseFloat(x.relative(), 64) // It was checked.
	// The numbers of a figure are its coordinates, and say nothing of how much it changed.
	isFigure := all.Named(r.Format).Pictures && !strings.HasSuffix(string(r.Format), "+prose")
	// A tolerance lets the spaces before a number vary. Where a table has blank cells, those tell its column.
	isOnlyMoved := r.Exact.Omitted == 0 && !slices.ContainsFunc(r.Exact.Findings, func(f compare.Finding) bool { return !differsOnlyInSpaces(f) })
	switch {
	case isOnlyMoved:
	case (x.abs != "" || maxRel <= 2*rel) && admits(x.relative(), x.abs):
		r.Close, r.masked = true, withTolerance(r.masked, r.Name, x.relative(), x.abs)
	case maxAbs == 0 || isFigure:
	case maxRel > 0 && maxRel < widestAdvice && admits(roundUp(maxRel), x.abs):
		r.Admit = "--rel " + roundUp(maxRel)
	case rel > 0 && x.abs == "" && (maxRel >= widestAdvice || maxRel <= 2*rel):
		r.NearZero = admits(x.relative(), roundUp(nextToNothing/2))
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
	tolerant := withoutTolerance(p)
	tolerant.Vary = append(tolerant.Vary, policy.Vary{
		Place: policy.Place{File: []string{name}, Every: policy.EveryNumber}, As: policy.Number,
		Rel: json.Number(rel), Abs: json.Number(abs), Why: "The review's tolerance.",
	})
	return tolerant
}

func withoutTolerance(p *policy.Policy) *policy.Policy {
	exact := *p
	exact.Vary = slices.DeleteFunc(slices.Clone(p.Vary), func(rule policy.Vary) bool { return rule.Every != "" })
	return &exact
}

func hasNoOutputs(v experiment.Version) bool {
	if !ipynb.IsNotebook(v.Name) {
		return false
	}
	_, hadOutputs, err := ipynb.WithoutOutputs(experiment.StartOf(v.Path(), v.Size)) // The comparison reports what is wrong with it.
	return err == nil && !hadOutputs
}

// pictureFormat is the same for two names that only spell a suffix otherwise.
func pictureFormat(name string) string {
	return strings.NewReplacer(".jpeg", ".jpg", ".tiff", ".tif").Replace(strings.ToLower(path.Ext(name)))
}

func lineCount(v experiment.Version) int {
	return bytes.Count(experiment.StartOf(v.Path(), 64<<20), []byte("\n"))
}
