package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/plural"
)

// Receipts prints who saw what, and then whether each claim has its quorum.
func Receipts(w io.Writer, style Style, count *receipt.Count) error {
	b := &block{style: style}
	for _, t := range count.Receipts {
		b.signedReceipt(t)
	}
	b.WriteByte('\n')
	for _, q := range count.Claims {
		b.quorum(count, q)
	}
	if len(count.Claims) == 0 {
		fmt.Fprintf(b, "%s  no file is a receipt that can be read\n", style.Bad("FAIL"))
	}
	_, err := b.WriteTo(w)
	return err
}

func (b *block) signedReceipt(t receipt.SignedReceipt) {
	fmt.Fprintln(b, b.style.Strong("receipt "+Line(t.Path)))
	// What no listed signer vouches for is not repeated.
	if s := t.Statement; s != nil && t.Signer != nil {
		p := s.Predicate
		shown := b.style.Bad(string(p.Verdict))
		if p.Verdict == verdict.Match {
			shown = b.style.Good(string(p.Verdict))
		}
		fmt.Fprintf(b, "%s%s saw %s for %s: manifest %.12s, commit %.12s\n",
			indent, Line(t.Signer.Name), shown, Line(p.ID), s.Manifest(), cmp.Or(s.Commit(), "unknown"))
		if s.Moved() {
			b.labelled(b.style.Caution("note:"), movedText(p.At, p.PinnedCommit))
		}
		if p.Repo != nil {
			b.field("unpinned", unpinnedText(p.Repo))
		}
	}
	if t.Problem != nil {
		b.labelled(b.style.Caution("not counted:"), t.Problem.Error())
	}
}

func (b *block) quorum(count *receipt.Count, q receipt.Quorum) {
	word := b.style.Bad("FAIL")
	if count.Holds(q) {
		word = b.style.Good("PASS")
	}
	fmt.Fprintf(b, "%s  %s: %s signed a MATCH, of %d needed\n", word, Line(q.ID), plural.Count(len(q.Signers), "distinct signer"), count.Min)
	if len(q.Signers) > 0 {
		names := make([]string, len(q.Signers))
		for i, signer := range q.Signers {
			names[i] = signer.Name
		}
		b.field("signers", strings.Join(names, "; "))
		b.field("manifest", q.Manifest)
		b.field("commit", q.Commit)
		b.scope(count, q)
	}
	note := b.style.Caution("note:")
	if q.Moved {
		b.labelled(note, "that commit was chosen with --at, so this says nothing of the manifest's own")
	}
	if q.Earlier {
		b.labelled(note, "a receipt for an earlier commit is counted, since nothing that the claim reads has changed")
	}
	if q.Repeats > 0 {
		b.labelled(note, plural.Count(q.Repeats, "more receipt")+" from the same signer or key, which counts once")
	}
	if q.Elsewhere > 0 {
		b.labelled(note, plural.Count(q.Elsewhere, "MATCH receipt")+" for a different manifest or commit, or made with --at, not counted")
	}
	for _, t := range q.Drifts {
		b.labelled(b.style.Bad("-"), fmt.Sprintf("%s signed a DRIFT, in %s", t.Signer.Name, t.Path))
	}
	for _, t := range count.Unreadable {
		b.labelled(b.style.Bad("-"), fmt.Sprintf("%s signed %s, which cannot be read and so may not agree", t.Signer.Name, t.Path))
	}
}

// scope says how far the signers' verdict reaches.
func (b *block) scope(count *receipt.Count, q receipt.Quorum) {
	for _, t := range count.Receipts {
		if t.Problem == nil && t.Statement.Manifest() == q.Manifest {
			b.field("covers", t.Statement.Predicate.Covers)
			b.field("does not cover", t.Statement.Predicate.DoesNotCover)
			b.caveats(t.Statement.Predicate.Caveats)
			return
		}
	}
}

// movedText marks a result of --at.
func movedText(at, pinned string) string {
	return fmt.Sprintf("rechecked with --at, at %.12s in place of the manifest's commit (%.12s)", at, pinned)
}

func unpinnedText(repo *runner.RepoState) string {
	state := "clean"
	if repo.Dirty {
		state = "dirty"
	}
	return fmt.Sprintf("ran code from the clone, at HEAD %.12s (%s)", repo.Head, state)
}
