package author

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Limits on an output that is written into the manifest.
const (
	mostLines     = 2000
	mostLineBytes = 4 << 20
)

// A printout is what one run printed, line by line.
type printout struct {
	setting
	lines []string
}

// An expectedLine is what all runs printed at one place. It has no parts if it stands for any lines.
type expectedLine struct {
	parts []expectedPart
	// number is the line's index in the first run.
	number int
}

// An expectedPart is a hole if it has a kind. Its text is the first run's.
type expectedPart struct {
	part
	// steady says that all runs agree on the text of a hole, which may therefore be data.
	steady bool
}

// A transcript is all of standard output, as a manifest expects it.
type transcript struct {
	lines []expectedLine
	// first is the first run's.
	first printout
	clock clock
}

// An unrepeatable line is one in which two runs differ by more than holes can cover.
type unrepeatable struct {
	number       int
	first, other string
}

// transcribe lines the runs up. Where they differ it leaves lines open, and returns the first such place.
func transcribe(runs []printout, c clock) (t *transcript, differs *unrepeatable) {
	t = &transcript{first: runs[0], clock: c}
	for i, text := range runs[0].lines {
		line := expectedLine{number: i}
		for _, p := range runs[0].cut(text) {
			line.parts = append(line.parts, expectedPart{part: p, steady: true})
		}
		t.lines = append(t.lines, line)
	}
	for _, run := range runs[1:] {
		if found := t.admit(run); differs == nil {
			differs = found
		}
	}
	for i := range t.lines {
		t.lines[i].keepData(c)
	}
	return t, differs
}

// admit widens the transcript to another run. After a line that differs, it goes on at the nearest two that agree.
func (t *transcript) admit(run printout) (differs *unrepeatable) {
	cut := make([][]part, len(run.lines))
	for i, text := range run.lines {
		cut[i] = run.cut(text)
	}
	var admitted []expectedLine
	for own, other := 0, 0; own < len(t.lines) || other < len(cut); {
		if own < len(t.lines) && other < len(cut) {
			if line, ok := t.lines[own].widened(cut[other]); ok {
				admitted, own, other = append(admitted, line), own+1, other+1
				continue
			}
		}
		if differs == nil {
			differs = &unrepeatable{number: other + 1, first: "(no line)", other: "(no line)"}
			if own < len(t.lines) {
				differs.first = t.first.lines[t.lines[own].number]
			}
			if other < len(cut) {
				differs.other = run.lines[other]
			}
		}
		admitted = append(admitted, expectedLine{})
		own, other = t.nextAgreement(own, other, cut)
	}
	t.lines = admitted
	return differs
}

func (t *transcript) nextAgreement(own, other int, cut [][]part) (int, int) {
	const farthest = 200
	for distance := 1; distance < farthest; distance++ {
		for skipped := range distance + 1 {
			if i, j := own+skipped, other+distance-skipped; i < len(t.lines) && j < len(cut) {
				if _, ok := t.lines[i].widened(cut[j]); ok {
					return i, j
				}
			}
		}
	}
	return len(t.lines), len(cut)
}

// widened returns the line that admits another run's too, if there is one.
func (l expectedLine) widened(other []part) (expectedLine, bool) {
	if len(l.parts) != len(other) {
		return l, false
	}
	parts := slices.Clone(l.parts)
	for i, p := range other {
		switch {
		case p.text == parts[i].text && p.kind == parts[i].kind:
		case p.kind != "" && parts[i].kind != "" && isTime(p.kind) == isTime(parts[i].kind):
			parts[i].steady = false
			if !parts[i].kind.Admits(p.text) {
				parts[i].kind = p.kind
			}
		case p.kind != "" || parts[i].kind != "":
			return l, false
		case len(parts) > 1 && withoutPadding(p.text) == withoutPadding(parts[i].text):
		case withoutTokens(p.text) == withoutTokens(parts[i].text):
			parts[i].steady = false
		default:
			return l, false
		}
	}
	return expectedLine{parts: parts, number: l.number}, true
}

func isTime(kind lines.Kind) bool { return kind == lines.Duration || kind == lines.Timestamp }

var (
	// padding is as wide as the rest of its line leaves room for. A rule is not taken from before a number, whose sign it may hold.
	padding = lazyregexp.New(`(={3,}|-{3,}|_{3,}|\*{3,}|#{3,}|\.{3,})(?:\D|$)|([ \t]+)[ \t]`)
	// word finds what may be a generated name, such as tmpx81kq2 or 9f3ac2e1.
	word       = lazyregexp.New(`\w{6,}`)
	digestWord = lazyregexp.New(`(?i)sha\d*|md5|hash|checksum|digest|crc`)
	exponent   = lazyregexp.New(`^\d+(?:[eE]\d*|[a-zA-Z]{1,3})$`)
)

