package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/timestamp"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

type tokenKind int

const (
	repeat   tokenKind = iota // one character that is no letter or digit, once or more
	word                      // letters and digits
	number                    // without a sign
	quantity                  // a number and a unit of time
	formed                    // text of a known form
	rootPath
)

// A token is a piece of a line.
type token struct {
	kind       tokenKind
	start, end int
	unit       int // where a quantity's number ends
	form       *form
	root       string
}

type formKind int

const (
	moment formKind = iota
	day
	period
	uuid
	temporary
	address
	base64Digest
)

// A form is a kind of text that can be told by its looks.
type form struct {
	kind    formKind
	pattern string
	layout  string // strftime; "" is ISO 8601
	after   string // what the text before it must end in
	before  string // characters, one of which must follow it
	starts  *regexp.Regexp
	valid   *timestamp.Layout
}

const (
	numberPattern = `\d+(?:\.\d+)?(?:[eE][+-]?\d+)?`
	smallUnits    = `(?:ns|us|µs|μs|ms|s)`
	clockPattern  = `\d\d:\d\d:\d\d`
	isoPattern    = `\d{4}-\d\d-\d\d[T ]` + clockPattern
	namePattern   = `[A-Z][a-z]{2}`
)

// forms are tried in order, so the longer of two comes first.
var forms = compiled([]*form{
	// After a comma, digits could as well be the next column.
	{kind: moment, pattern: isoPattern + `,\d{3}`, before: " ]:|"},
	{kind: moment, pattern: isoPattern + `(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`},
	{kind: moment, pattern: `\d{4}-\d\d-\d\d[T ]\d\d:\d\d`},
	{kind: moment, pattern: `\d{8}T\d{6}Z?`},
	{kind: moment, pattern: `\d{4}/\d\d/\d\d ` + clockPattern + `\.\d+`, layout: "%Y/%m/%d %H:%M:%S.%f"},
	{kind: moment, pattern: `\d{4}/\d\d/\d\d ` + clockPattern, layout: "%Y/%m/%d %H:%M:%S"},
	{kind: moment, pattern: `\d\d/\d\d/\d{4} ` + clockPattern, layout: "%m/%d/%Y %H:%M:%S"},
	{kind: moment, pattern: `\d\d/` + namePattern + `/\d{4}:` + clockPattern, layout: "%d/%b/%Y:%H:%M:%S"},
	{kind: moment, pattern: `\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d`, layout: "%Y-%m-%d_%H-%M-%S"},
	{kind: moment, pattern: `20\d{6}-\d{6}`, layout: "%Y%m%d-%H%M%S"},
	{kind: moment, pattern: `20\d{6}_\d{6}`, layout: "%Y%m%d_%H%M%S"},
	{kind: moment, pattern: `\d{14}`, layout: "%Y%m%d%H%M%S", after: "D:", before: "Z+-)"},
	{kind: moment, pattern: namePattern + ` ` + namePattern + ` [ \d]\d ` + clockPattern + ` \d{4}`, layout: "%a %b %e %H:%M:%S %Y"},
	{kind: moment, pattern: namePattern + ` ` + namePattern + ` [ \d]\d ` + clockPattern + ` [A-Z]+ \d{4}`, layout: "%a %b %e %H:%M:%S %Z %Y"},
	{kind: moment, pattern: namePattern + `, \d\d ` + namePattern + ` \d{4} ` + clockPattern, layout: "%a, %d %b %Y %H:%M:%S"},
	{kind: moment, pattern: namePattern + ` [ \d]\d ` + clockPattern, layout: "%b %e %H:%M:%S"},
	{kind: moment, pattern: clockPattern + `\.\d+`, layout: "%H:%M:%S.%f"},
	{kind: moment, pattern: clockPattern, layout: "%H:%M:%S"},
	{kind: day, pattern: `\d{4}-\d\d-\d\d`, layout: "%Y-%m-%d"},
	{kind: period, pattern: `\d+:\d\d:\d\d(?:\.\d+)?`},
	{kind: period, pattern: `(?:\d+h)?\d+m\d+(?:\.\d+)?s`},
	// Versions 3 and 5 are hashes of something, which may be a result.
	{kind: uuid, pattern: `[0-9a-f]{8}-[0-9a-f]{4}-[1467][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`},
	{kind: uuid, pattern: `[0-9A-F]{8}-[0-9A-F]{4}-[1467][0-9A-F]{3}-[0-9A-F]{4}-[0-9A-F]{12}`},
	{kind: temporary, pattern: `tmp[a-z0-9_]{8}`},
	{kind: temporary, pattern: `tmp\.[A-Za-z0-9]{10}`},
	{kind: temporary, pattern: `pytest-\d+`, after: "/"},
	{kind: temporary, pattern: `go-build\d+`},
	{kind: temporary, pattern: `Test\w*\d{6}`, after: "/", before: "/"},
	{kind: address, pattern: `0x[0-9a-fA-F]{6,16}`, after: " at "},
	{kind: address, pattern: `0xc0[0-9a-f]{8}`},
})

var base64Form = compiled([]*form{{
	kind: base64Digest, pattern: `(?:[A-Za-z0-9+/]{86}==|[A-Za-z0-9+/]{43}=|[A-Za-z0-9+/]{27}=|[A-Za-z0-9+/]{22}==)`,
}})

// compiled puts the work off until a draft needs it, since every command starts this package.
func compiled(list []*form) func() []*form {
	return sync.OnceValue(func() []*form {
		for _, f := range list {
			if f.kind == moment || f.kind == day {
				f.valid, _ = timestamp.Compile(f.layout) // the tests try every layout
			}
			f.starts = regexp.MustCompile(`\A` + f.pattern)
		}
		return list
	})
}

