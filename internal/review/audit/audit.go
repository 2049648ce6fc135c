// Package audit is what stands between results that all agree and a MATCH. Agreement shows nothing about a file that the command
// left alone, an input that it once made itself, or a number that was typed in. So each of those must be explained, and whatever is not keeps the review from MATCH.
//
//	What did the run give, and what do the data hold?    known.go, data.go, index.go
//	What does a file say?                                lines.go, hidden.go
//	Does the run bear that out?                          borne.go, words.go, exhibits.go, cells.go, alignment.go, captions.go, picks.go
//	Is an untouched file no result?                      untouched.go, unread.go, pictures.go, copies.go, likenesses.go
//	Is an input not the code's own old work?             inputs.go, beside.go, columns.go, rules.go, dependences.go, classes.go, shares.go, scales.go, series.go, definitions.go, derivations.go, summaries.go, lookups.go, tallies.go, pools.go, databases.go, records.go, sources.go
//	Did a change leave nothing behind?                   history.go, standings.go
//	Is no finding typed into the code?                   typed.go, statements.go, remarks.go, constants.go, measured.go, echoes.go, conditions.go, choices.go, mappings.go, procedures.go, methods.go, marks.go, labels.go
//	Does the code give what it stored in the data?       gaps.go
//	Does it write all of a document that it updates?     survivors.go
//	How are the data changed for these?                  edits.go
//	Did no error go unseen?                              caught.go
//
// An audit accuses nobody. It says what a person must still ask.
package audit

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// An Unexplained is a committed file that may hold a finding which the run did not check. Why is a clause that can stand alone.
type Unexplained struct{ File, Why string }

// An Audit is of one run that counts.
type Audit struct {
	commit  *experiment.Commit
	account *experiment.Account
	run     *experiment.Run
	// papers lists the files of the README and the manuscripts, whose sentences are traced elsewhere.
	papers []string
	// passedOver is an output that bears nothing out, or "".
	passedOver string
	known
	// These are worked out once.
	tableOf         func(name string) *table
	tablesIn        func(database string) []*table
	statementsOf    func(script string) []statement
	remarksOf       func(script string) []string
	functionsOf     func(script string) map[string]string
	formulas        func() map[string][]formula
	unreadRaw       func() string
	codebooks       func() []string
	partsOf         func(pool *table) []*table
	newTexts        func() []string
	mentions        func() experiment.Mentions
	makesGroundless func() bool
	unremarked      func() *numeral.Values
	rows            func() map[string][]numeral.Numeral
	// results has the first few that are tables.
	results func() []*table
}

// New reads what a run gave.
func New(ctx context.Context, commit *experiment.Commit, account *experiment.Account, run *experiment.Run, papers []string) *Audit {
	a := &Audit{commit: commit, account: account, run: run, papers: papers}
	a.tableOf, a.statementsOf = onceEach(a.readTable), onceEach(a.readStatements)
	a.remarksOf = onceEach(func(script string) []string { return remark().FindAllString(commit.Text(script), -1) })
	a.functionsOf = onceEach(func(script string) map[string]string { return definedIn(commit.Text(script)) })
	a.newTexts, a.mentions = sync.OnceValue(a.readNew), sync.OnceValue(func() experiment.Mentions { return experiment.MentionsIn(a.code) })
	a.unreadRaw, a.codebooks = sync.OnceValue(a.findUnreadRaw), sync.OnceValue(a.readCodebooks)
	a.partsOf, a.rows = onceEach(a.findParts), sync.OnceValue(a.readRows)
	a.unremarked = sync.OnceValue(func() *numeral.Values { return valuesIn(remark().ReplaceAllString(a.code, "")) })
	a.makesGroundless = sync.OnceValue(func() bool { return a.findGroundless(ctx) })
	a.tablesIn = onceEach(func(name string) []*table { return a.readDatabase(ctx, name) })
	a.results, a.formulas = sync.OnceValue(a.readResults), sync.OnceValue(a.findFormulas)
	a.readInputs()
	a.readOutputs(ctx)
	return a
}

