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

// Results gives the traced numbers as those of a claim whose command runs all the steps in turn. It also lists the
// numbers for which no place can be written. Committed holds the claim's files, and is nil if none is to be quoted.
func (t *Tracing) Results(sources []*Source, committed fs.FS) (claimed []Claimed, left []*Number) {
	const longestName = 60
	texts, names := map[string][]string{}, map[string]int{}
	for _, n := range t.Of(Traced) {
		f := n.Found
		r := manifest.Result{From: f.Source.Name, At: f.path(), Published: n.plain}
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
		r.Name = excerpt.Start(cmp.Or(strings.TrimSpace(f.place.row+" "+f.place.column), "number"), longestName)
		if names[r.Name]++; names[r.Name] > 1 {
			r.Name = fmt.Sprintf("%s (%d)", r.Name, names[r.Name])
		}
		claimed = append(claimed, Claimed{n, r})
	}
	return claimed, left
}

// state gives a result its published value and its quotation. It reports whether a claim's exact arithmetic finds that the source agrees.
func (n *Number) state(r *manifest.Result, committed fs.FS) bool {
	if n.bound != 0 {
		return false
	}
	text := strings.TrimSuffix(n.Text, "%")
	if plain, ok := published.Number(text); ok && plain == n.plain {
		r.Published = text
	}
	if committed != nil {
		r.Stated = n.quotation(committed, r.Published)
	}
	agrees, err := published.Value{Published: r.Published, Scale: fmt.Sprint(n.Found.Scale)}.Agrees(n.Found.Text)
	return agrees && err == nil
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
	const anyNumber, longest = `[-+]?[\d.]+(?:[eE][-+]?\d+)?`, 2000
	own := lineAt(f)
	spans := numeral.Append(nil, []byte(own))
	if len(own) > longest {
		return ""
	}
	target, isGrouped := targetIn(own, spans, f), strings.Contains(f.Text, ",")
	if target < 0 || isGrouped {
		return ""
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
				pattern += "(" + anyNumber + ")"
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

// targetIn returns which of a line's numbers is the value, or -1. It cannot tell if two have the same text.
func targetIn(line string, spans []numeral.Span, f *Found) int {
	var alike []int
	for i, span := range spans {
		if line[span.Start:span.End] == f.Text {
			alike = append(alike, i)
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return -1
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

// quotation returns the line of a committed file of text that states the number, or nil.
// Of several lines that hold its digits, that is the one with the most of the words around it.
func (n *Number) quotation(committed fs.FS, digits string) (best *manifest.Quotation) {
	most, around := -1, wordsOf(n.Context())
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
