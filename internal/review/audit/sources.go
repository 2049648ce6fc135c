package audit

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds code that plays no part in the run, because the command uses something that was once made from it.

// definition starts a function in Python, awk, Perl, R or a shell.
var definition = lazyregexp.New(`(?m)^(?:(?:def|function|sub) +(\w+)|([\w.]+) *(?:<-|=) *function\b|(\w+)\(\) *\{)`)

// definedIn gives the text of each function, up to the next line that starts at the margin.
func definedIn(code string) map[string]string {
	bodies, name := map[string]string{}, ""
	for one := range strings.Lines(experiment.WithoutComments(code)) {
		if found := definition().FindStringSubmatch(one); found != nil {
			name = strings.Join(found[1:], "")
		} else if word().MatchString(one[:1]) {
			name = ""
		}
		if name != "" && name != "main" {
			bodies[name] += strings.Join(strings.Fields(experiment.WithoutComment(one)), "")
		}
	}
	return bodies
}

// whyBundled tells of a library that was not run, where a script that was has all its functions, and one in another form.
func (a *Audit) whyBundled(name string) string {
	code := a.commit.Text(name)
	own := a.functionsOf(name)
	if len(own) == 0 || aFile().MatchString(experiment.WithoutComments(code)) {
		return ""
	}
	functions := slices.Sorted(maps.Keys(own))
	for _, script := range a.account.With(experiment.Code) {
		theirs := a.functionsOf(script)
		other := slices.IndexFunc(functions, func(function string) bool { return theirs[function] != own[function] })
		hasAll := !slices.ContainsFunc(functions, func(function string) bool { return theirs[function] == "" })
		if hasAll && other >= 0 && !experiment.IsLaterVersion(script, name) {
			return "the command runs " + script + ", which has another version of " + functions[other] + " than " + name
		}
	}
	return ""
}

// madeInto gives the suffixes of what tools make from a source.
var madeInto = map[string]string{
	".rmd": ".r", ".rnw": ".r", ".qmd": ".r .py", ".ipynb": ".py .r", ".py": ".pyc", ".pyx": ".c .so", ".java": ".class .jar", ".c": ".so .o .a", ".cpp": ".so .o .a", ".f90": ".so .o .a", ".ts": ".js",
}

// whyTwin tells of a source that was not read, where the run read what a tool makes of it, and that lacks one of its lines.
func (a *Audit) whyTwin(name string) string {
	suffixes, code := madeInto[strings.ToLower(path.Ext(name))], a.commit.Text(name)
	if suffixes == "" || a.commit.IsPutAside(name) {
		return ""
	}
	if hasSuffix(name, documents) {
		code = fence().ReplaceAllString(strings.Join(chunk().FindAllString(code, -1), "\n"), "")
	}
	for _, twin := range a.run.Files.Read {
		if !hasSuffix(twin, suffixes) || !isNamesake(name, twin) || !a.commit.Has(twin) || a.run.Made(twin) {
			continue
		}
		theirs := strings.Join(strings.Fields(a.commit.Text(twin)), "")
		for one := range strings.Lines(code) {
			if !strings.Contains(theirs, strings.Join(strings.Fields(experiment.WithoutComment(strings.TrimSpace(one))), "")) {
				return "the command uses " + twin + " in place of " + name + ", and the two may differ"
			}
		}
	}
	return ""
}

// fence is a line that starts or ends a chunk, or code within a sentence.
var fence = lazyregexp.New("(?m)^(?:`|<<|@).*$")

var movesFiles = lazyregexp.New(`(?m)shutil\.(?:move|copy)|os\.(?:rename|replace|link|symlink)|\.rename\(\w+ */|file\.(?:rename|copy|symlink)|(?:^|[;&|] *|then |do )\s*(?:git )?(?:mv|cp|ln) `)

// whySorter tells of a script that was not run, and that moves files into a subfolder of the data. Which are there is then its old work.
func (a *Audit) whySorter(name string) string {
	code := experiment.WithoutComments(a.commit.Text(name))
	if !movesFiles().MatchString(code) || experiment.Fetches(code) {
		return ""
	}
	for _, folder := range a.run.Files.Listed {
		isRead := func(file string) bool { return a.account.Roles[file] == experiment.Data }
		if folder != "." && path.Base(folder) != "data" && !experiment.IsRaw(folder+"/") && experiment.HoldsWord(code, path.Base(folder)) && slices.ContainsFunc(a.commit.Below(folder), isRead) {
			return "the command takes the files in " + folder + ", and leaves out " + name + ", which may be what chooses them"
		}
	}
	return ""
}

// whyOldCode tells of an input that holds another form of the committed code.
func (a *Audit) whyOldCode(name string) string {
	if function := a.savedFunction(name); function != "" {
		return "the command loads " + name + ", which holds a function " + function + " that may replace the code's own"
	}
	if variable := a.savedVariable(name); variable != "" {
		return "the command loads " + name + ", and computes " + variable + " only if that does not hold it"
	}
	if script := a.packedOther(name); script != "" {
		return "the command reads " + name + ", which holds another version of " + script
	}
	return ""
}

