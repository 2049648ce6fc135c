package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file looks for a table that was pasted into a document, and that the run contradicts.

// findPastedTables looks through the paper and the documents that are no results, if all else is in order. The latter
// may be drafts or other people's work, so their numbers are not reported, and accuse nobody.
func (x *examiner) findPastedTables(ctx context.Context, found *examination) error {
	if !found.wouldMatch() {
		return nil
	}
	var pages papers
	for _, name := range manuscript.FindPages(found.account.With(experiment.Other)) {
		if !slices.ContainsFunc(found.papers.read, func(p *manuscript.Paper) bool { return slices.Contains(p.Files, name) }) {
			pages.add(ctx, x.commit.Top, name, manuscript.Reader{IsCompared: found.isMade})
		}
	}
	if slices.ContainsFunc(pages.read, func(p *manuscript.Paper) bool { return len(p.Numbers()) > 0 }) {
		stored := found.storedInputs(x.commit)
		if _, err := manuscript.Trace(ctx, pages.read, found.sourcesBeside(ctx, stored), manuscript.CopiesOf(stored)); err != nil {
			return err
		}
	}
	for _, p := range slices.Concat(found.papers.read, pages.read) {
		for _, table := range p.Passages {
			if why := x.whyPasted(found, table); why != "" {
				found.seen.Tainted = obstacle.Of(obstacle.Withheld, table.File, why, "look for the code that makes that table; if it is no result, say so with --given")
				return nil
			}
		}
	}
	return nil
}

// whyPasted says how the output contradicts a table, or returns "".
func (x *examiner) whyPasted(found *examination, table *manuscript.Passage) string {
	if !table.IsTable || found.account.Roles[table.File] == experiment.Given {
		return ""
	}
	isWrong := func(n *manuscript.Number) bool {
		return x.isContradicted(n) && !found.audit.Explains(n.Text, n.Context())
	}
	place := strings.TrimSuffix(table.File+", "+table.Where, ", ")
	if at := slices.IndexFunc(table.Numbers, isWrong); at >= 0 {
		return fmt.Sprintf("a table of %s has %s where the output seems to have %s", place, table.Numbers[at].Text, table.Numbers[at].Found.Text)
	}
	return ""
}

// isContradicted reports whether a table's number has a likely source with another value.
func (x *examiner) isContradicted(n *manuscript.Number) bool {
	abs, rel := x.tolerance()
	return n.Class != manuscript.Traced && n.Found != nil && !n.IsBound() && !n.IsWithin(abs, rel) && !experiment.IsCited(n.Context())
}
