package audit

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the files that the command left alone. Each is taken for a result that nothing checked, until something shows that it is none.

var (
	// isMaterial is what a study is made with, and what is written around it.
	isMaterial = lazyregexp.New(`(?i)material|stimul|stop_?words|lexicon|pilot|primers|questionnaire|instrument|instruction|protocol|prereg|consent|ethic|licen[sc]e|(?:^|[/_ -])(?:letter|response|rebuttal|contributing|conduct|changelog|authors|references?|literature)[/_ .-]`)
	// isWithData is a file in a folder that is named for data.
	isWithData = lazyregexp.New(`(?i)(?:^|/)(?:\d+[-_])?(?:\w+[-_])?(?:data|datasets?|raw|inputs?|external|pilot)(?:[-_]\w+)?/`)
)

func (a *Audit) whyUntouched(ctx context.Context, name string) string {
	kind, text := experiment.KindOf(name), a.commit.Text(name)
	origin, _ := a.commit.OriginOf(name)
	isDocument := hasSuffix(name, documents) || experiment.IsReadme(name)
	isCode := a.commit.IsCode(name) || strings.HasPrefix(text, "#!")
	// Its name, or the README's own words, may still give it as a result.
	isOthers := origin == experiment.Outside && !statisticName().MatchString(path.Base(name)) && (!a.commit.IsReported(name) || len(numeral.In(text)) == 0 && !slices.ContainsFunc(wordsOf(text), a.isLabel))
	switch {
	case a.sizeOf(name) == 0 && a.markedLike(name) != "":
		return name + " is an empty file that the command does not make, beside others that it does, such as " + a.markedLike(name)
	case a.sizeOf(name) == 0 && a.isLabel(keyOf(strings.TrimSuffix(path.Base(name), path.Ext(name)))) && !a.isPutAside(name) && !a.commit.IsCode(name):
		return name + " is an empty file that is named for a row of the data, and the command was not seen to make it"
	case hasSuffix(name, ".rd") && strings.Contains(text, `\tabular`):
		return a.whyNotBorne(ctx, name, slices.DeleteFunc(plainLines(strings.NewReplacer(`\tab `, "| ", `\cr`, "").Replace(text)), func(l line) bool { return !l.isCell }))
	case hasSuffix(name, ".sty") && a.commit.IncludedBy(name) != "" && !strings.Contains(text, `\ProvidesPackage`):
		return a.whyNotBorne(ctx, name, hiddenLines("macros.tex", text))
	case experiment.IsHidden(name) && path.Dir(name) == "." && strings.Contains(text, "<table"):
		lines, _ := prose.Read(ctx, "page.html", format.Source{Reader: strings.NewReader(text), MaxBytes: mostRead}) // HTML has no errors.
		return a.whyNotBorne(ctx, name, slices.DeleteFunc(blockLines(lines), func(l line) bool { return !l.isCell }))
	case experiment.IsHidden(name) && isJSON(name) && (len(a.commit.SentencesOn(name)) > 0 && a.sizeOf(name) < 1<<10 || strings.Contains(text, `"schemaVersion"`)):
		return a.whyNotBorne(ctx, name, membersOf(text))
	case a.isPutAside(name), origin == experiment.Past, a.sizeOf(name) == 0, kind == experiment.Support && !isDocument, a.isCopyFile(name):
		return ""
	case kind == experiment.Figure:
		return a.whyPicture(ctx, name, origin)
	case isOthers && !experiment.IsReadme(name):
		return ""
	case isDocument, experiment.DescribesData(name) && text != "", isProse(text) && !isCode && !hasSuffix(name, ".csv .tsv"):
		return a.whyDocument(ctx, name)
	case isCode && !isMostlyValues(text):
		return a.whyLeftOut(ctx, name)
	case tree.IsArchiveName(name):
		return a.whyArchive(name)
	}
	return a.whyValues(ctx, name, origin)
}

