package receipt

import (
	"context"
	"slices"

	"github.com/recheck/recheck/internal/receipt/signers"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// Count is the outcome of weighing receipts.
type Count struct {
	// Min is how many distinct signers each claim needs.
	Min      int
	Receipts []SignedReceipt
	Claims   []Quorum
	// Unreadable are listed signers' receipts that cannot be read. Any of them may be a DRIFT.
	Unreadable []SignedReceipt
}

// Quorum is the best support that one claim has.
type Quorum struct {
	ID string
	// Signers are distinct, and each signed a MATCH for Manifest and Commit.
	Signers          []signers.Signer
	Manifest, Commit string
	// Earlier says that some signed for an earlier commit, since which nothing has changed that the claim reads.
	Earlier bool
	// Moved says that all of them chose Commit with --at.
	Moved bool
	// Repeats counts receipts that agree, but whose signer may have been counted already.
	Repeats int
	// Elsewhere counts MATCH receipts for another manifest or commit of this claim.
	Elsewhere int
	// Drifts are signed by listed signers, for any manifest or commit of this claim.
	Drifts []SignedReceipt
}

// Weigh counts the signers of each claim that the receipts name, or with wanted of that one alone.
func Weigh(ctx context.Context, receipts []SignedReceipt, minimum int, wanted *Wanted) *Count {
	count := &Count{Min: minimum, Receipts: slices.Clone(receipts)}
	var ids []string
	if wanted != nil {
		ids = []string{wanted.claim.ID}
	}
	for i := range count.Receipts {
		switch t := &count.Receipts[i]; {
		case t.Statement == nil && t.Signer != nil:
			count.Unreadable = append(count.Unreadable, *t)
		case t.Statement == nil:
		case wanted == nil && !slices.Contains(ids, t.Statement.Predicate.ID):
			ids = append(ids, t.Statement.Predicate.ID)
		case wanted != nil && t.Problem == nil:
			t.Problem = wanted.mismatch(ctx, t.Statement)
		}
	}
	for _, id := range ids {
		count.Claims = append(count.Claims, weighClaim(id, count.Receipts, wanted))
	}
	return count
}

func weighClaim(id string, receipts []SignedReceipt, wanted *Wanted) Quorum {
	var matches, drifts []SignedReceipt
	// --at speaks for a claim only where nobody asks about, or speaks of, the commit that it names.
	admitsMoved := wanted == nil
	for _, t := range receipts {
		if t.Statement == nil || (t.Statement.Predicate.ID != id && (wanted == nil || t.Statement.Manifest() != wanted.digests[0])) {
			continue
		}
		admitsMoved = admitsMoved && t.Statement.Moved()
		switch found := t.Statement.Predicate.Verdict; {
		case t.Signer != nil && found == verdict.Drift:
			drifts = append(drifts, t)
		case t.Problem == nil && found == verdict.Match:
			matches = append(matches, t)
		}
	}
	var best Quorum
	for _, t := range matches {
		if q := agreeing(t.Statement, matches, wanted); len(q.Signers) > len(best.Signers) && (admitsMoved || !q.Moved) {
			best = q
		}
	}
	best.ID, best.Drifts, best.Elsewhere = id, drifts, len(matches)-len(best.Signers)-best.Repeats
	return best
}

// agreeing gathers the matches that are for the same manifest and commit as s.
// For a wanted manifest at HEAD, every match that is left stands for the clone's HEAD.
func agreeing(s *Statement, matches []SignedReceipt, wanted *Wanted) Quorum {
	q := Quorum{Manifest: s.Manifest(), Commit: s.Commit(), Moved: true}
	atHead := wanted != nil && wanted.head != ""
	if atHead {
		q.Commit = wanted.head
	}
	var all []signers.Signer
	for _, t := range matches {
		if t.Statement.Manifest() == q.Manifest && (atHead || t.Statement.Commit() == q.Commit) {
			q.Earlier = q.Earlier || t.Statement.Commit() != q.Commit
			all = append(all, *t.Signer)
			q.Moved = q.Moved && t.Statement.Moved()
		}
	}
	q.Signers = signers.Distinct(all)
	q.Repeats = len(all) - len(q.Signers)
	return q
}

// Holds reports whether one claim has its quorum, with nothing that speaks against it.
func (c *Count) Holds(q Quorum) bool {
	return len(q.Signers) >= max(c.Min, 1) && len(q.Drifts) == 0 && len(c.Unreadable) == 0
}

// OK reports whether there is a claim, and every claim holds.
func (c *Count) OK() bool {
	return len(c.Claims) > 0 && !slices.ContainsFunc(c.Claims, func(q Quorum) bool { return !c.Holds(q) })
}
