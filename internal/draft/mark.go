package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// minID is the fewest characters that make an id look random.
const minID = 6

// A reason is what a rule says of the values it selects.
type reason struct {
	as policy.Kind // "" for a link, and for what has no explanation
	// class is the pattern of the text.
	class    string
	layout   string
	renamed  bool // an id, which is the same wherever it occurs
	digest   policy.Digest
	encoding policy.Encoding
}

// A mark is a token that differs between runs, or that looks as if it could.
type mark struct {
	site  *site
	index int // among the tokens
	reason
	varies  bool
	target  *member
	covered bool
}

func (m *mark) span(run int) (start, end int) {
	t := m.site.tokens[run][m.index]
	if t.kind == quantity && m.as == policy.Duration {
		return t.start, t.unit
	}
	return t.start, t.end
}

func (m *mark) value(run int) string {
	start, end := m.span(run)
	return m.site.texts[run][start:end]
}

func (m *mark) values() []string { return mapped(inOrder(len(m.site.texts)), m.value) }

func (m *mark) token() token { return m.site.tokens[0][m.index] }

func (m *mark) explained() bool { return m.as != "" || m.digest != "" }

func (m *mark) isWhole() bool {
	s := m.site
	start, end := m.span(0)
	return s.whole && s.field.member.view != asLines && start == 0 && end == len(s.texts[0])
}

// name is what the value is called: its label in the text, else its field.
func (m *mark) name() name {
	if s := m.site; s.whole && s.field.member.view != asLines && strings.TrimSpace(s.texts[0]) == s.piece(m.index) {
		return m.site.field.name
	}
	return labelOf(m.site.texts[0], m.site.tokens[0], m.index)
}

// labelOf returns the words that lead up to a token, as in `wall time: ` or `run_id="`.
func labelOf(line string, tokens []token, index int) name {
	const most = 3
	var label name
	for i, taken := index-1, 0; i >= 0 && taken < most; i-- {
		text := line[tokens[i].start:tokens[i].end]
		separators := " \t_-(["
		if taken == 0 {
			separators += `=:"'>#)]`
		}
		switch {
		case tokens[i].kind == word:
			label, taken = append(nameOf(text), label...), taken+1
		case text == "/" && len(label) == 1 && perUnit().MatchString("/"+label[0]):
			label = append(name{"per"}, label...)
		case tokens[i].kind != repeat || !strings.Contains(separators, text[:1]):
			return label
		}
	}
	return label
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil
}

func isText(line string) bool {
	return utf8.ValidString(line) && !strings.ContainsFunc(line, func(r rune) bool {
		return unicode.IsControl(r) && !strings.ContainsRune("\t\r\x1b", r)
	})
}

// markSite lines up the tokens of a site, and names those that matter.
func (d *drafter) markSite(s *site) {
	kind := s.nodes[0].kind
	plainNumber := kind == strictjson.Number && allEqual(s.texts) && !s.field.name.saysTime() && !s.field.group.endsIn(timeGroupWords)
	if plainNumber || !every(s.texts, isText) || !every(s.nodes, func(n *node) bool { return n.kind == kind }) {
		return
	}
	tokens := make([][]token, len(s.texts))
	for run, text := range s.texts {
		if run > 0 && text == s.texts[0] && len(d.roots[0]) == 0 {
			tokens[run] = tokens[0]
		} else {
			tokens[run] = lex(text, d.roots[run])
		}
	}
	if !slices.ContainsFunc(tokens[0], func(t token) bool { return t.kind == formed && t.form.kind == temporary }) {
		d.noteStrayRoots(s.texts, s.where)
	}
	linedUp := func(t []token) bool { return len(t) == len(tokens[0]) }
	if !every(tokens, linedUp) {
		// Noise around zero comes and goes with a sign, and must not hide a time in the same line.
		for run, text := range s.texts {
			tokens[run] = joinSigns(text, tokens[run])
		}
		if !every(tokens, linedUp) {
			return
		}
	}
	s.tokens = tokens
	for i := range tokens[0] {
		m := &mark{site: s, index: i}
		m.varies = !allEqual(m.values())
		d.classify(m)
		if m.varies || m.explained() {
			s.marks = append(s.marks, m)
		}
	}
	s.markOtherMargin()
}