// membersOf gives each key of some JSON, such as a badge's, a row.
func membersOf(text string) (lines []line) {
	for _, one := range member().FindAllString(text, shortTable) {
		lines = append(lines, line{text: strings.Replace(strings.ReplaceAll(one, `"`, ""), ":", " |", 1), isCell: true})
	}
	return lines
}

// markedLike returns a file that the run made in the folder of an empty one, and with its suffix, or "". It must be empty too, unless the code names the empty one.
// A namesake in a folder beside its own will do, if the command asked for that folder.
func (a *Audit) markedLike(name string) string {
	if top := path.Dir(path.Dir(name)); top != "." && a.run.Lineage().Asked(path.Dir(name)) {
		for _, other := range a.commit.EndingIn(path.Base(name)) {
			if path.Dir(path.Dir(other)) == top && a.run.Made(other) {
				return other
			}
		}
	}
	beside, isNamed := a.commit.Beside(name), experiment.HoldsWord(a.code, strings.TrimSuffix(path.Base(name), path.Ext(name))) && experiment.KindOf(name) != experiment.Script
	at := slices.IndexFunc(beside, func(other string) bool {
		return a.run.Made(other) && (a.run.Outputs[other].Size == 0 || isNamed) && path.Ext(other) == path.Ext(name) && !experiment.IsLitter(other)
	})
	if at < 0 || experiment.IsLitter(name) || experiment.IsPlaceholder(name) || experiment.KindOf(name) == experiment.Log {
		return ""
	}
	return beside[at]
}

var quotedWord = lazyregexp.New(`["']\w+["']`)

// isPutAside knows what lies with old copies or tests, unless a manuscript shows it. An R package has its paper among its vignettes.
func (a *Audit) isPutAside(name string) bool {
	kind := experiment.KindOf(name)
	canBeShown := kind == experiment.Figure || kind == experiment.Table || hasSuffix(name, documents) || hasSuffix(name, ".pdf")
	top, _, _ := strings.Cut(name, "/")
	// A folder named "tests" in which the command makes results holds a paper's tests.
	isOfResults := experiment.IsTest(top+"/") && canBeShown && slices.ContainsFunc(a.account.Expected, func(e experiment.Expected) bool { return strings.HasPrefix(e.MadeAs, top+"/") })
	// One named "old" may hold those of an age group.
	isOfResults = isOfResults || a.cousinOf(name) != "" && (a.isLabel(path.Base(path.Dir(name))) || slices.Contains(wordsOf(strings.Join(quotedWord().FindAllString(a.liveCode, -1), " ")), path.Base(path.Dir(name))))
	return a.commit.IsPutAside(name) && !isOfResults && path.Base(path.Dir(name)) != "vignettes" && (!canBeShown || a.commit.IncludedBy(name) == "")
}

// isBackground reports whether a file is named as data, as their description, or as what a study is made with.
func isBackground(name string) bool {
	return isWithData().MatchString(name) || experiment.IsRaw(name) || experiment.DescribesData(name) || isStudyMaterial(name)
}

func isStudyMaterial(name string) bool {
	return isMaterial().MatchString(name) && !strings.Contains(strings.ToLower(name), "supplement")
}

// whyIncluded is for code or a document that the command read, which checks nothing that was typed or pasted there.
func (a *Audit) whyIncluded(ctx context.Context, name string) string {
	if a.run.Made(name) && a.account.Roles[name] == experiment.Code && hasSuffix(name, documents) {
		return "the command changes " + name + " in place and cannot start without it, so old results may survive there"
	}
	if hasSuffix(name, ".r") && experiment.IsDump(a.commit.Text(name)) && (strings.Contains(a.code, "exists(") || asksForName().MatchString(a.code)) {
		return "the command takes variables from " + name + ", which R once saved, and computes some only if they are not there"
	}
	if a.commit.IsScript(name) && !hasSuffix(name, ".rmd .qmd .rnw .ipynb") {
		return a.whyNotBorne(ctx, name, pastedLines(a.commit.Text(name)))
	}
	if !hasSuffix(name, ".tex .ltx .md .markdown .rst .typ .html .htm .rmd .qmd .rnw .ipynb .docx") || a.commit.IsTemplate(name) && !hasSuffix(name, ".tex .rmd .qmd .rnw .ipynb") {
		return ""
	}
	lines, _ := a.linesOf(ctx, name)
	return a.whyNotBorne(ctx, name, slices.DeleteFunc(lines, func(l line) bool { return l.isSentence && !l.isExhibit }))
}

