package review

import (
	"context"
	"path"
	"slices"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/plural"
)

// changeData changes values in the data that the command read, and sees which results move.
func (x *examiner) changeData(ctx context.Context, found *examination) (err error) {
	// The paper's numbers are results too, so their places must be known by now.
	if err := x.traceNumbers(ctx, found); err != nil {
		return err
	}
	question := experiment.Sensitivity{Runner: x.runner, Comparer: x.comparer, Store: x.store, Commit: x.commit, Honest: found.counts, Data: found.seen.Data}
	isFinal := func(w experiment.Watched) bool { return w.Vouches }
	for _, r := range found.results {
		class := assess.Classify(&r.Evidence).Class
		question.Brief = question.Brief || !class.Reproduced() && class != record.New
		if r.masked != nil && (class.Reproduced() || class == record.Different) {
			vouches := found.account.Roles[r.Name] == experiment.Result && experiment.KindOf(r.Name) != experiment.Log
			question.Watched = append(question.Watched, experiment.Watched{Expected: r.Expected, Policy: r.masked, Vouches: vouches})
		}
	}
	if found.tracing.MayStillMove() {
		question.Values, found.tracing.ReadmeVouches = found.tracing, !found.hasResultFiles()
		question.Brief = question.Brief || len(found.tracing.Of(manuscript.Mismatch)) > 0
	}
	// Where every result is also read, as by a typesetter, none is a mere step on the way.
	if !slices.ContainsFunc(question.Watched, isFinal) {
		for i := range question.Watched {
			question.Watched[i].Vouches = path.Ext(question.Watched[i].Name) != ".log"
		}
	}
	if found.question = question; !found.finished() || len(question.Watched) == 0 && question.Values == nil || len(question.Data) == 0 {
		return nil
	}
	x.status("changing " + plural.Count(len(question.Data), "file") + " of data")
	found.seen.Movement, err = question.Measure(ctx)
	if err != nil {
		return err
	}
	if !found.seen.Movement.Thorough {
		found.tracing.ForgetUnmoved()
	}
	return nil
}

// auditFiles asks of each committed file whether it may hold a finding that the run did not check, if all else is in order.
func (x *examiner) auditFiles(ctx context.Context, found *examination) (err error) {
	if !found.wouldMatch() {
		return nil
	}
	var papers []string
	for _, p := range found.papers.read {
		papers = append(papers, p.Files...)
	}
	x.status("accounting for the other files")
	found.audit = audit.New(ctx, x.commit, found.account, found.counts, papers)
	found.seen.Unexplained, err = found.audit.Files(ctx)
	if err != nil || found.seen.Unexplained != nil {
		return err
	}
	history, isKnown := x.earlier(ctx, found.audit.Sources())
	if found.seen.Unexplained = found.audit.Outlived(ctx, history); !isKnown {
		found.seen.Unexplained = []audit.Unexplained{{File: ".git", Why: "the history could not be fetched, and may show a stale file; review a clone or an archive"}}
	}
	return ctx.Err()
}

// findTyped looks for a finding in the code. Only a review that would be MATCH has anything to lose by one.
func (x *examiner) findTyped(ctx context.Context, found *examination) (err error) {
	if found.wouldMatch() {
		found.seen.Typed, err = found.audit.Typed(ctx, found.question, found.seen.Movement)
	}
	return err
}
