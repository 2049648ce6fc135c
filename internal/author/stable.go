package author

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/timewords"
)

// An expectation is for people to read, so it stays short.
const (
	firstTexts, lastTexts = 8, 12
	longestText           = 200
)

const (
	numberPattern = `\d+(?:[.,]\d+)?(?:e[-+]?\d+)?`
	unitPattern   = `(?:[nuµμm]?s|[mu]?secs?|(?:nano|micro|milli)?seconds?|mins?|minutes?|hrs?|hours?)`
	monthPattern  = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayPattern    = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? +)?`
	clockPattern  = `\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?(?: ?(?:z\b|(?-i:UTC|GMT|[A-Z]{1,3}[SDE]T)\b|[-+]\d\d:?\d\d))?`
)

// volatile finds what may differ on another day or machine, even if two runs agree on it.
// Where a pattern has a group, only the group is volatile.
var volatile = lazyregexp.New(`(?i)` + strings.Join([]string{
	`\d{4}[-/.]\d\d[-/.]\d\d(?:[T _]` + clockPattern + `)?`,
	`\b\d{1,2}[/.]\d{1,2}[/.](?:19|20)\d\d\b|\b\d\d/\d\d/\d\d\b`,
	`\b20\d\d[01]\d[0-3]\d(?:[-_T]?\d{4,6}Z?)?\b`,
	`\b` + dayPattern + `(?:` + monthPattern + ` +\d{1,2}|\d{1,2}[ -]` + monthPattern + `)\b,?(?: ` + clockPattern + `)?(?:[ -]\d{4})?`,
	`\b` + clockPattern,
	`(?:^|[^\w.])(` + recentUnixTime() + `(?:\d{3}){0,3}(?:\.\d+)?)\b`,
	`\b(?:\d+[hm])*` + numberPattern + ` ?(?:` + unitPattern + `|\w+/s(?:ec)?)\b`,
	`(?:\b|_)(?:\w*time|` + timewords.Pattern(timewords.Labels, timewords.Seconds) +
		`|(?:done|finished|completed|ran) in|taken|throughput|speed|pid|year|[nuµm]s)(?:_\w+)?` +
		`(?: ?\(\w+\))?["']?(?: +(?:is|was|of))?[ \t:=]*(` + numberPattern + `)`,
	`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{8,}\b`,
	`(?:^|[\s"'=(\[])((?:/|[a-z]:\\)[\w.~@+-]+[/\\][^\s"',;)\]]*)`, // an absolute path
	`^(?:platform |plugins: |cachedir: |cpu: |goos: |goarch: |=== (?:RUN|PAUSE|CONT|NAME) ).*|\b(?:python|numpy|pandas|go|R version) ?v?\d+\.\d+[\w.]*|\(cached\)`,
}, "|"))

// recentUnixTime matches the weeks around now, and so hardly any checksum or count.
func recentUnixTime() string {
	const block = 1_000_000
	now := time.Now().Unix() / block
	return fmt.Sprintf(`(?:%d|%d|%d)\d{6}`, now-1, now, now+1)
}