var (
	unitStart = lazyregexp.New(`\A ?(?:ns|us|µs|μs|ms|(?:milli|micro|nano)?seconds?|m?secs?|s|minutes?|mins?|hours?|hrs?|h)\b`)
	// In "max 5 min 3", min is the next label and not a unit.
	labelStart = lazyregexp.New(`\A (?:s|h|min) ?[=:\d]`)
	// These make a unit's letters part of something else: h-index, s.d., s^-1, s-1.
	notUnitEnd = lazyregexp.New(`\A(?:-\pL|\.\p{Ll}|[\^⁻]|-[12](?:\z|[\s,;)\]]))`)
	// A clock inside a longer run of pairs is part of a hardware address.
	pairBefore = lazyregexp.New(`(?:\A|\W)[[:xdigit:]]{2}:\z`)
	pairAfter  = lazyregexp.New(`\A:[[:xdigit:]]{2}(?::|\s*\z)`)
)

// lex cuts a line into tokens.
func lex(line string, set roots.Set) []token {
	var tokens []token
	at := 0
	upTo := func(end int) {
		for at < end {
			t := nextToken(line[:end], at)
			tokens, at = append(tokens, t), t.end
		}
	}
	if len(set) > 0 {
		for _, root := range set.Find([]byte(line)) {
			upTo(root.Start)
			tokens, at = append(tokens, token{kind: rootPath, start: root.Start, end: root.End, root: root.Name}), root.End
		}
	}
	upTo(len(line))
	return tokens
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func alnumEnd(line string, at int) int {
	if n := strings.IndexFunc(line[at:], func(r rune) bool { return !isAlnum(r) }); n >= 0 {
		return at + n
	}
	return len(line)
}

func nextToken(line string, at int) token {
	if t, ok := formAt(line, at); ok {
		return t
	}
	wordEnd := alnumEnd(line, at)
	if wordEnd == at {
		_, size := utf8.DecodeRuneInString(line[at:])
		end := at + size
		for strings.HasPrefix(line[end:], line[at:at+size]) {
			end += size
		}
		return token{kind: repeat, start: at, end: end}
	}
	if line[at] < '0' || line[at] > '9' {
		return token{kind: word, start: at, end: wordEnd}
	}
	end := numberEnd(line, at)
	if unit := unitAt(line[end:min(len(line), end+20)]); unit != "" {
		return token{kind: quantity, start: at, end: end + len(unit), unit: end}
	}
	if end < wordEnd {
		return token{kind: word, start: at, end: wordEnd}
	}
	return token{kind: number, start: at, end: end}
}

func numberEnd(line string, at int) int {
	digitsAfter := func(leads ...string) {
		for _, lead := range leads {
			rest, found := strings.CutPrefix(line[at:], lead)
			if after := strings.TrimLeft(rest, "0123456789"); found && len(after) < len(rest) {
				at = len(line) - len(after)
				return
			}
		}
	}
	digitsAfter("")
	digitsAfter(".")
	digitsAfter("e", "e-", "e+", "E", "E-", "E+")
	return at
}

func unitAt(text string) string {
	if first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text, " ")); !strings.ContainsRune("nuµμmsh", first) || labelStart().MatchString(text) {
		return ""
	}
	unit := unitStart().FindString(text)
	if notUnitEnd().MatchString(text[len(unit):]) {
		return ""
	}
	return unit
}

// mayStartForm spares most tokens the trial of every form.
func mayStartForm(text string) bool {
	afterDigits := strings.TrimLeft(text, "0123456789")
	switch digits := len(text) - len(afterDigits); {
	case len(text) < len("1m2s"):
		return false
	case digits == len("20060102150405"), len(text) > 13 && text[8] == '-' && text[13] == '-':
		return true
	case digits > 0:
		return afterDigits != "" && strings.IndexByte("-/:_Thmx", afterDigits[0]) >= 0
	case unicode.IsUpper(rune(text[0])) && unicode.IsLower(rune(text[1])) && (text[3] == ' ' || text[3] == ','):
		return true
	}
	return slices.ContainsFunc([]string{"tmp", "pytest-", "go-build", "Test"}, func(start string) bool { return strings.HasPrefix(text, start) })
}

func formAt(line string, at int) (token, bool) {
	rest := line[at:min(len(line), at+90)]
	var candidates []*form
	switch equals := strings.IndexByte(rest, '='); {
	case equals >= 22 && !strings.ContainsAny(rest[:equals], " -:,\"'_."):
		candidates = base64Form()
	case mayStartForm(rest):
		candidates = forms()
	}
	for _, f := range candidates {
		if !strings.HasSuffix(line[:at], f.after) {
			continue
		}
		end := at + len(f.starts.FindString(rest))
		ends := alnumEnd(line, end) == end
		if f.before != "" {
			ends = end < len(line) && strings.IndexByte(f.before, line[end]) >= 0
		}
		if end > at && ends && !amongPairs(line, at, end) && (f.valid == nil || f.valid.Valid(line[at:end])) {
			return token{kind: formed, start: at, end: end, form: f}, true
		}
	}
	return token{}, false
}

func amongPairs(line string, start, end int) bool {
	return end-start == len("00:00:00") &&
		(pairBefore().MatchString(line[max(0, start-4):start]) || pairAfter().MatchString(line[end:min(len(line), end+8)]))
}