// whyRecord is for a log or a tool's own file that the README gives as a result.
func (a *Audit) whyRecord(name string) string {
	if a.run.Made(name) && a.isOnlyTouched(name) {
		return "the command only touches " + name + ", and has a line that would fill it"
	}
	if a.run.Made(name) || experiment.KindOf(name) == experiment.Litter && !hasSuffix(name, ".pdf") {
		return ""
	}
	origin, _ := a.commit.OriginOf(name)
	isPublished := origin != experiment.Past && (a.commit.IsReported(name) || a.commit.IncludedBy(name) != "")
	if !isPublished || a.isCopyFile(name) || a.isCurrent(a.commit.Text(name)) {
		return ""
	}
	return "the README gives " + name + " as a result, and nothing makes it"
}

// isOnlyTouched reports whether nothing but touch wrote an empty output, to which the code also sends what a program prints.
func (a *Audit) isOnlyTouched(name string) bool {
	ancestry, _ := a.run.Lineage().Of(name)
	isOther := func(writer int) bool {
		args := a.run.Processes.All[writer].Args
		return len(args) == 0 || path.Base(args[0]) != "touch"
	}
	return a.sizeOf(name) == 0 && len(ancestry.Writers) > 0 && !slices.ContainsFunc(ancestry.Writers, isOther) &&
		regexp.MustCompile(`[^2]> *\S*`+regexp.QuoteMeta(strings.ToValidUTF8(path.Base(name), ""))).MatchString(a.code)
}

// cousinOf returns a result of the same name in a folder beside a file's own, or "".
func (a *Audit) cousinOf(name string) string {
	for _, e := range a.account.Expected {
		if folder := path.Dir(path.Dir(name)); folder != "." && path.Base(e.Name) == path.Base(name) && path.Dir(path.Dir(e.Name)) == folder && !experiment.IsReadme(name) {
			return e.Name
		}
	}
	return ""
}

func (a *Audit) whyDocument(ctx context.Context, name string) string {
	if cousin := a.cousinOf(name); cousin != "" {
		return name + " is a page such as " + cousin + ", and the command does not make it"
	}
	// What participants read may have any table.
	if isBackground(name) && isMaterial().MatchString(name) && !a.commit.IsReported(name) && !statisticName().MatchString(path.Base(name)) {
		return ""
	}
	lines, isRead := a.linesOf(ctx, name)
	switch {
	case !isRead && !isBackground(name):
		return "recheck cannot read " + name + ", which may hold results"
	case isBackground(name):
		if why := a.whyOutOfLine(name, lines); why != "" {
			return why
		}
		// What describes the data gives their codes and ranges, which are no findings. Notes that lie elsewhere may have any table.
		isNotes := !isWithData().MatchString(name) && strings.HasPrefix(strings.ToLower(path.Base(name)), "note")
		lines = slices.DeleteFunc(lines, func(l line) bool {
			return l.isSentence || (!isNotes || !l.isCell) && !statisticName().MatchString(l.heading+" "+l.text) && (!countName().MatchString(l.heading) || len(a.labelsIn(l.text)) == 0)
		})
	}
	if why := a.whyNotBorne(ctx, name, lines); why != "" || hasSuffix(name, documents) || experiment.IsReadme(name) {
		return why
	}
	if origin, _ := a.commit.OriginOf(name); (origin == experiment.Own || a.commit.IsReported(name) || a.isLikeOutput(name)) && !a.isCurrent(a.commit.Text(name)) {
		return name + " is given as a result or has the words of one, and the command does not make it"
	}
	return ""
}

