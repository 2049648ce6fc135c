package reading

import (
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file is the closed list of what tools say about themselves. Each entry has the exact form that its tool
// prints, and ends where that form does, so that it takes no finding with it.

// An origin says how some output came into its document.
type origin int

const (
	printed    origin = iota // anything may follow a tool's talk
	knitted                  // a block of a document; knitr gives each warning or message its own
	complained               // a notebook's standard error
)

// A pattern is tried only on a text with one of some words, which is far quicker.
type pattern struct {
	words  []string
	regexp func() *regexp.Regexp
}

func newPattern(expression string, words ...string) pattern {
	return pattern{words, lazyregexp.New(expression)}
}

func (p pattern) mayMatch(text string) bool {
	return slices.ContainsFunc(p.words, func(word string) bool { return strings.Contains(text, word) })
}

func (p pattern) matches(text string) bool { return p.mayMatch(text) && p.regexp().MatchString(text) }

// The kinds of Aside that are talk.
const (
	Warnings = "warnings"
	messages = "tools' messages"
	progress = "progress bars"
	wrapping = "wrapping of values"
	session  = "session information"
)

// plainBar is R's progress bar, or the text that stands for a notebook's.
var plainBar = newPattern(`^\|[=. ]*\| +\d+%$|^HBox\(children=\(.*(?:Float|Int)Progress\(`, "%", "Progress(")

// wholeLines are talk from end to end, once they were rewritten.
var wholeLines = []struct {
	kind string
	pattern
}{
	{progress, newPattern(`^[^\d|]*\d+%\|\| *[\d.kMG]+/[\d.kMG]+\]$`, "%|")},
	{progress, plainBar},
	{wrapping, newPattern(`^<Figure size \d+x\d+ with \d+ Axes>$|^\[?<(?:matplotlib|seaborn)\.[\w.]+ at 0x>[,\]]?$|^<Axes(?:Subplot)?:.*>$|^<ggplot: \(-?\d+\)>$`, "<")},
	{wrapping, newPattern(`^Text\([-\d.e]+, ?[-\d.e]+, ?'[^']*'\)$|^dtype: (?:object|str|string|category|bool|boolean|[uU]?[iI]nt\d+|[fF]loat\d+|\w+64\[\w+\])$`, "Text(", "dtype")},
	{messages, newPattern(`^Loading required (?:package|namespace): [\w.]+$|^Requirement already satisfied: |^Populating the interactive namespace from numpy`, "equire", "Popul")},
	{messages, newPattern("^`(?:geom_smooth|stat_bin)\\(\\)` using |^Matplotlib is building the font cache|^Saving [\\d.]+ x [\\d.]+ in image$", "` using", "font cache", "Saving")},
}

// rewrites take the talk out of a line, and leave its values.
var rewrites = []struct {
	kind, with string
	pattern
}{
	{"markup", "", newPattern("\x1b\\[[0-9;]*[mK]", "\x1b")},
	{wrapping, "$1$2$3", newPattern(`\bnp\.(?:(?:float|u?int)\d+\(([^()]*)\)|str_\(('[^']*')\)|(True|False)_)`, "np.")},
	{wrapping, "$1 at 0x>", newPattern(`(<[A-Za-z_][\w. ]*) at 0x[0-9a-fA-F]{8,16}>`, " at 0x")},
	{wrapping, "$1", newPattern(`^((?:Name|Length|Freq): .*), dtype: [\w\[\]]+$`, "dtype: ")},
	{wrapping, "$1", newPattern(`, dtype='?(?:object|str|u?int\d+|float\d+|<U\d+)'?([,)])`, "dtype=")},
	{progress, "||$1", newPattern(`\|[^|]*\|( *[\d.kMG]+/[\d.kMG]+) \[[\d:]+<[\d:?]+, *[\d.?]+ ?(?:\w*/s|s/\w+)`, "%|")},
	{progress, "$1", newPattern(`^( *\d+/\d+) (?:\[[=>.]+\] -|━+|-) \d+m?s(?: -)? \d+[mu]?s/(?:step|sample|epoch)`, "s/")},
}

var (
	pythonWarning = newPattern(`^\S.*(?:\.py|>):\d+: \w*Warning: ?`, "Warning:")
	// sourceLine is the line of code that Python quotes below a warning.
	sourceLine = lazyregexp.New(`^  (?:[A-Za-z_"')\]].*[(\[)\]].*|[A-Za-z_][\w.]* [-+*/]?= [A-Za-z_].*|(?:import|from|return) .*|""".*)$`)
	rWarning   = newPattern(`^Warning(?: messages?:$| message in .*:$| in [\w.:]+\(.*\) ?:| in [\w.:]+\(.*,$)`, "Warning")
	rMessage   = newPattern(`^Attaching package: |^The following objects? (?:is|are) masked (?:from|_by_) |^(?:──|--) (?:Attaching|Conflicts) `+
		"|^`summarise\\(\\)` (?:has grouped|regrouping|ungrouping) |^Registered S3 methods? overwritten ", "Attaching", "masked", "Conflicts", "summarise", "S3")
	cellTime = newPattern(`^CPU times: (?:user|total:) \d|^Wall time: [\d.]+ ?(?:[nµμm]?s|min \d+s|h \d+min \d+s)$`, "CPU times", "Wall time")
	// rTimeHead and rTimes are the two lines in which R prints proc.time() and system.time().
	rTimeHead = newPattern(`^user +system +elapsed$`, "elapsed")
	rTimes    = lazyregexp.New(`^\d+(?:\.\d+)? +\d+(?:\.\d+)? +\d+(?:\.\d+)?$`)

	sessionStart = newPattern(`^R (?:version \d+\.\d+\.\d+|Under development).*\(\d{4}-\d\d-\d\d.*\)$`, "R version", "R Under")
	sessionLine  = lazyregexp.New(`^$|^(?:Platform|Running under|Matrix products|BLAS|LAPACK|BLAS/LAPACK|time zone|tzcode source|RNG|Normal|Sample|system code page): +[^\d\s-]` +
		`|^LAPACK version \d|^(?:locale|attached base packages|other attached packages|loaded via a namespace \(and not attached\)|Random number generation):$` +
		`|^\[\d+\](?: +(?:[A-Za-z][\w.]*_\d+[.-][\d.-]+|LC_\w+=.*|\S*UTF-8\S*|C|stats4?|graphics|grDevices|utils|datasets|methods|base|grid|parallel|splines|tools|compiler|tcltk))+$`)
	// countedSeries ends what value_counts gives since pandas 2, which moved the column's name from there to a line above.
	countedSeries = newPattern(`^Name: (?:count|proportion)$`, "Name: ")
)

// unwrapped returns a text without the talk in it.
func (r *reader) unwrapped(text string) string {
	if len(text) < 4 || !strings.ContainsAny(text, "\x1b(_<:=|/") {
		return text
	}
	for _, rewrite := range rewrites {
		if rewrite.matches(text) {
			r.setAside(rewrite.kind, text)
			text = rewrite.regexp().ReplaceAllString(text, rewrite.with)
		}
	}
	return text
}

// bare returns a line without the mark that knitr puts before output.
func bare(line string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "##"), "#>"))
}

