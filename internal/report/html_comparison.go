package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
)

// How much of a comparison the page keeps, so that a browser opens it at once.
const (
	pageSquares  = 2000
	pageFindings = 100
	pageRows     = 500
)

// classMeanings is the picture's legend, from the closest class to the furthest.
var classMeanings = []legendEntry{
	{Class: engine.Identical, Meaning: "the same bytes"},
	{Class: engine.Container, Meaning: "the same content, packed differently"},
	{Class: engine.Layout, Meaning: "the same values, written differently"},
	{Class: engine.Rebound, Meaning: "checked digests of files that may vary"},
	{Class: engine.Relocated, Meaning: "made in another folder"},
	{Class: engine.Varied, Meaning: "values that the policy lets vary"},
	{Class: engine.NotCompared, Meaning: "only its presence was checked"},
	{Class: engine.Different, Meaning: "changed, missing or invalid"},
}

type legendEntry struct {
	Class   compare.Class
	Meaning string
	Count   int
}

type comparisonView struct {
	*compare.Report
	Summary string
	Legend  []legendEntry
	Squares shortList[compare.Member]
	// Changed are the members that are not identical, the furthest first.
	Changed shortList[compare.Member]
	// Counted are the members whose differing values were counted.
	Counted      shortList[countView]
	Causes       shortList[findingView]
	Consequences shortList[compare.Finding]
	Allowances   shortList[compare.Allowance]
	Left         shortList[compare.Uncompared]
	Derived      shortList[compare.Control]
	Misbehaved   bool
}

// shortList is the start of a list, and how many More there are.
type shortList[T any] struct {
	Items []T
	More  int
}

// Total is the length of the whole list.
func (l shortList[T]) Total() int { return len(l.Items) + l.More }

func shorten[T any](items []T, limit int) shortList[T] {
	return shortList[T]{items[:min(len(items), limit)], max(0, len(items)-limit)}
}

func viewComparison(r *compare.Report) *comparisonView {
	if r == nil {
		return nil
	}
	v := &comparisonView{Report: r, Summary: verdictText(r), Allowances: shorten(r.Allowed, pageRows), Left: shorten(r.Uncompared, pageRows)}
	v.addMembers()
	v.Counted = shorten(countsOf(r), pageRows)
	v.addFindings()
	if r.Controls != nil {
		byOutcome := map[bool][]compare.Control{}
		for _, control := range r.Controls.List {
			bad := control.Outcome == "misbehaved"
			byOutcome[bad] = append(byOutcome[bad], control)
		}
		v.Misbehaved, v.Derived = len(byOutcome[true]) > 0, shorten(append(byOutcome[true], byOutcome[false]...), pageRows)
	}
	return v
}

func (v *comparisonView) addMembers() {
	byClass := map[compare.Class][]compare.Member{}
	for _, member := range v.Members {
		byClass[member.Class] = append(byClass[member.Class], member)
	}
	var changed []compare.Member
	for _, entry := range classMeanings {
		entry.Count = len(byClass[entry.Class])
		if entry.Count > 0 {
			v.Legend = append(v.Legend, entry)
		}
		if entry.Class != engine.Identical {
			changed = slices.Concat(byClass[entry.Class], changed)
		}
	}
	v.Changed, v.Squares = shorten(changed, pageRows), shorten(v.Members, pageSquares)
	if v.Squares.More > 0 {
		v.Squares = shorten(slices.Concat(changed, byClass[engine.Identical]), pageSquares)
	}
}

func (v *comparisonView) addFindings() {
	var causes, consequences []compare.Finding
	for _, finding := range v.Findings {
		if finding.Follows == "" {
			causes = append(causes, finding)
		} else {
			consequences = append(consequences, finding)
		}
	}
	for _, finding := range spreadOverFiles(causes, pageFindings) {
		v.Causes.Items = append(v.Causes.Items, findingView{finding, sideBySide(finding)})
	}
	v.Causes.More = len(causes) - len(v.Causes.Items) + v.Omitted
	v.Consequences = shorten(consequences, pageRows)
}

type findingView struct {
	compare.Finding
	Rows []diffRow
}

// diffRow is a line of each side. A side that lacks the line is nil.
type diffRow struct {
	Same                 bool
	Reference, Candidate *diffCell
}

// diffCell is a line, cut around the part that the other side does not share.
type diffCell struct{ Before, Changed, After string }

func sideBySide(f compare.Finding) []diffRow {
	if len(f.Diff) == 0 && f.Reference+f.Candidate != "" {
		return pairUp([]string{Line(f.Reference)}, []string{Line(f.Candidate)})
	}
	var rows []diffRow
	var removed, added []string
	for _, line := range f.Diff {
		switch text := Line(line[min(1, len(line)):]); {
		case strings.HasPrefix(line, "-"):
			removed = append(removed, text)
		case strings.HasPrefix(line, "+"):
			added = append(added, text)
		default:
			cell := &diffCell{Before: text}
			rows = append(append(rows, pairUp(removed, added)...), diffRow{true, cell, cell})
			removed, added = nil, nil
		}
	}
	return append(rows, pairUp(removed, added)...)
}

func pairUp(removed, added []string) []diffRow {
	rows := make([]diffRow, max(len(removed), len(added)))
	for i := range rows {
		switch {
		case i >= len(added):
			rows[i].Reference = &diffCell{Changed: removed[i]}
		case i >= len(removed):
			rows[i].Candidate = &diffCell{Changed: added[i]}
		default:
			rows[i].Reference, rows[i].Candidate = highlight([]rune(removed[i]), []rune(added[i]))
		}
	}
	return rows
}

// highlight marks what lies between the start and the end that two lines share, in whole words and numbers.
func highlight(a, b []rune) (reference, candidate *diffCell) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' }
	start, end, shorter := 0, 0, min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start > 0 && inWord(a[start-1]) {
		start--
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && inWord(a[len(a)-end]) {
		end--
	}
	cut := func(line []rune) *diffCell {
		return &diffCell{string(line[:start]), string(line[start : len(line)-end]), string(line[len(line)-end:])}
	}
	return cut(a), cut(b)
}