// isProse reports whether a text is mostly letters, with several words to a line and no cells.
func isProse(text string) bool {
	text = strings.TrimSpace(text[:min(len(text), 16<<10)])
	letters := len(strings.Join(wordsOf(text), ""))
	return 2*letters > len(text) && len(strings.Fields(text)) > 3*(1+strings.Count(text, "\n")) && !strings.ContainsAny(text[:1], "{[<")
}

// whyLeftOut tells of code that was not run, and that lists measured numbers, as a calculator or a page with the paper's estimates does.
func (a *Audit) whyLeftOut(ctx context.Context, name string) string {
	if !a.commit.IsReported(name) && (isTrial().MatchString(name) || experiment.IsSimulation(a.commit.Text(name))) {
		return ""
	}
	if ipynb.IsNotebook(name) && a.commit.IsReported(name) {
		return "the README gives " + name + " as a result, and the command does not run it"
	}
	if why := cmp.Or(a.whyBundled(name), a.whySorter(name)); why != "" {
		return why
	}
	if key := a.otherEntry(a.commit.Text(name)); key != "" {
		return name + " gives " + key + " another value than the results do, and the command does not run it"
	}
	lines := append(pastedLines(a.commit.Text(name)), a.chartIn(a.commit.Text(name))...)
	for _, s := range a.statementsOf(name) {
		isOdd := slices.ContainsFunc(numeral.In(s.code), numeral.Numeral.IsOdd)
		// A formula in the data's columns may be the fitted one.
		isFormula := isOdd && computes().MatchString(s.code) && (s.origin == experiment.Own || a.commit.IsReported(name) || a.originOfFile(name) == experiment.Own || slices.ContainsFunc(wordsOf(s.code), func(word string) bool { return a.columns[word] }))
		// So may any in a short script that has several long factors.
		long := slices.DeleteFunc(numeral.In(s.code), func(n numeral.Numeral) bool { return !n.IsOdd() || n.Digits() < 3 })
		isFit := len(long) > 1 && strings.Contains(s.code, "*") && a.sizeOf(name) < 8<<10
		// So may a limit on one of them, where the authors give the script as their finding.
		if limit := limitsColumn().FindStringSubmatch(strings.ToLower(s.code)); limit != nil && a.columns[limit[1]] && (a.originOfFile(name) == experiment.Own || a.commit.IsReported(name)) {
			lines = append(lines, line{text: limit[1] + " | " + limit[2], isCell: true})
		}
		if (isFit || isFormula && !aCall().MatchString(s.code) || isOnlyValues(s.code) && (isOdd || slices.ContainsFunc(wordsOf(s.code), a.isLabel))) && !laysOutLine().MatchString(s.code) {
			lines = append(lines, line{text: strings.TrimSpace(s.code)})
		}
	}
	return a.whyNotBorne(ctx, name, lines)
}

var (
	isTrial      = lazyregexp.New(`(?i)scratch|untitled|explor|playground|(?:^|[/_ .-])(?:old|tmp|try|bak|backup|draft|power)[/_ .-]`)
	limitsColumn = lazyregexp.New(`(\pL+)\W{0,2} ?[<>]=? ?(\d*\.?\d+)`)
	// aCall is one to anything but a function of arithmetic.
	aCall       = lazyregexp.New(`(?:\w{5,}|\b(?:text|plot|line|set|c))\(`)
	laysOutLine = lazyregexp.New(`(?i)colou?r|size|width|height|margin|style`)
)

// isMostlyValues knows code that is only a table written out, as for a web page.
func isMostlyValues(text string) bool {
	return len(numeral.In(text))+strings.Count(text, " 0x") > 1 && !doesWork().MatchString(text)
}

var doesWork = lazyregexp.New(`(?im)^#!|\b(?:import|library|source|function|def|for|if|read\w*|open|print\w*|echo|cat|select|write\w*|plot|set|awk)\b|=>|^\t`)
