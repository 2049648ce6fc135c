package manuscript

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file writes traced numbers as a claim's results, so that "recheck run" checks them again.

// A Claimed is a traced number as a claim's result.
type Claimed struct {
	*Number
	Result manifest.Result
}

// Results gives the traced numbers and the mismatches as those of a claim whose command runs all the steps in turn. It also lists the
// numbers for which no place can be written. Committed holds the claim's files, and is nil if none is to be quoted.
func (t *Tracing) Results(sources []*Source, committed fs.FS) (claimed []Claimed, left []*Number) {
	const longestName = 60
	texts, names := map[string][]string{}, map[string]int{}
	for _, n := range t.placed() {
		f := n.Found
		r := manifest.Result{From: f.Source.Name, At: f.path()}
		if r.At == "" && f.place.line > 0 {
			if texts[r.From] == nil {
				texts[r.From] = linesOfSources(sources, r.From)
			}
			r.Match = patternFor(f, texts[r.From])
		}
		if f.Source.Step == 0 && r.At == "" {
			r.Format = "bytes" // It is read as lines, whatever its name says.
		}
		if f.Scale != 1 {
			r.Scale = f.Scale
		}
		if r.At+r.Match == "" || !n.state(&r, committed) {
			left = append(left, n)
			continue
		}
		r.Name = excerpt.Start(cmp.Or(f.Label(), "number"), longestName)
		if names[r.Name]++; names[r.Name] > 1 {
			r.Name = fmt.Sprintf("%s (%d)", r.Name, names[r.Name])
		}
		claimed = append(claimed, Claimed{n, r})
	}
	return claimed, left
}

// state gives a result its published value and its quotation. It reports whether a claim's exact arithmetic finds what the tracer did.
func (n *Number) state(r *manifest.Result, committed fs.FS) bool {
	if n.IsBound() {
		return false
	}
	if r.Published = n.Published(); committed != nil {
		r.Stated = n.Quotation(committed)
	}
	agrees, err := published.Value{Published: r.Published, Scale: fmt.Sprint(n.Found.Scale)}.Agrees(n.Found.Text)
	return agrees == (n.Class == Traced) && err == nil
}

// mostClaimedBytes bounds a source or a paper in which a claim's place is sought.
const mostClaimedBytes = 32 << 20

// linesOfSources returns the lines of a file, or of a stream over all steps. It returns none if they are too many.
func linesOfSources(sources []*Source, name string) []string {
	lines := []string{}
	for _, s := range sources {
		if compression, _ := tree.CompressionOf(s.Name); s.Name != name || compression != tree.Uncompressed {
			continue
		}
		if s.Version.Size > mostClaimedBytes {
			return []string{}
		}
		for line := range strings.Lines(string(experiment.StartOf(s.Version.Path(), mostClaimedBytes))) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

// patternFor returns a pattern that selects the value and no other, or "". It is the value's line, with the other
// numbers left open. If other lines match that, the numbers are written out, one more each time.
func patternFor(f *Found, lines []string) string {
	const anyNumber, longest = `[-+]?[\d.]*\d(?:[eE][-+]?\d+)?`, 2000
	own := lineAt(f)
	start, end, found := f.In(own)
	if !found || len(own) > longest {
		return ""
	}
	spans := slices.DeleteFunc(numeral.Append(nil, []byte(own)), func(s numeral.Span) bool { return s.End > start && s.Start < end })
	target, _ := slices.BinarySearchFunc(spans, start, func(s numeral.Span, start int) int { return s.Start - start })
	spans = slices.Insert(spans, target, numeral.Span{Start: start, End: end})
	value := anyNumber
	if strings.Contains(f.Text, ",") {
		value = `[-+]?[\d,.]*\d`
	}
	literal := func(text string) string {
		return wideSpace().ReplaceAllString(regexp.QuoteMeta(text), `\s+`)
	}
	for written := 0; written <= len(spans); written++ {
		pattern, from := "^", 0
		for i, span := range spans {
			pattern, from = pattern+literal(own[from:span.Start]), span.End
			switch {
			case i == target:
				pattern += "(" + value + ")"
			case i < written:
				pattern += literal(own[span.Start:span.End])
			default:
				pattern += anyNumber
			}
		}
		pattern += literal(own[from:]) + "$"
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return ""
		}
		if first := slices.IndexFunc(lines, compiled.MatchString); first >= 0 && !slices.ContainsFunc(lines[first+1:], compiled.MatchString) {
			return pattern
		}
	}
	return ""
}

var wideSpace = lazyregexp.New(`[ \t]+`)

// Line returns the number of the value's line, from 1, or 0 if its source is not read as lines.
func (f *Found) Line() int { return f.place.line }

// In finds the value in its line.
func (f *Found) In(line string) (start, end int, found bool) {
	skip := f.place.alike
	for _, span := range numeral.Append(nil, []byte(line)) {
		whole := span.End == span.Start+len(f.Text) || strings.Contains(f.Text, ",")
		if !whole || !strings.HasPrefix(line[span.Start:], f.Text) {
			continue
		}
		if skip--; skip < 0 {
			return span.Start, span.Start + len(f.Text), true
		}
	}
	return 0, 0, false
}

// lineAt returns the line that holds a value, or "".
func lineAt(f *Found) (own string) {
	file, err := os.Open(f.Source.Version.Path())
	if err != nil {
		return ""
	}
	defer file.Close()
	// Any error, such as the one that stops the reading here, only leaves the line empty.
	_ = eachLine(format.Source{Reader: file}.Text(), func(number int, line string) error {
		if number == f.place.line {
			own = line
			return fs.ErrClosed
		}
		return nil
	})
	return own
}

// IsBound reports whether the paper gives only a bound, as in p < .001.
func (n *Number) IsBound() bool { return n.bound != 0 }

// Published returns the number as a claim gives it: as it is printed, if a claim reads that in the same way.
func (n *Number) Published() string {
	text := strings.TrimSuffix(n.Text, "%")
	if plain, ok := published.Number(text); ok && plain == n.plain {
		return text
	}
	return n.plain
}

// Quotation returns the line of a committed file of text that states the number, or nil.
// Of several lines that hold its digits, that is the one with the most of the words around it.
func (n *Number) Quotation(committed fs.FS) (best *manifest.Quotation) {
	digits, most, around := n.Published(), -1, wordsOf(n.Context())
	for _, name := range n.Paper.Files {
		saved, err := fs.ReadFile(committed, name)
		if err != nil || len(saved) > mostClaimedBytes {
			continue
		}
		text, _, err := charset.Decode(saved)
		if err != nil || slices.Contains(text, 0) || strings.HasPrefix(string(text), "%PDF") {
			continue
		}
		for line := range strings.Lines(string(text)) {
			if !strings.Contains(line, digits) || !published.Stands(digits, line) {
				continue
			}
			for _, sentence := range sentencesOf(line) {
				shared := len(slices.DeleteFunc(wordsOf(sentence), func(word string) bool { return !slices.Contains(around, word) }))
				if shared > most && published.Stands(digits, sentence) {
					most, best = shared, &manifest.Quotation{File: name, Text: sentence}
				}
			}
		}
	}
	return best
}
