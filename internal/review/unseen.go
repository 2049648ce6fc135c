package review

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/reading"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file looks at the results that agree and are not identical, for a finding in what their comparison let pass.

// mostLookedAt bounds the bytes of each.
const mostLookedAt = 16 << 20

func (x *examiner) findUnseen(ctx context.Context, found *examination) error {
	code := experiment.WithoutComments(x.commit.CodeOf(found.counts))
	findOtherReferences(found.results)
	return each(ctx, found.results, func(ctx context.Context, r *result) error {
		if r.Exact == nil || r.Unseen != "" || r.IsOpen() || r.Made.SHA256 == r.Published.SHA256 {
			return nil
		}
		if r.Format == "xlsx" {
			r.Unseen = x.otherHighlight(ctx, r)
		} else if r.Close && x.rel+x.abs == "" {
			r.Unseen = otherChosenDigits(r)
		}
		r.Unseen = cmp.Or(r.Unseen, otherCellStyles(r), otherTarget(x.commit, r), otherDress(r), otherStress(r), otherGroups(r), otherRanking(r, code), otherKeyOrder(r, code), otherOwnWarning(r, code), otherOwnRemark(r, code))
		return nil
	})
}

// randomID is a UUID, or a run of hexadecimal digits as long as its first part.
var randomID = lazyregexp.New(`\b[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]*)\b`)

// findOtherReferences sees that masked ids recur in the same places on both sides. One that names a record of another file is a finding.
func findOtherReferences(results []*result) {
	const longest = 1 << 20
	idsIn := func(v experiment.Version) []string {
		return slices.DeleteFunc(randomID().FindAllString(experiment.AsText(experiment.StartOf(v.Path(), longest)), -1), func(id string) bool { return !strings.ContainsAny(id, "abcdf") })
	}
	theirsFor := map[string]string{}
	for _, r := range results {
		if r.Exact == nil || r.IsOpen() || r.Made.SHA256 == r.Published.SHA256 || r.masked == nil || len(r.masked.Unordered) > 0 {
			continue
		}
		theirs, ours := idsIn(r.Published), idsIn(r.Made)
		for i := 0; i < len(ours) && len(theirs) == len(ours); i++ {
			if known := theirsFor[ours[i]]; known != "" && known != theirs[i] {
				r.Unseen = cmp.Or(r.Unseen, "its ids differ in each run, and "+theirs[i]+" stands where the rerun names another record")
			}
			theirsFor[ours[i]] = theirs[i]
		}
	}
}

// otherChosenDigits tells of a number that differs by more than the last digit that its authors print, or in its first five decimals. Nine
// significant digits say nothing of a Julian date or a timestamp, whose first digits never change.
func otherChosenDigits(r *result) string {
	const longest, mostDecimals, mostDigits = 4 << 20, 6, 13
	const leastShift, roundingError = 1e-5, 1e-12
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
		apart := math.Abs(one - other)
		isBeyondNoise := !isRounded && apart > leastShift && apart > roundingError*math.Abs(one)
		if (isRounded && apart > 1.5*math.Pow10(-len(decimals)) || isBeyondNoise) && apart <= 2e-9*math.Abs(one) {
			return "it agrees to nine digits, but the authors print " + published + " where the code gives " + ours[i]
		}
	}
	return ""
}

// sortsByValue is code that may put columns in the order of their values.
var sortsByValue = lazyregexp.New(`sort_values|argsort|nlargest|most_common|value_counts|\b(?:order|sort|reorder)\(|sorted\(.*key|sort +-\w*[ng]`)

// otherRanking tells of columns that changed places, unless a tool put them in the order of the alphabet, or the code sorts nothing.
func otherRanking(r *result, code string) string {
	isMoved := slices.ContainsFunc(r.SetAside, func(aside record.SetAside) bool { return aside.Kind == reading.ColumnOrder })
	isAlphabetical := func(v experiment.Version) bool {
		header := experiment.GridOf(experiment.TableText(v)).Header
		return len(header) > 2 && slices.IsSorted(header[1:])
	}
	if !isMoved || !sortsByValue().MatchString(code) || isAlphabetical(r.Published) || isAlphabetical(r.Made) {
		return ""
	}
	return "its values agree, but its columns are in another order, and the code may rank them"
}

// keyOfWords is a key of JSON or YAML whose value starts with a word.
var keyOfWords = lazyregexp.New(`(?m)(?:"([^"\n]+)"|^ *([\w.-]+)): *(?:[\[{]\s*)?["']?\pL`)