var (
	// padding is as wide as the rest of its line leaves room for.
	padding = lazyregexp.New(`^(?:[-=_*#.]{3,}|\s{2,})+|(?:[-=_*#.]{3,}|\s{2,})+$`)
	leftOut = lazyregexp.New(`[^\n]*\n\[\.\.\. \d+ bytes left out \.\.\.\]\n[^\n]*`)
	newline = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// comparedLines is what several runs printed.
type comparedLines struct {
	// stable holds the texts that every run printed. A text that starts or ends its line holds
	// the line break, so that "total 6" is found neither in "total 60" nor in "subtotal 6".
	stable []string
	// differing holds lines that some run lacks, and doubtful those with a volatile part.
	differing, doubtful []string
}

// compareLines takes each run's output, and words that belong to this machine or these runs.
// A number that is claimed is a result, whatever it looks like.
func compareLines(outputs, local []string, claimed ...string) comparedLines {
	shapes := make([]map[string]bool, len(outputs))
	for i := range outputs {
		outputs[i], shapes[i] = newline.Replace(outputs[i]), map[string]bool{}
		for line := range strings.Lines(leftOut().ReplaceAllString(outputs[i], "")) {
			shapes[i][strings.Join(steadyParts(line, local, claimed), "\x00")] = true
		}
	}
	inAll := func(text string) bool {
		return !slices.ContainsFunc(outputs, func(output string) bool { return !strings.Contains(output, text) })
	}
	var c comparedLines
	seen := map[string]bool{}
	for line := range strings.Lines(leftOut().ReplaceAllString(outputs[0], "")) {
		parts := steadyParts(line, local, claimed)
		shape := strings.Join(parts, "\x00")
		if seen[shape] {
			continue
		}
		seen[shape] = true
		if slices.ContainsFunc(shapes, func(other map[string]bool) bool { return !other[shape] }) {
			c.differing = append(c.differing, strings.TrimSpace(line))
			continue
		}
		if shape != line {
			c.doubtful = append(c.doubtful, strings.TrimSpace(line))
		}
		for _, part := range parts {
			if !saysSomething(part, shape == line) {
				continue
			}
			text := clip(part, longestText)
			if strings.HasPrefix(line, text) && inAll("\n"+text) {
				text = "\n" + text
			}
			c.stable = appendNew(c.stable, text)
		}
	}
	return c
}

// anchored returns text with the line breaks that the start or end of an output stands in for,
// so that a first line "5" is not found in "15", nor an unended last one in "50".
func anchored(text string, outputs []string) string {
	inAll := func(text string) bool {
		return !slices.ContainsFunc(outputs, func(output string) bool { return !strings.Contains("\n"+output+"\n", text) })
	}
	if !strings.HasPrefix(text, "\n") && inAll("\n"+text) {
		text = "\n" + text
	}
	if !strings.HasSuffix(text, "\n") && inAll(text+"\n") {
		text += "\n"
	}
	return text
}

// steadyParts splits a line around what is volatile in it.
func steadyParts(line string, local, claimed []string) []string {
	body, ended := strings.CutSuffix(line, "\n")
	var parts []string
	at := 0
	for _, match := range volatile().FindAllStringSubmatchIndex(body, -1) {
		start, end := match[0], match[1]
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				start, end = match[group], match[group+1]
			}
		}
		if numbers := printedNumber().FindAllString(body[start:end], 2); len(numbers) != 1 || !slices.Contains(claimed, numbers[0]) {
			parts, at = append(parts, body[at:start]), end
		}
	}
	parts = append(parts, body[at:])
	for i, part := range parts {
		if !utf8.ValidString(part) || slices.ContainsFunc(local, func(word string) bool { return strings.Contains(part, word) }) {
			parts[i] = ""
		} else if len(parts) > 1 {
			parts[i] = padding().ReplaceAllStringFunc(part, keepOneSpace)
		}
	}
	if last := len(parts) - 1; ended && parts[last] != "" && strings.HasSuffix(body, parts[last]) && (last == 0 || parts[last] == body[at:]) {
		parts[last] += "\n"
	}
	return parts
}

func keepOneSpace(padding string) string {
	if strings.Trim(padding, " ") == "" {
		return " "
	}
	return ""
}

// saysSomething passes over rules and blank lines, and over the mere label of a time.
func saysSomething(part string, wholeLine bool) bool {
	if wholeLine {
		return strings.ContainsFunc(part, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII })
	}
	return strings.ContainsFunc(part, unicode.IsDigit) || verdictWord().MatchString(part) || len(strings.Fields(part)) > 2
}

var verdictWord = lazyregexp.New(`(?i)\b(?:ok|pass|fail|true|false|valid|invalid|success|match|mismatch|error|yes|no\b)`)

// sample keeps the start and the end of a long output, where headings and results are.
func sample(texts []string) []string {
	if len(texts) <= firstTexts+lastTexts {
		return texts
	}
	return slices.Concat(texts[:firstTexts], texts[len(texts)-lastTexts:])
}

// clip returns at most the first limit bytes of text, in whole characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