// output adds each line of printed text that is no talk. First is the number of its first line, or 0.
func (r *reader) output(text string, first int, from origin) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = r.unwrapped(plainSigns(r.withoutRedrawing(strings.TrimRight(line, " \r"))))
	}
	var run []Passage
	r.widestRow = 0
	for i := 0; i < len(lines); {
		kind, count := r.talkAt(lines, i, from)
		switch {
		case count > 0:
			r.setAside(kind, lines[i])
		case strings.TrimSpace(lines[i]) == "":
			r.addLines(run)
			if run = nil; i > 0 && i+1 < len(lines) && isFigures(lines[i-1]) && isFigures(lines[i+1]) {
				r.add(Passage{Text: "(blank)"}) // Among bare numbers, it may be a missing one.
			}
		case first > 0:
			run = append(run, Passage{Text: lines[i], Line: first + i})
		default:
			run = append(run, Passage{Text: lines[i]})
		}
		i += max(count, 1)
	}
	r.addLines(run)
}

// withoutRedrawing leaves out the states of a progress bar that a later one was printed over.
func (r *reader) withoutRedrawing(line string) string {
	if !strings.Contains(line, "\r") {
		return line
	}
	states := strings.Split(line, "\r")
	last := states[len(states)-1]
	states = slices.DeleteFunc(states[:len(states)-1], func(state string) bool {
		isBar := strings.Contains(state, "%|") || strings.Contains(state, "ETA: ") || plainBar.matches(strings.TrimSpace(state))
		if isBar {
			r.setAside(progress, state)
		}
		return isBar || strings.Trim(state, " |") == ""
	})
	return strings.Join(append(states, last), "\r")
}

// talkAt returns how many lines of talk start at one.
func (r *reader) talkAt(lines []string, at int, from origin) (kind string, count int) {
	line, rest := bare(lines[at]), lines[at+1:]
	isMarked := from == knitted && line != strings.TrimSpace(lines[at])
	// Only where a tool speaks alone can the lines that follow be taken for its own.
	isAlone := from == complained || isMarked && (at == 0 || at == 1 && bare(lines[0]) == "")
	switch {
	case pythonWarning.matches(line):
		return Warnings, 1 + pythonWarningRest(rest, from)
	case rWarning.matches(line), isMarked && isAlone && strings.HasPrefix(line, "Warning: "):
		return Warnings, 1 + rTalkRest(line, rest, isAlone)
	case rMessage.matches(line):
		return messages, 1 + rTalkRest(line, rest, isAlone)
	case r.IsNotebook && cellTime.matches(line):
		return "duration", 1
	case rTimeHead.matches(line) && len(rest) > 0 && rTimes().MatchString(bare(rest[0])):
		return "duration", 2
	case sessionStart.matches(line) && len(rest) > 0 && strings.HasPrefix(bare(rest[0]), "Platform: "):
		return session, 1 + countWhile(rest, func(line string) bool { return sessionLine().MatchString(bare(line)) })
	case isMarked && line == "":
		return "markup", 1
	}
	for _, talk := range wholeLines {
		if talk.matches(line) {
			return talk.kind, 1
		}
	}
	return "", 0
}