// packedOther returns committed code of which an archive holds another version, or "".
func (a *Audit) packedOther(name string) string {
	if !experiment.IsPacked(name) {
		return ""
	}
	members := experiment.PayloadsOf(a.commit.Path(name))
	for _, member := range slices.Sorted(maps.Keys(members)) {
		if namesakes := a.commit.EndingIn(member); len(namesakes) > 0 && a.commit.IsCode(namesakes[0]) && !a.isCommitted(members[member], namesakes) {
			return namesakes[0]
		}
	}
	return ""
}

// savedByR returns the content of such a file, or nil. A workspace may have no suffix.
func (a *Audit) savedByR(name string) []byte {
	if !hasSuffix(name, ".rdata .rda .rds") && path.Ext(name) != "" {
		return nil
	}
	saved := experiment.PayloadsOf(a.commit.Path(name))[path.Base(name)]
	if path.Ext(name) == "" && !bytes.HasPrefix(saved, []byte("RDX")) {
		return nil
	}
	return saved
}

// savedFunction returns a function that the code defines, and that a workspace of R holds too, or "".
func (a *Audit) savedFunction(name string) string {
	saved := a.savedByR(name)
	if len(saved) == 0 || hasSuffix(name, ".rds") {
		return ""
	}
	for _, function := range slices.Sorted(maps.Keys(definedIn(a.code))) {
		// R stores a name after its length, and then the flags of its value, whose last byte is 3 for a function.
		_, value, isSaved := bytes.Cut(saved, fmt.Appendf(nil, "\x00\x00\x00%c%s", len(function), function))
		if isSaved && len(value) > 3 && value[3] == 3 {
			return function
		}
	}
	return ""
}

// asksForName is R's code that takes a variable or an attribute if there is one.
var asksForName = lazyregexp.New(`(?:\bexists\(|\bget0\(|\bif ?\([!\w.(]*attr\(\w+, *)["']([\w.]+)["']`)

// savedVariable returns one that the code asks for in that way, and that a workspace holds, or "".
func (a *Audit) savedVariable(name string) string {
	saved := a.savedByR(name)
	for _, found := range asksForName().FindAllStringSubmatch(a.code, -1) {
		if bytes.Contains(saved, fmt.Appendf(nil, "\x00\x00\x00%c%s", len(found[1]), found[1])) {
			return found[1]
		}
	}
	return ""
}

var switchedOff = lazyregexp.New(`(?i)\b(?:re-?(?:fresh|build|compute|generate|train|fit|run|do|learn)|force|overwrite|update)\w*["']? *[:=] *(?:no|false|off|0)\b`)

// whyIdleMaker tells of a small input that is named by a function which nothing calls or by settings that switch a step off, or after a script that was not run.
func (a *Audit) whyIdleMaker(name string) string {
	stem := strings.Split(path.Base(name), ".")[0]
	if len(stem) < 4 || !a.isSmall(name) || experiment.IsRaw(name) {
		return ""
	}
	for _, settings := range slices.Concat(a.read, a.account.With(experiment.Code)) {
		text := a.commit.Text(settings)
		if off := switchedOff().FindString(text); off != "" && settings != name && a.commit.HoldsSettings(settings) && experiment.HoldsWord(text, path.Base(name)) {
			return "the command reads " + name + ", and " + settings + " switches off what may make it (" + strings.TrimSpace(off) + ")"
		}
	}
	for _, script := range a.commit.Scripts() {
		code := a.commit.Text(script)
		isIdle := a.account.Roles[script] == experiment.Other && slices.Contains(wordsOf(path.Base(script)), strings.ToLower(stem)) && !experiment.MentionsIn(code).OnlyReads(name)
		for function, body := range a.functionsOf(script) {
			namesIt := strings.Contains(body, `"`+stem+`"`) || strings.Contains(body, `'`+stem+`'`)
			isIdle = isIdle || namesIt && a.account.Roles[script] == experiment.Code && strings.Count(experiment.WithoutComments(a.code), function) == 1
		}
		if isIdle && !a.commit.IsPutAside(script) && !experiment.Fetches(code) {
			return "the command reads " + name + ", and leaves out code in " + script + " that may be what makes it"
		}
	}
	return ""
}

// idleMaker returns a function that nothing calls, and that works with two columns from which another follows, or "".
func (a *Audit) idleMaker(t *table, heading string) string {
	for _, script := range a.account.With(experiment.Code) {
		bodies := a.functionsOf(script)
		for _, function := range slices.Sorted(maps.Keys(bodies)) {
			body := strings.ToLower(bodies[function])
			used := slices.DeleteFunc(slices.Clone(t.Header), func(other string) bool { return other == heading || !experiment.HoldsWord(body, other) })
			if len(used) > 1 && strings.Count(experiment.WithoutComments(a.code), function) == 1 {
				return function + " in " + path.Base(script)
			}
		}
	}
	return ""
}