// withoutPadding writes a plain text as an expected line does, with a hole for each stretch of padding.
func withoutPadding(text string) string {
	var written strings.Builder
	at := 0
	for _, match := range padding().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(match[2], match[4]), max(match[3], match[5])
		written.WriteString(lines.Quote(text[at:start]) + lines.Padding.Hole())
		at = end
	}
	return written.String() + lines.Quote(text[at:])
}

// withoutTokens is like withoutPadding, for generated names. A number is none, and nor is a digest, which sums up a result.
func withoutTokens(text string) string {
	if digestWord().MatchString(text) {
		return lines.Quote(text)
	}
	return word().ReplaceAllStringFunc(lines.Quote(text), func(name string) string {
		mixed := strings.ContainsFunc(name, unicode.IsDigit) && strings.ContainsFunc(name, unicode.IsLetter) && !exponent().MatchString(name)
		if mixed || strings.HasPrefix(name, "tmp") {
			return lines.Token.Hole()
		}
		return name
	})
}

// keepData fills in each steady hole whose value no clock gave.
func (l expectedLine) keepData(c clock) {
	const precise = 3
	for i, p := range l.parts {
		// Two runs hardly agree on three digits of a time, unless the program only waited.
		tooPrecise := p.kind == lines.Duration && significantDigits(p.text) >= precise && !l.isStopwatch(i)
		if p.steady && (c.rulesOut(p.part) || tooPrecise) {
			l.parts[i].kind = ""
		}
	}
}

func (l expectedLine) isStopwatch(i int) bool {
	return stopwatchLabel().MatchString(l.parts[i-1].text)
}

func (l expectedLine) hasHole() bool {
	return l.parts == nil || slices.ContainsFunc(l.parts, func(p expectedPart) bool { return p.kind != "" || !p.steady })
}

// String writes the line as an entry of stdout_lines.
func (l expectedLine) String() string {
	// Which plugins pytest has, and so whether it prints this line, is up to the machine.
	if l.parts == nil || strings.HasPrefix(l.parts[0].text, "plugins: ") {
		return lines.Open
	}
	var written strings.Builder
	for _, p := range l.parts {
		switch {
		case p.kind != "" && p.kind.Admits(p.text):
			written.WriteString(p.kind.Hole())
		case p.kind != "":
			written.WriteString(lines.Any.Hole())
		case !p.steady:
			written.WriteString(withoutTokens(p.text))
		case l.hasHole():
			written.WriteString(withoutPadding(p.text))
		default:
			written.WriteString(lines.Quote(p.text))
		}
	}
	return written.String()
}

// expected returns the manifest's stdout_lines, which is nil if there is no transcript.
func (t *transcript) expected() []string {
	if t == nil {
		return nil
	}
	written := []string{}
	for _, line := range t.lines {
		written = append(written, line.String())
	}
	return slices.CompactFunc(written, func(a, b string) bool { return a == lines.Open && b == a })
}

// A doubt is a hole for a time on which all runs agree. It may be a result.
type doubt struct{ line, part int }

func (t *transcript) doubts() (doubts []doubt) {
	if t == nil {
		return nil
	}
	for i, line := range t.lines {
		for j, p := range line.parts {
			if p.steady && isTime(p.kind) {
				doubts = append(doubts, doubt{i, j})
			}
		}
	}
	return doubts
}

// mayBeResult leaves out a time that says it was measured, and whose few digits agree by chance.
func (t *transcript) mayBeResult(d doubt) bool {
	line := t.lines[d.line]
	p := line.parts[d.part]
	return p.kind == lines.Duration && (!line.isStopwatch(d.part) || significantDigits(p.text) > 2)
}

// valueIn returns what another run printed in a doubt's place, or false if its lines are not like the first run's.
func (t *transcript) valueIn(d doubt, run printout) (string, bool) {
	line := t.lines[d.line]
	if len(run.lines) != len(t.first.lines) {
		return "", false
	}
	parts := run.cut(run.lines[line.number])
	if len(parts) != len(line.parts) {
		return "", false
	}
	return parts[d.part].text, true
}

// caveat names the lines that are not checked in full, or is empty.
func (t *transcript) caveat() string {
	const mostNamed, longest = 5, 100
	var holed []string
	open := false
	for _, line := range t.lines {
		if written := line.String(); written == lines.Open {
			open = true
		} else if line.hasHole() {
			holed = appendNew(holed, fmt.Sprintf("%q", excerpt.Start(written, longest)))
		}
	}
	var sentences []string
	if len(holed) > mostNamed {
		holed = append(holed[:mostNamed], fmt.Sprintf("and %d more", len(holed)-mostNamed))
	}
	if len(holed) > 0 {
		sentences = append(sentences, "What stands in braces may vary, and only its kind is checked: "+strings.Join(holed, ", ")+".")
	}
	if open {
		sentences = append(sentences, "Lines of standard output that are not repeatable are not checked, where the manifest has "+lines.Open+".")
	}
	return strings.Join(sentences, " ")
}
