package audit

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads code line by line, with what its comments and the README say of each.

// A statement is a line of the code behind a result, without its comment.
type statement struct {
	script string
	// line counts from 0.
	line   int
	code   string
	origin experiment.Origin
	// isFallback says that it runs only after an error.
	isFallback bool
	// isFromResult says that its comment or a README gives one of the results, or something of the data, as its source.
	isFromResult bool
}

var (
	// checksValue is a line that holds a number in order to compare a computed one with it.
	checksValue = lazyregexp.New(`assert|stopifnot|expect_|isclose|allclose|all\.equal`)
	givesValue  = lazyregexp.New(`^\s*(?:export +|local +)?["']?([A-Za-z_][\w.]*)["']?\s*(?:<-|:?=|:)\s*(.*)$`)
)

// readStatements leaves out what the reviewer or the authors have explained.
func (a *Audit) readStatements(script string) (found []statement) {
	if a.account.Roles[script] == experiment.Given || a.commit.HoldsSettings(script) && a.originOfFile(script) == experiment.Outside {
		return nil
	}
	lines := strings.Split(a.commit.Text(script), "\n")
	block, isCited := experiment.Unsaid, false
	for i, text := range lines {
		// What a README says of a function holds up to the next line that starts at the margin.
		if found := definition().FindStringSubmatch(text); found != nil || text != "" && word().MatchString(text[:1]) {
			isCited = found != nil && a.citesFunction(strings.Join(found[1:], ""))
		}
		if isCited {
			continue
		}
		comment := experiment.CommentOn(lines, i)
		s := statement{script, i, experiment.WithoutComment(text), experiment.OriginIn(comment, 0), followsError(lines, i), a.citesResult(comment) || placesExtreme().MatchString(comment) && !findsExtreme().MatchString(text)}
		if !a.commit.IsScript(script) && hasSuffix(script, documents) || hasSuffix(script, ".rmd .qmd") && (strings.HasPrefix(text, "## ") || strings.HasPrefix(text, "#> ")) {
			s.code = text
		}
		a.hearOfVariable(&s, comment)
		// A comment above some lines of values holds for them all.
		if s.origin == experiment.Unsaid && isOnlyValues(s.code) {
			s.origin = block
		}
		if block = s.origin; !isOnlyValues(s.code) {
			block = experiment.Unsaid
		}
		if strings.TrimSpace(s.code) != "" && s.origin != experiment.Outside && !experiment.IsCited(s.code) && !checksValue().MatchString(s.code) {
			found = append(found, s.parts()...)
		}
	}
	return found
}

// hearOfVariable adds what the authors say of one to which a line gives a value.
func (a *Audit) hearOfVariable(s *statement, comment string) {
	given := givesValue().FindStringSubmatch(s.code)
	if given == nil {
		return
	}
	s.isFromResult = s.isFromResult || isOnlyValues(s.code) && a.isLeftToData(s.script, comment, given[1], given[2])
	if s.origin == experiment.Unsaid && len(given[1]) > 2 && strings.ToLower(given[1]) != given[1] {
		s.origin = a.saidOf(given[1])
	}
}

// citesFunction reports whether a README cites others for something that is called as a function is, as CKD-EPI 2021 for ckd_epi_2021.
// One without a year may be their model with the authors' own estimates.
func (a *Audit) citesFunction(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '.' })
	return len(parts) > 1 && endsInYear().MatchString(name) && slices.ContainsFunc(a.commit.Sentences(), func(sentence string) bool {
		return holdsRun(strings.FieldsFunc(strings.ToLower(sentence), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), parts) &&
			experiment.IsCited(sentence) && !strings.Contains(strings.ToLower(sentence), strings.ToLower(name))
	})
}

var endsInYear = lazyregexp.New(`(?:19|20)\d\d$`)