// joinSigns makes one word of each minus sign and the number after it.
func joinSigns(line string, tokens []token) (joined []token) {
	for _, t := range tokens {
		if last := len(joined) - 1; t.kind == number && last >= 0 && line[joined[last].start:joined[last].end] == "-" {
			joined[last] = token{kind: word, start: joined[last].start, end: t.end}
			continue
		}
		joined = append(joined, t)
	}
	return joined
}

// markOtherMargin frees both ends of a centred line if one of them varied.
func (s *site) markOtherMargin() {
	last := len(s.tokens[0]) - 1
	for _, ends := range [][2]int{{0, last}, {last, 0}} {
		m := s.markAt(ends[0])
		if m != nil && m.as == policy.Padding && s.markAt(ends[1]) == nil && s.piece(ends[1])[0] == s.piece(ends[0])[0] {
			s.marks = append(s.marks, &mark{site: s, index: ends[1], reason: m.reason, varies: true})
			slices.SortFunc(s.marks, func(a, b *mark) int { return a.index - b.index })
		}
	}
}

func (d *drafter) classify(m *mark) {
	t := m.token()
	alike := every(m.site.tokens, func(tokens []token) bool {
		other := tokens[m.index]
		return other.kind == t.kind && other.form == t.form && other.root == t.root
	})
	switch {
	case m.site.nodes[0].kind != strictjson.Number && d.markDigest(m):
	case alike && t.kind == rootPath:
		m.reason = reason{as: policy.Root, class: t.root}
	case alike && t.kind == formed:
		m.markForm(t.form)
	case alike && t.kind == quantity:
		m.markQuantity()
	case alike && t.kind == number && m.isNamedTime():
		m.reason = reason{as: policy.Duration, class: numberPattern}
	case alike && t.kind == repeat && m.varies:
		m.markPadding()
	case alike && t.kind == number && m.varies && d.markSize(m):
	case m.varies && m.isNamedID():
		m.reason = idReason(m.values(), m.fullName().has(runWords))
	}
	if m.as == policy.Duration && m.isGoTestTime() {
		m.varies = true
	}
}

func (m *mark) fullName() name {
	return slices.Concat(m.site.field.name, labelOf(m.site.texts[0], m.site.tokens[0], m.index))
}

func (m *mark) markForm(f *form) {
	if name := m.name(); m.isWhole() && name.has(answerWords) && !name.has(timeWords) && !name.endsIn(momentWords) && !name.endsIn(idWords) {
		return
	}
	switch f.kind {
	case moment:
		m.reason = reason{as: policy.Timestamp, class: f.pattern, layout: f.layout}
	case day:
		if m.name().endsIn(momentWords) {
			m.reason = reason{as: policy.Timestamp, class: f.pattern, layout: f.layout}
		}
	case period:
		m.reason = reason{as: policy.Token, class: f.pattern}
	case uuid, temporary:
		if m.varies && !m.isNamedResult() && !areWordsAfterTmp(m.values()) {
			m.reason = reason{as: policy.Token, class: f.pattern, renamed: true}
		}
	case address: // not renamed, since an allocator may or may not use one again
		if m.varies && !m.name().endsIn(digestWords) && m.isInMemory() {
			m.reason = reason{as: policy.Token, class: f.pattern}
		}
	case base64Digest:
	}
}

// areWordsAfterTmp tells names such as tmpl_header and tmp_results from random ones,
// which hardly ever both start alike and lack a digit.
func areWordsAfterTmp(names []string) bool {
	start := names[0][:len("tmp_")]
	return strings.HasPrefix(start, "tmp") && start != "tmp." &&
		every(names, func(name string) bool {
			return strings.HasPrefix(name, start) && !strings.ContainsFunc(name, unicode.IsDigit)
		})
}

// isInMemory tells an object's address from an offset, which may be a result.
func (m *mark) isInMemory() bool {
	const digitsOf32Bits = 8
	return strings.HasPrefix(m.site.texts[0][m.token().end:], ">") ||
		every(m.values(), func(address string) bool { return len(strings.TrimLeft(address, "0x")) > digitsOf32Bits })
}

// A program that picks the unit to suit the time may change it in any run.
var scaledTime = reason{as: policy.Token, class: numberPattern + ` ?` + smallUnits}

var scaledTimePattern = lazyregexp.New(`\A` + scaledTime.class + `\z`)

func isScaledTime(text string) bool { return scaledTimePattern().MatchString(text) }

func (m *mark) unit(run int) string {
	t := m.site.tokens[run][m.index]
	if t.kind != quantity {
		return ""
	}
	return m.site.texts[run][t.unit:t.end]
}

