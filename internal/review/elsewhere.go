package review

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds the differences that follow from running the code on another machine than the authors'.

// ofThisMachine says why a result may differ for that reason alone, or returns nil.
func (x *examiner) ofThisMachine(found *examination, r *result) *obstacle.Error {
	isOurs := func(f compare.Finding) bool {
		return ownName().MatchString(f.Candidate) && !ownName().MatchString(f.Reference)
	}
	isFinding := func(f compare.Finding) bool {
		return !isOurs(f) && !differsOnlyInSpaces(f)
	}
	switch findings := r.Exact.Findings; {
	case r.Exact.Omitted == 0 && slices.ContainsFunc(findings, isOurs) && !slices.ContainsFunc(findings, isFinding):
		return obstacle.Of(obstacle.Machine, "", "only in lines that name this machine or its user", "")
	case r.Exact.Verdict == compare.Drift && !experiment.MovesFinding(r.Exact):
		return obstacle.Of(obstacle.Machine, "", "only in the digests of other files, which any byte of those changes", "")
	case x.rel+x.abs == "" && differOnlyInDigits(r.Published, r.Made):
		return obstacle.Of(obstacle.Machine, "", "it gives the same numbers with other digits, as another setting or version prints them", "")
	case differOnlyInLayout(r.Published, r.Made):
		return obstacle.Of(obstacle.Machine, "", "only in the slashes of its paths, or in how the same numbers are laid out", "")
	case r.Exact.Omitted == 0 && len(findings) > 0 && !slices.ContainsFunc(findings, isMoreThanSign) && findsAxes().MatchString(x.commit.CodeOf(found.counts)):
		return obstacle.Of(obstacle.Machine, "", "only in signs, which each LAPACK chooses for its vectors", "")
	case lostColumn(r) != "":
		return obstacle.Of(obstacle.Machine, "", "the column "+lostColumn(r)+" comes out empty here, as it does where a tool lacks a feature and says nothing", "ask the authors which versions they used")
	case namesCity().MatchString(x.commit.CodeOf(found.counts)) && !x.resultsDay().IsZero() && found.lastDay() > x.resultsDay().Format(time.DateOnly):
		return obstacle.Of(obstacle.Machine, "", "it converts times that lay in the authors' future, and the rules of a time zone may have changed since", "")
	case isOnlySkipped(r):
		return obstacle.Of(obstacle.Withheld, r.Name, "it lacks the output of cells, and has one that is tagged to be skipped", "take the tag skip-execution away with --patch FILE")
	case len(found.counts.Steps) > 1 && oneSession().MatchString(x.commit.Readmes()):
		return obstacle.Of(obstacle.Guessed, "", "the README runs the scripts in one session, and recheck ran them apart", "give a command after -- that sources them in turn")
	}
	return nil
}

var isNoValue = lazyregexp.New(`(?i)^(?:|na|nan|null|none)$`)

// lostColumn returns one that has a value in every published row and in none of ours, or "".
func lostColumn(r *result) string {
	theirs, ours := experiment.GridOf(experiment.TableText(r.Published)), experiment.GridOf(experiment.TableText(r.Made))
	for at, heading := range theirs.Header {
		isEmpty := func(row []string) bool { return at >= len(row) || isNoValue().MatchString(row[at]) }
		isFilled := func(row []string) bool { return !isEmpty(row) }
		if slices.Equal(theirs.Header, ours.Header) && len(theirs.Rows) > 0 && len(ours.Rows) > 0 && !slices.ContainsFunc(theirs.Rows, isEmpty) && !slices.ContainsFunc(ours.Rows, isFilled) {
			return heading
		}
	}
	return ""
}

var findsAxes = lazyregexp.New(`\b(?:svds?|eig(?:h|en|s|sh)?|PCA|prcomp|princomp|cmdscale|TruncatedSVD|qr)\(`)

func isMoreThanSign(f compare.Finding) bool {
	return f.Reference == f.Candidate || !slices.Equal(strings.Fields(strings.ReplaceAll(f.Reference, "-", "")), strings.Fields(strings.ReplaceAll(f.Candidate, "-", "")))
}

func differsOnlyInSpaces(f compare.Finding) bool {
	return f.Reference != f.Candidate && slices.Equal(strings.Fields(f.Reference), strings.Fields(f.Candidate))
}

