package review

import (
	"cmp"
	"context"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/xlsx"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file looks at the results that agree and are not identical, for a finding in what their comparison let pass.

func (x *examiner) findUnseen(ctx context.Context, found *examination) error {
	return each(ctx, found.results, func(ctx context.Context, r *result) error {
		if r.Exact == nil || r.Unseen != "" || r.IsOpen() || r.Made.SHA256 == r.Published.SHA256 {
			return nil
		}
		if r.Format == "xlsx" {
			r.Unseen = x.otherHighlight(ctx, r)
		} else if r.Close && x.rel+x.abs == "" {
			r.Unseen = otherChosenDigits(r)
		}
		if suffix := path.Ext(r.Name); suffix == ".html" || suffix == ".htm" {
			r.Unseen = cmp.Or(r.Unseen, otherRowStyles(r))
		}
		return nil
	})
}

// otherHighlight tells of a cell that only one of two workbooks marks.
func (x *examiner) otherHighlight(ctx context.Context, r *result) string {
	var sides [2][]string
	for i, v := range []experiment.Version{r.Published, r.Made} {
		file, err := os.Open(v.Path())
		if err == nil {
			defer file.Close()
			sides[i], err = xlsx.Highlights(ctx, format.Source{Reader: file, Stored: file, MaxBytes: math.MaxInt64})
		}
		if err != nil {
			return "its styles could not be read: " + err.Error()
		}
		slices.Sort(sides[i])
	}
	for i, whose := range []string{"the published", "the regenerated"} {
		for _, cell := range sides[i] {
			if _, shared := slices.BinarySearch(sides[1-i], cell); !shared {
				return "its values agree, but only " + whose + " one has " + excerpt.Start(cell, 80)
			}
		}
	}
	return ""
}

var (
	// cellTag is the start of a row or a cell of a table, and ownStyle what may set that one apart.
	cellTag = lazyregexp.New(`(?i)<t[rd]\b[^>]*>`)
	// isLayout is a style that stripes or aligns, and marks nothing.
	isLayout = lazyregexp.New(`(?i)^(?:class=.(?:odd|even|header).|style=.text-align: ?\w+;?.)?$`)
	ownStyle = lazyregexp.New(`(?i)\b(?:class|style|bgcolor)=(?:"[^"]*"|'[^']*'|\w+)`)
)

// otherRowStyles tells of two pages that have the same styles for their tables, and give them to other rows or cells.
func otherRowStyles(r *result) string {
	var sides [2][]string
	for i, v := range []experiment.Version{r.Published, r.Made} {
		for _, tag := range cellTag().FindAllString(string(experiment.StartOf(v.Path(), 16<<20)), -1) {
			sides[i] = append(sides[i], strings.Join(ownStyle().FindAllString(tag, -1), " "))
		}
	}
	if len(sides[0]) != len(sides[1]) {
		return ""
	}
	// A style that both give to one place is of no other version.
	isShared := map[string]bool{}
	for i, theirs := range sides[0] {
		isShared[theirs] = isShared[theirs] || theirs == sides[1][i]
	}
	for i, theirs := range sides[0] {
		if ours := sides[1][i]; theirs != ours && (isShared[theirs] || isShared[ours]) && (!isLayout().MatchString(theirs) || !isLayout().MatchString(ours)) {
			return "its values agree, but other rows or cells have " + excerpt.Start(cmp.Or(theirs, ours), 60)
		}
	}
	return ""
}

// otherChosenDigits tells of a number whose authors rounded it, and that differs by more than its last digit. Nine
// significant digits say nothing of a Julian date or a timestamp, whose first digits never change.
func otherChosenDigits(r *result) string {
	const longest, mostDecimals, mostDigits = 4 << 20, 6, 13
	numbersOf := func(v experiment.Version) []string {
		return writtenNumber().FindAllString(string(experiment.StartOf(v.Path(), longest)), -1)
	}
	theirs, ours := numbersOf(r.Published), numbersOf(r.Made)
	if _, isText := experiment.Formats(r.Made); !isText || len(theirs) != len(ours) {
		return ""
	}
	for i, published := range theirs {
		one, _ := strconv.ParseFloat(published, 64) // Both have the form of one.
		other, _ := strconv.ParseFloat(ours[i], 64)
		_, decimals, _ := strings.Cut(published, ".")
		isRounded := len(decimals) <= mostDecimals && len(published) <= mostDigits+1 && len(ours[i]) <= mostDigits+1 && !strings.Contains(published, "e")
		// A pair that is further apart than the tolerance is a masked one.
		if apart := math.Abs(one - other); isRounded && apart > 1.5*math.Pow10(-len(decimals)) && apart <= 2e-9*math.Abs(one) {
			return "it agrees to nine digits, but the authors print " + published + " where the code gives " + ours[i]
		}
	}
	return ""
}