func (m *mark) markQuantity() {
	switch {
	case m.name().endsIn(notTimeWords):
	case allEqual(mapped(inOrder(len(m.site.texts)), m.unit)):
		m.reason = reason{as: policy.Duration, class: numberPattern}
	case every(m.values(), isScaledTime):
		m.reason = scaledTime
	}
}

func (m *mark) isNamedTime() bool {
	name, values := m.name(), m.values()
	if m.site.nodes[0].kind == strictjson.Number && !m.isWhole() {
		return false // it is negative
	}
	if hasOtherUnit(values[0], m.site.texts[0][m.token().end:]) {
		return false
	}
	inTimeGroup := m.isWhole() && !name.deniesTime() && (m.site.field.group.endsIn(timeGroupWords) || name.endsIn(timeGroupWords))
	return name.saysTime() || name.endsIn(momentWords) && every(values, isEpoch) ||
		inTimeGroup && every(values, func(text string) bool { return strings.ContainsAny(text, ".e") })
}

// isEpoch reports whether a number could be a recent Unix time, in seconds or a finer unit.
func isEpoch(text string) bool {
	whole, _, _ := strings.Cut(text, ".")
	return slices.Contains([]int{10, 13, 16, 19}, len(whole)) && whole >= "15" && whole < "3"
}

// markPadding takes a run of one character for padding only where it keeps the
// line at one width, which a bar that shows a result does not.
func (m *mark) markPadding() {
	fill, size := utf8.DecodeRuneInString(m.value(0))
	if every(m.values(), func(run string) bool { return strings.HasPrefix(run, m.value(0)[:size]) }) &&
		allEqual(mapped(m.site.texts, utf8.RuneCountInString)) {
		m.reason = reason{as: policy.Padding, class: regexp.QuoteMeta(string(fill)) + "+"}
	}
}

func (m *mark) isNamedResult() bool {
	name := m.fullName()
	return name.has(digestWords) || slices.ContainsFunc(name, func(word string) bool { return rankWords[word] && word != "path" })
}

func (m *mark) isNamedID() bool {
	if m.site.nodes[0].kind != strictjson.String || m.isNamedResult() || m.site.field.group.has(rankWords) {
		return false
	}
	// Also what leads up to a longer id that ends in this token, as in id="C0_0_3fa9c2".
	start := m.index
	for start > 1 && slices.Contains([]string{"_", "-"}, m.site.piece(start-1)) && m.site.tokens[0][start-2].kind != repeat {
		start -= 2
	}
	outer := labelOf(m.site.texts[0], m.site.tokens[0], start)
	return slices.ContainsFunc([]name{m.site.field.name, labelOf(m.site.texts[0], m.site.tokens[0], m.index), outer},
		func(n name) bool { return n.endsIn(idWords) || n.endsIn(runWords) })
}

func (s *site) piece(index int) string {
	t := s.tokens[0][index]
	return s.texts[0][t.start:t.end]
}

// numberedWord matches a name such as resnet18, which is not random.
var numberedWord = lazyregexp.New(`\A[A-Za-z]{3,}\d+\z`)

// idReason explains values that look random and are neither numbers nor of the
// length of a digest. Only an id of the run itself need not be hexadecimal.
func idReason(values []string, ofRun bool) reason {
	size := len(values[0])
	differing := 0
	for i := range size {
		if !every(values, func(v string) bool { return i < len(v) && v[i] == values[0][i] }) {
			differing++
		}
	}
	if !allDistinct(values) || !every(values, func(v string) bool { return len(v) == size }) || every(values, isNumber) ||
		differing < minID-2 || size == 40 || size >= 64 {
		return reason{}
	}
	for _, class := range []string{"0-9a-f", "0-9A-F", "0-9a-z", "0-9A-Za-z"} {
		tail := regexp.MustCompile(`[` + class + `]*\z`)
		prefix := slices.Max(mapped(values, func(v string) int { return tail.FindStringIndex(v)[0] }))
		if size-prefix >= minID && every(values, func(v string) bool { return v[:prefix] == values[0][:prefix] }) &&
			(!strings.Contains(class, "z") || ofRun && !every(values, numberedWord().MatchString)) && slices.ContainsFunc(values, looksRandom) {
			pattern := fmt.Sprintf("%s[%s]{%d}", regexp.QuoteMeta(values[0][:prefix]), class, size-prefix)
			return reason{as: policy.Token, class: pattern, renamed: true}
		}
	}
	return reason{}
}