var (
	// placesExtreme is a comment that says where something is at its best, and findsExtreme code that may look for that.
	placesExtreme = lazyregexp.New(`(?i)\b(?:where|at which|that|which|with|has|gives?|gave|of)\b.*\b(?:peak(?:s|ed)?|m(?:ax|in)imi[sz]e[sd]|best|strongest|highest|lowest|greatest|elbow)\b`)
	findsExtreme  = lazyregexp.New(`(?i)^[^#]*(?:sort|order|head|tail|largest|smallest|top|m(?:ax|in)|rank|slice|\[:)`)
)

var givesSource = lazyregexp.New(`(?i)\b(?:by|from|see|as in|according to) (?:the |our )?(.*)`)

// citesResult reports whether a comment says that something comes from a result, whose name it has as words, or beside a limit or a choice.
func (a *Audit) citesResult(comment string) bool {
	source := givesSource().FindStringSubmatch(comment)
	return comment != "" && slices.ContainsFunc(a.account.Expected, func(e experiment.Expected) bool {
		if (statesBound().MatchString(comment) || isExcerpt().MatchString(comment)) && experiment.HoldsWord(comment, path.Base(e.Name)) {
			return true
		}
		words := wordsOf(strings.ReplaceAll(strings.TrimSuffix(path.Base(e.Name), path.Ext(e.Name)), "_", " "))
		return source != nil && len(words) > 1 && holdsRun(wordsOf(strings.ReplaceAll(source[1], "_", " ")), words)
	})
}

// member is a key of JSON with one value.
var member = lazyregexp.New(`"\w+"\s*:\s*(?:"[^"]*"|[-\w.]+|\[[^\]]*\])`)

// parts gives each member in a line of JSON a statement of its own.
func (s statement) parts() (parts []statement) {
	if !hasSuffix(s.script, ".json") || !member().MatchString(s.code) {
		return []statement{s}
	}
	// What is left of the line may hold values too.
	for _, code := range append(member().FindAllString(s.code, -1), member().ReplaceAllString(s.code, "")) {
		parts = append(parts, statement{s.script, s.line, code, s.origin, false, false})
	}
	return parts
}

// catchesError starts what Python, R or a shell does after one.
var catchesError = lazyregexp.New(`^\s*except\b.*:|error ?= ?function\(\w*\)|inherits\(.*try-error|\|\| *(?:echo +[\d.]+|\w+=)`)

// followsError reports whether a line catches an error, or is one of the first that are indented below one that does.
func followsError(lines []string, i int) bool {
	const near = 4
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for above := i - 1; above >= max(0, i-near); above-- {
		if indentOf(lines[above]) < indentOf(lines[i]) {
			return catchesError().MatchString(lines[above]) || catchesError().MatchString(lines[i])
		}
	}
	return catchesError().MatchString(lines[i])
}

func (a *Audit) originOfFile(name string) experiment.Origin {
	origin, _ := a.commit.OriginOf(name)
	return origin
}

// saidOf returns what the READMEs say of a variable or a number.
func (a *Audit) saidOf(word string) (origin experiment.Origin) {
	for _, sentence := range a.commit.SentencesOn(word) {
		origin = max(origin, experiment.OriginIn(sentence, max(0, strings.Index(sentence, word))))
	}
	return origin
}

var (
	quoted = lazyregexp.New(`"[^"\n]*"|'[^'\n]*'`)
	// valuesOnly is what is left of a line that only gives or lists values, once its quoted texts are taken out.
	valuesOnly = lazyregexp.New(`^(?:(?:c|list|dict|np\.array|data\.frame|set)\(|[A-Za-z_][\w.]*\s*(?:<-|:?=|:)|export |[-\s\d.eL,:;=()\[\]{}]|TRUE|FALSE|True|False)*$`)
)

func isOnlyValues(code string) bool {
	return strings.TrimSpace(code) != "" && valuesOnly().MatchString(quoted().ReplaceAllString(code, ""))
}