func countWhile(lines []string, test func(string) bool) (count int) {
	for count < len(lines) && test(lines[count]) {
		count++
	}
	return count
}

func hasNumber(line string) bool { return len(numeral.Append(nil, []byte(line))) > 0 }

// pythonWarningRest counts the lines of a warning after its first. They end with the line of code that it quotes.
func pythonWarningRest(rest []string, from origin) int {
	const longest = 20
	count := 0
	if from == complained {
		count = countWhile(rest[:min(len(rest), longest)], func(line string) bool {
			return !sourceLine().MatchString(line) && !pythonWarning.matches(line) && !hasFraction().MatchString(line)
		})
	}
	if count < len(rest) && sourceLine().MatchString(rest[count]) {
		return count + 1
	}
	return 0
}

var (
	hasFraction = lazyregexp.New(`(?:[:=] ?|^\s*)-?\d+\.\d+(?:[^.\d]|$)`)
	// rContinued is how R goes on after "Warning message:", and how rlang adds to a warning.
	rContinued = lazyregexp.New(`^(?:\d+: )?In [\w.:]+\(.*\) ?:|^".*"$|^(?:ℹ|✔|✖) |^This warning is displayed once`)
)

// rTalkRest counts the lines of R's warning or message after its first.
func rTalkRest(first string, rest []string, isAlone bool) int {
	isOpen, isMarked := strings.HasSuffix(first, ":"), len(rest) > 0 && strings.HasPrefix(rest[0], "#")
	return countWhile(rest, func(written string) bool {
		line := bare(written)
		isIndented := isOpen && strings.HasPrefix(written, "  ")
		goesOn := rContinued().MatchString(line) && (isOpen || isAlone) || isIndented ||
			isAlone && isMarked && strings.HasPrefix(written, "#") && !hasNumber(line) || isAlone && isOpen && line == ""
		isOpen = strings.HasSuffix(line, ":") || isOpen && line == ""
		return goesOn
	})
}

// addLines adds a run of lines. The spaces between columns count only if some cell may be blank, since they then show which.
func (r *reader) addLines(run []Passage) {
	if last := len(run) - 1; last > 1 && countedSeries.matches(run[last].Text) && !strings.Contains(run[0].Text, "  ") {
		r.setAside(wrapping, run[last].Text)
		run[last].Text, run = "Name: "+run[0].Text, run[1:]
	}
	isFull := fillsItsColumns(run)
	if len(run) == 1 && strings.Contains(strings.TrimSpace(run[0].Text), "  ") { // A table may have a blank line after each row.
		cells := len(wordSpans(run[0].Text))
		isFull, r.widestRow = cells >= r.widestRow || !hasNumber(run[0].Text), max(r.widestRow, cells)
	} else if len(run) > 0 {
		r.widestRow = 0
	}
	for i, p := range run {
		if text := strings.TrimLeft(p.Text, " "); isFull && text != "" {
			indent := p.Text[:len(p.Text)-len(text)]
			if i == 0 || strings.ContainsAny(text[:1], "0123456789-[") {
				indent = ""
			}
			p.Text = indent + strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' }), " ")
		}
		r.add(p)
	}
}

func isFigures(line string) bool {
	return strings.Trim(line, "0123456789.-+eE \t,") == "" && strings.ContainsAny(line, "0123456789")
}

// fillsItsColumns reports whether the words of each line stand below those of the one before. A heading may lack its first.
func fillsItsColumns(run []Passage) bool {
	if !slices.ContainsFunc(run, func(p Passage) bool { return strings.Contains(p.Text, "  ") }) {
		return true
	}
	above := wordSpans(run[0].Text)
	for i, p := range run[1:] {
		spans := wordSpans(p.Text)
		compared := spans
		if i == 0 && len(spans) == len(above)+1 {
			compared = spans[1:]
		}
		if !slices.EqualFunc(above, compared, func(a, b numeral.Span) bool { return a.Start < b.End && b.Start < a.End }) {
			return false
		}
		above = spans
	}
	return true
}

func wordSpans(line string) (spans []numeral.Span) {
	for i := range len(line) {
		switch {
		case line[i] == ' ':
		case i == 0 || line[i-1] == ' ':
			spans = append(spans, numeral.Span{Start: i, End: i + 1})
		default:
			spans[len(spans)-1].End++
		}
	}
	return spans
}