// Files lists the inputs and the untouched files that nothing explains.
func (a *Audit) Files(ctx context.Context) (found []Unexplained, err error) {
	for _, name := range a.commit.Names {
		why := ""
		switch a.account.Roles[name] {
		case experiment.Data:
			why = cmp.Or(a.whyInput(ctx, name), a.whyColumnOf(a.tableOf(name)))
		case experiment.Other, experiment.NotMade:
			why = cmp.Or(a.whyTwin(name), a.whyUntouched(ctx, name), a.whyUnused(name), a.whyGrownSince(name), a.whyOtherBranch(name), a.whyEarlierOutput(name), a.whyLikeResult(name))
		case experiment.Record:
			why = cmp.Or(a.whyRecord(name), a.whyGrownSince(name), a.whyEarlierOutput(name), a.whyLikeResult(name))
		case experiment.Code:
			why = cmp.Or(a.whyIncluded(ctx, name), a.whyOldCode(name), a.whyLikeResult(name))
		case experiment.Result:
			if why = a.whyHalfMade(ctx, name); why == "" && ipynb.IsNotebook(name) {
				why = a.whyIncluded(ctx, name)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if why != "" {
			found = append(found, Unexplained{name, why})
		}
	}
	if empty := a.commit.EmptySubmodules(); empty != nil && a.account.Roles[experiment.Gitmodules] != experiment.Given {
		found = append(found, Unexplained{experiment.Gitmodules, experiment.Gitmodules + " names " + excerpt.List(empty, 3) + ", whose files are not there and may hold data or results"})
	}
	return append(found, a.links()...), nil
}

var namesBranch = lazyregexp.New(`(?i)\bgh-pages\b|\b(?:on|in|to) (?:the|a) (?:\S+ )?branch\b|\bgit notes\b`)

// whyOtherBranch tells of a README that puts a result there. A review is of one commit.
func (a *Audit) whyOtherBranch(name string) string {
	if !experiment.IsReadme(name) {
		return ""
	}
	for _, sentence := range a.commit.Sentences() {
		isNamed := func(made string) bool { return experiment.HoldsWord(sentence, path.Base(made)) }
		if namesBranch().MatchString(sentence) && (ofResults().MatchString(sentence) || slices.ContainsFunc(a.account.New, isNamed)) {
			return "the authors keep results outside this commit: '" + excerpt.Start(strings.TrimSpace(sentence), 80) + "'"
		}
	}
	return ""
}

var makesLinks = lazyregexp.New(`\bln -\w*s|symlink(?:_to)?\(`)

// links lists the committed symlinks that choose among results, or that the code would make or takes as they come. No run compares where one leads.
func (a *Audit) links() (found []Unexplained) {
	for _, link := range slices.Sorted(maps.Keys(a.commit.Links)) {
		switch folder, target := path.Dir(link), a.commit.Links[link]; {
		case path.Base(link) != path.Base(target) && a.isOneOfSeveral(target):
			found = append(found, Unexplained{link, "the symlink " + link + " chooses " + target + " among results of its kind, and that choice was not checked"})
		case folder != "." && slices.Contains(a.run.Files.Listed, folder) && a.isSomeOfSeries(target):
			found = append(found, Unexplained{folder, "the symlinks in " + folder + " choose among the files of " + path.Dir(target) + ", and the command does not make that choice"})
		case !makesLinks().MatchString(a.code):
		case folder != "." && slices.Contains(a.run.Files.Listed, folder):
			found = append(found, Unexplained{folder, "the command adds symlinks to " + folder + " and takes all that are there, so old ones may count"})
		case isWithData().MatchString(link+"/") && !a.commit.IsReported(folder):
		case experiment.HoldsWord(a.code, path.Base(link)):
			found = append(found, Unexplained{link, "the code makes symlinks and names " + link + ", and where that leads was not checked"})
		case folder != "." && experiment.HoldsWord(a.code, path.Base(folder)):
			found = append(found, Unexplained{folder, "the code makes symlinks and names " + folder + ", and which of those there it would make was not checked"})
		}
	}
	return slices.Compact(found)
}

// isSomeOfSeries reports whether the command read a file, and left another of its series alone.
func (a *Audit) isSomeOfSeries(name string) bool {
	return a.account.Roles[name] == experiment.Data && slices.ContainsFunc(a.commit.Beside(name), func(other string) bool {
		return a.account.Roles[other] == experiment.Other && experiment.ShapeOf(other) == experiment.ShapeOf(name)
	})
}

// isOneOfSeveral reports whether a file or a folder is one of a series that holds results.
func (a *Audit) isOneOfSeveral(name string) bool {
	series := map[string]bool{}
	for _, e := range a.account.Expected {
		for _, one := range []string{e.Name, path.Dir(e.Name)} {
			if experiment.ShapeOf(one) == experiment.ShapeOf(name) {
				series[one] = true
			}
		}
	}
	return series[name] && len(series) > 1
}

// knittedError is how knitr shows one, before it goes on with the next line.
var knittedError = lazyregexp.New(`(?m)(?:^|>)(?:##|#>|#&gt;) (Error(?: in|:) .*)`)

// whyHalfMade tells of a document in which a part of the code failed, or whose bold type does not follow its numbers.
func (a *Audit) whyHalfMade(ctx context.Context, name string) string {
	if !hasSuffix(name, documents) {
		return ""
	}
	if found := knittedError().FindStringSubmatch(a.commit.Text(name)); found != nil {
		return name + " shows that its code went on after '" + excerpt.Start(found[1], 60) + "'"
	}
	lines, _ := a.linesOf(ctx, name) // It was read when it was compared.
	if at := slices.IndexFunc(lines, func(l line) bool { return l.isWrongBest }); at >= 0 {
		return name + " marks '" + excerpt.Start(lines[at].text, 50) + "' as the best, which it is not"
	}
	return ""
}

// onceEach remembers what a function returns for each file or table.
func onceEach[K comparable, T any](read func(K) T) func(K) T {
	known := map[K]T{}
	return func(name K) T {
		if _, isKnown := known[name]; !isKnown {
			known[name] = read(name)
		}
		return known[name]
	}
}

func hasSuffix(name, suffixes string) bool {
	return slices.Contains(strings.Fields(suffixes), strings.ToLower(path.Ext(name)))
}