// otherKeyOrder is otherRanking for keys that have no number to show their rank.
func otherKeyOrder(r *result, code string) string {
	keysOf := func(v experiment.Version) (keys []string) {
		for _, found := range keyOfWords().FindAllStringSubmatch(string(experiment.StartOf(v.Path(), mostLookedAt)), -1) {
			keys = append(keys, found[1]+found[2])
		}
		return keys
	}
	if !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(r.Name))) || !sortsByValue().MatchString(code) {
		return ""
	}
	theirs, ours := keysOf(r.Published), keysOf(r.Made)
	if slices.Equal(theirs, ours) || r.masked != nil && len(r.masked.Unordered) > 0 {
		return ""
	}
	return "its values agree, but its keys are in another order, and the code may rank them"
}

var (
	// warns is a call with which code gives a warning or a message, and ownWords a part of its text.
	warns    = lazyregexp.New(`\b(?:warn|warning|message)\(.*`)
	ownWords = lazyregexp.New(`["'}] ?(\pL[\pL ]{7,}\pL)|%\S+ (\pL[\pL ]{7,}\pL)`)
	// warningStart is what Python, R or knitr put before that text.
	warningStart = lazyregexp.New(`^.*Warning(?: in .*\))? ?: *`)
)

// otherOwnWarning tells of a warning in the code's own words that the two files give otherwise. It is no tool's talk.
func otherOwnWarning(r *result, code string) string {
	said := func(v experiment.Version, words string) (all []string) {
		for line := range strings.Lines(string(experiment.StartOf(v.Path(), mostLookedAt))) {
			if strings.Contains(line, words) && !warns().MatchString(line) {
				all = append(all, strings.TrimSpace(warningStart().ReplaceAllString(line, "")))
			}
		}
		return slices.Compact(all)
	}
	if !slices.ContainsFunc(r.SetAside, func(aside record.SetAside) bool { return aside.Kind == reading.Warnings }) {
		return ""
	}
	for _, found := range ownWords().FindAllStringSubmatch(strings.Join(warns().FindAllString(code, -1), "\n"), -1) {
		if words := found[1] + found[2]; !slices.Equal(said(r.Published, words), said(r.Made, words)) {
			return "it agrees but for the code's own warning on '" + excerpt.Start(words, 50) + "'"
		}
	}
	return ""
}

var (
	// remarkInResult is a comment, or a page's title or description.
	remarkInResult = lazyregexp.New(`(?m)(?:^|\s)[#%]+ (.*)|<!--(.*?)-->|<title>(.*?)</title>|<meta name="description" content="([^"]*)`)
	// ofRun is what tells when, where or with what a file was made.
	ofRun = lazyregexp.New(`(?i)\d:\d\d|\b(?:19|20)\d\d\b|\d\.\d+[.-]\d|/\w+/|\b(?:v\.? ?\d|version|generated|created|written|made|host|user|commit|took|elapsed|seconds?|python)`)
	// startOfRemark is its text up to the first value.
	startOfRemark = lazyregexp.New(`\pL[\pL ]*?(?: ?[:=]| \d)`)
)

// otherOwnRemark tells of a comment or a title that starts in the code's own words, and goes on otherwise in the two files.
func otherOwnRemark(r *result, code string) string {
	const longest = 1 << 20
	said := func(v experiment.Version) (all []string) {
		for _, found := range remarkInResult().FindAllStringSubmatch(experiment.AsText(experiment.StartOf(v.Path(), longest)), -1) {
			remark := strings.Join(strings.Fields(strings.Join(found[1:], "")), " ")
			if start := strings.TrimRight(startOfRemark().FindString(remark), "0123456789"); start != "" && strings.Contains(code, start) && !ofRun().MatchString(remark) {
				all = append(all, remark)
			}
		}
		return all
	}
	if r.Close || path.Ext(r.Name) == ".ipynb" || r.masked != nil && len(r.masked.Unordered) > 0 {
		return ""
	}
	theirs, ours := said(r.Published), said(r.Made)
	for i := 0; i < len(theirs) && len(theirs) == len(ours); i++ {
		if theirs[i] != ours[i] {
			return "it agrees but for a remark of the code's own: '" + excerpt.Start(theirs[i], 50) + "' became '" + excerpt.Start(ours[i], 50) + "'"
		}
	}
	return ""
}