var (
	// ownName is the user or the host that a sandbox shows.
	ownName       = lazyregexp.New(`\b(?:` + sandbox.NeutralUser + `|localhost)\b`)
	writtenNumber = lazyregexp.New(`-?\d+(?:\.\d+)?(?:e[-+]?\d+)?`)
	starsLegend   = lazyregexp.New(`Signif\. codes.*(?:\n *0.*)?`)
	stars         = lazyregexp.New(`(?m) (?:\*{1,3}|\.) *$|^---$`)
	decimalPoint  = lazyregexp.New(`\d\.\d`)
	decimalComma  = lazyregexp.New(`(\d),(\d)`)
	// elided is what pandas adds where it leaves out what the console has no room for.
	elided     = lazyregexp.New(`\[\d+ rows x \d+ columns\]`)
	namesCity  = lazyregexp.New(`\b(?:Africa|America|Asia|Australia|Europe|Pacific)/[A-Z]`)
	oneSession = lazyregexp.New(`(?i)\b(?:same|one|single) (?:R |RStudio |MATLAB )?session\b`)
)

// isOnlySkipped reports whether a notebook tells its runner to pass over a cell, and ours differs only in what it lacks.
func isOnlySkipped(r *result) bool {
	const longest = 64 << 20
	return path.Ext(r.Name) == ".ipynb" && bytes.Contains(experiment.StartOf(r.Published.Path(), longest), []byte(`"skip-execution"`)) &&
		!slices.ContainsFunc(r.Exact.Findings, func(f compare.Finding) bool { return f.Candidate != engine.Absent })
}

// differOnlyInDigits reports whether two texts are the same once each longer number is rounded as the shorter is.
// One such number alone, or one with few digits, may agree by chance.
func differOnlyInDigits(published, made experiment.Version) bool {
	const longest, leastNumbers, leastDigits = 4 << 20, 2, 3
	if max(published.Size, made.Size) > longest {
		return false
	}
	theirs, ours := string(experiment.StartOf(published.Path(), longest)), string(experiment.StartOf(made.Path(), longest))
	// The user's settings may also print decimal commas, and leave out stars.
	if !decimalPoint().MatchString(theirs) && decimalPoint().MatchString(ours) {
		theirs = decimalComma().ReplaceAllString(theirs, "$1.$2")
	}
	if starsLegend().MatchString(theirs) != starsLegend().MatchString(ours) {
		theirs, ours = stars().ReplaceAllString(starsLegend().ReplaceAllString(theirs, ""), ""), stars().ReplaceAllString(starsLegend().ReplaceAllString(ours, ""), "")
	}
	words := func(text string) string {
		return strings.Join(strings.Fields(numeral.Replace(text, func(numeral.Numeral) string { return "#" })), "")
	}
	one, other := numeral.In(theirs), numeral.In(ours)
	if len(one) != len(other) || words(theirs) != words(ours) {
		return false
	}
	rounded := 0
	for i, short := range one {
		long := other[i]
		if short.Play() < long.Play() {
			short, long = long, short
		}
		if short.Text != long.Text && (short.Play() == long.Play() || !short.Rounds(long.Value)) {
			return false
		}
		// Below that share it is noise, for which a tolerance is advised.
		if len(strings.TrimLeft(strings.Replace(short.Text, ".", "", 1), "0")) >= leastDigits && math.Abs(long.Value-short.Value) > widestAdvice*long.Value {
			rounded++
		}
	}
	return rounded >= leastNumbers
}

// differOnlyInLayout reports whether two texts are the same but for Windows' paths, or hold the same numbers on other lines, as a console of another width prints them.
func differOnlyInLayout(published, made experiment.Version) bool {
	const longest = 1 << 20
	theirs, ours := string(experiment.StartOf(published.Path(), longest)), string(experiment.StartOf(made.Path(), longest))
	if max(published.Size, made.Size) > longest || strings.Contains(theirs, "\x00") {
		return false
	}
	if strings.Contains(theirs, `\`) && slices.Equal(strings.Fields(strings.NewReplacer(`\\`, "/", `\`, "/").Replace(theirs)), strings.Fields(ours)) {
		return true
	}
	values := func(text string) (all []float64) {
		for _, written := range writtenNumber().FindAllString(starsLegend().ReplaceAllString(text, ""), -1) {
			value, _ := strconv.ParseFloat(written, 64) // It has the form of one.
			all = append(all, value)
		}
		return slices.Sorted(slices.Values(all))
	}
	if elided().MatchString(theirs) != elided().MatchString(ours) {
		return isAmong(values(elided().ReplaceAllString(ours, "")), values(theirs)) || isAmong(values(elided().ReplaceAllString(theirs, "")), values(ours))
	}
	return path.Ext(published.Name) != ".csv" && strings.Count(theirs, "\n") != strings.Count(ours, "\n") && len(values(ours)) > 1 && slices.Equal(values(theirs), values(ours))
}

// isAmong reports whether there are some values, and a sorted list has each.
func isAmong(some, all []float64) bool {
	return len(some) > 1 && !slices.ContainsFunc(some, func(value float64) bool {
		_, found := slices.BinarySearch(all, value)
		return !found
	})
}
