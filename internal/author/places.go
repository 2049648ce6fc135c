package author

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// texts maps {stdout}, {stderr} and each small text file of the outputs to the lines that a run left there.
type texts map[string][]string

// A place is where a run gives a value.
type place struct {
	from    string
	pattern *span.Pattern
	// It is the match at index, of count. A result of a manifest needs a count of 1.
	index, count int
	value        published.Value
	// observed is the first run's value, and label the words beside it.
	observed, label string
}

func matchesOf(pattern *span.Pattern, text []string) (values []string) {
	for _, line := range text {
		for _, match := range pattern.Regexp.FindAllStringSubmatch(line, -1) {
			values = append(values, match[pattern.Group])
		}
	}
	return values
}

// read returns the value that a run gives at the place, and whether that agrees. It is not produced if it cannot be told.
func (p *place) read(run texts) (value string, agrees, produced bool) {
	values := matchesOf(p.pattern, run[p.from])
	if len(values) != p.count {
		return "", false, false
	}
	agrees, err := p.value.Agrees(values[p.index])
	return values[p.index], agrees, err == nil
}

func (p *place) agreesIn(runs []texts) bool {
	return !slices.ContainsFunc(runs, func(run texts) bool {
		_, agrees, _ := p.read(run)
		return !agrees
	})
}

// A sighting is a printed number that agrees with a figure of the claim.
type sighting struct {
	line int
	// before and after are the rest of its line.
	before, number, after string
	scale                 string
	// score counts the words beside it that the claim has too.
	score int
}

// sightings returns the numbers in a text that agree with a figure, and stand beside most of the claim's words.
func sightings(f figure, claimWords []string, text []string, s setting) (best []sighting) {
	shared := func(text string) int {
		return len(slices.DeleteFunc(wordsIn(text), func(word string) bool { return !slices.Contains(claimWords, word) }))
	}
	for i, line := range text {
		spans := numbersIn(line, groupedNumber())
		if strings.Contains(line, ",") {
			spans = appendNew(spans, numbersIn(line, plainNumber())...)
		}
		for _, at := range spans {
			seen := sighting{line: i, before: line[:at[0]], number: line[at[0]:at[1]], after: line[at[1]:]}
			var held bool
			seen.scale, held = f.heldBy(seen.number, seen.after)
			if !held || rIndex().MatchString(seen.before) || isIncidental(f, s.cut(line), at[0]) {
				continue
			}
			seen.score = 2*shared(seen.label()) + min(1, shared(line))
			if len(best) > 0 && seen.score > best[0].score {
				best = nil
			}
			if len(best) == 0 || seen.score == best[0].score {
				best = append(best, seen)
			}
		}
	}
	return best
}

// isIncidental reports whether an offset of a line lies in a date, a path or the like. A claimed duration is a result.
func isIncidental(f figure, parts []part, offset int) bool {
	for _, p := range parts {
		if offset < len(p.text) {
			return p.kind != "" && (p.kind != lines.Duration || len(f.text) == 1)
		}
		offset -= len(p.text)
	}
	return false
}

// label returns the last words before the number or, if there are none since the previous number, the first ones after it.
func (s sighting) label() string {
	const mostWords = 4
	before, after := s.before, s.after
	if spans := numbersIn(before, plainNumber()); len(spans) > 0 {
		before = before[spans[len(spans)-1][1]:]
	}
	if spans := numbersIn(after, plainNumber()); len(spans) > 0 {
		after = after[:spans[0][0]]
	}
	words := nameWord().FindAllString(before, -1)
	if len(words) == 0 {
		words = nameWord().FindAllString(after, mostWords)
	}
	return strings.Join(words[max(0, len(words)-mostWords):], " ")
}

var (
	nameWord = lazyregexp.New(`\pL[\pL\d_-]*`)
	spaces   = lazyregexp.New(`[ \t]+`)
)

// placeOf returns the place of a sighting, with the plainest pattern that selects nothing else. If none does, its count is over 1.
func placeOf(seen sighting, f figure, from string, text []string, s setting) *place {
	aligned := strings.ContainsRune(seen.before+seen.after, '\t') || strings.Contains(seen.before+seen.after, "  ")
	w := patternWriter{setting: s, aligned: aligned}
	value, next := valuePattern(seen)
	tail := w.write(seen.after, anyNumbers) + `$`
	short := w.write(next, sameNumbers)
	if next == seen.after {
		short = tail
	}
	var patterns []string
	if nameWord().MatchString(seen.before) {
		patterns = append(patterns, `^`+w.write(seen.before, anyNumbers)+value+short)
	} else if word := nameWord().FindStringIndex(seen.after); word != nil && strings.TrimSpace(seen.before) == "" {
		patterns = append(patterns, `(?:^|\s)`+value+w.write(seen.after[:word[1]], anyNumbers))
	}
	general := `^` + w.write(seen.before, anyNumbers) + value + tail
	patterns = append(patterns, general,
		`^`+w.write(seen.before, firstNumber)+value+tail, `^`+w.write(seen.before, sameNumbers)+value+tail, general)
	var found *place
	for _, written := range patterns {
		pattern, err := span.Compile(written)
		if err != nil || !slices.Equal(matchesOf(pattern, text[seen.line:seen.line+1]), []string{seen.number}) {
			continue
		}
		found = &place{
			from: from, pattern: pattern, index: len(matchesOf(pattern, text[:seen.line])), count: len(matchesOf(pattern, text)),
			value: published.Value{Published: f.text, Scale: seen.scale}, observed: seen.number, label: seen.label(),
		}
		if found.count == 1 {
			break
		}
	}
	return found
}

// valuePattern returns the group for the number, and the character that ends it. Where it can, it admits nan and the like too.
func valuePattern(seen sighting) (group, next string) {
	r, size := utf8.DecodeRuneInString(seen.after)
	next = seen.after[:size]
	switch {
	case next == "" || unicode.IsSpace(r):
		return `(\S+)`, next
	case unicode.IsLetter(r) || strings.Contains(seen.number+".-+", next):
		return `([-−+]?[\d.,]*\d(?:[eE][-+]?\d+)?)`, next
	}
	return `([^\s` + regexp.QuoteMeta(next) + `]+)`, next
}

// Which of the other numbers on a line a pattern holds as they are. The first may name a row, as an epoch or a dose does.
const (
	anyNumbers  = 0
	firstNumber = 1
	sameNumbers = 1 << 30
)

// A patternWriter makes patterns of the text around a number. They hold in other runs, and when other numbers move.
type patternWriter struct {
	setting
	// aligned says that the line's spaces may be padding.
	aligned bool
}

func (w patternWriter) write(text string, kept int) string {
	var pattern strings.Builder
	for _, p := range w.cut(text) {
		if p.kind != "" {
			pattern.WriteString(`.+?`)
			continue
		}
		at := 0
		for _, number := range numbersIn(p.text, groupedNumber()) {
			if kept > 0 || rIndex().MatchString(p.text[:number[0]]) {
				kept--
				continue
			}
			pattern.WriteString(w.quote(p.text[at:number[0]]) + `\S+?`)
			at = number[1]
		}
		pattern.WriteString(w.quote(p.text[at:]))
	}
	return pattern.String()
}

func (w patternWriter) quote(text string) string {
	if w.aligned {
		return spaces().ReplaceAllLiteralString(regexp.QuoteMeta(text), `\s+`)
	}
	return regexp.QuoteMeta(text)
}
