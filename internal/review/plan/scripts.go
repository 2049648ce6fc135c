package plan

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file makes a step of each script and document, where the authors have not said how to run them.

var (
	// supersededName is a copy that was kept or a form to fill in.
	supersededName = lazyregexp.New(`(?i)(?:^|[-_ .(])(?:old|bak|backup|copy|deprecated|unused|template|nbconvert)(?:$|[-_ .)])`)
	// besideThePaper is a document that goes with a paper, and is not its analysis.
	besideThePaper = lazyregexp.New(`(?i)^readme$|^(?:reply|response)[-_ ]to[-_ ]|cover[-_ ]?letter|rebuttal|(?:^|[-_ ])slides(?:$|[-_ ])`)
	choreName      = lazyregexp.New(`(?i)^(?:setup|conf|conftest|noxfile|app|ui|server|_targets|_\w+_|(?:\d+[-_])?(?:install|deploy|publish|clean_?up|requirements|dependencies)\w*)\.\w+$`)
)

// isChore knows the scripts that install, configure, serve or publish.
func isChore(name string) bool { return choreName().MatchString(path.Base(name)) }

var (
	testerName = lazyregexp.New(`(?i)^(?:run[-_]?)?tests?\.sh$`)
	runsTests  = lazyregexp.New(`\b(?:pytest|unittest|nosetests|doctest|testthat)\b`)
)

// onlyTests tells a script that runs the tests from one that tests a model, which has the same name.
func onlyTests(commit *experiment.Commit, name string) bool {
	return testerName().MatchString(path.Base(name)) && runsTests().MatchString(commit.Text(name))
}

func isShellScript(name string) bool {
	return slices.Contains([]string{".sh", ".bash", ""}, path.Ext(name))
}

func isDocument(name string) bool {
	return slices.Contains([]string{".ipynb", ".rmd", ".qmd", ".rnw"}, strings.ToLower(path.Ext(name)))
}

// commandFor returns what runs a committed file under the name by which it is typed, or nil.
func commandFor(commit *experiment.Commit, name, typed string) []string {
	if strings.HasPrefix(typed, "-") {
		typed = "./" + typed
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".py":
		return []string{"python3", typed}
	case ".r":
		return []string{"Rscript", typed}
	case ".sh", ".bash":
		return []string{"bash", typed}
	case ".jl":
		return []string{"julia", typed}
	case ".m":
		return []string{"octave", "--no-gui", "--quiet", typed}
	case ".do":
		return []string{"stata", "-b", "do", typed}
	case ".ipynb":
		return []string{"jupyter", "nbconvert", "--to", "notebook", "--execute", "--inplace", "--ExecutePreprocessor.timeout=-1", typed}
	case ".rmd":
		return []string{"Rscript", "-e", "rmarkdown::render(" + strconv.Quote(typed) + ")"}
	case ".rnw":
		if strings.Contains(commit.Text(name), `\SweaveOpts`) {
			return []string{"Rscript", "-e", "Sweave(" + strconv.Quote(typed) + ")"}
		}
		return []string{"Rscript", "-e", "knitr::knit(" + strconv.Quote(typed) + ")"}
	case ".qmd":
		return []string{"quarto", "render", typed}
	case ".go":
		if strings.Contains(commit.Text(name), "\nfunc main()") {
			return []string{"go", "run", typed}
		}
	}
	return nil
}

// scriptSteps returns the steps for the scripts that no other runs, in order, and a step for every script that could be one.
func scriptSteps(commit *experiment.Commit) (steps, all []Step) {
	var names, lastResort []string
	for _, name := range commit.Names {
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		switch {
		case commandFor(commit, name, name) == nil || isChore(name) || onlyTests(commit, name) || supersededName().MatchString(stem) || onlyDefines(commit, name):
		case experiment.IsAside(name):
			// A compendium in the form of an R package has its paper there.
			if path.Dir(name) == "vignettes" {
				lastResort = append(lastResort, name)
			}
		case isDocument(name) && besideThePaper().MatchString(stem), strings.HasPrefix(strings.ToLower(stem), "untitled"):
			lastResort = append(lastResort, name)
		default:
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		names = lastResort
	}
	slices.SortFunc(names, byNumberedName)
	used := usedByOthers(commit, names)
	for _, name := range names {
		step := scriptStep(commit, name)
		if all = append(all, step); !used[name] {
			steps = append(steps, step)
		}
	}
	return inOrder(commit, steps), all
}

var (
	// pythonDefinition is a line at the top of a module that does no work, and pythonString a text of several lines.
	pythonDefinition = lazyregexp.New(`^(?:$|[\s#@)\]}]|import |from |def |class |try:|except|[\w, ]+(?::[^=]+)?=[^(]*$)`)
	pythonString     = lazyregexp.New(`(?s)[rRuU]?""".*?"""|[rRuU]?'''.*?'''`)
	// rDefinition is such a line of R.
	rDefinition    = lazyregexp.New(`^(?:$|[\s#){}]|(?:library|require)\(|[\w.]+ *(?:<-|=) *function\b)`)
	matlabFunction = lazyregexp.New(`^\s*(?:function|classdef)\b`)
	// matlabProgram is a function that takes and returns nothing, which is run as a script is.
	matlabProgram = lazyregexp.New(`^\s*function +\w+ *(?:\( *\))? *(?:%.*)?\r?\n\s*\S`)
)

// onlyDefines knows a module, and the code of a package.
func onlyDefines(commit *experiment.Commit, name string) bool {
	text, folder := commit.Text(name), path.Dir(name)
	switch strings.ToLower(path.Ext(name)) {
	case ".py":
		lines := strings.Split(strings.ReplaceAll(pythonString().ReplaceAllString(text, ""), "\r", ""), "\n")
		return commit.Has(path.Join(folder, "__init__.py")) && !strings.Contains(text, "__main__") ||
			!slices.ContainsFunc(lines, func(line string) bool { return !pythonDefinition().MatchString(line) })
	case ".m":
		code := experiment.WithoutComments(text)
		return matlabFunction().MatchString(code) && !matlabProgram().MatchString(code)
	case ".r":
		return path.Base(folder) == "R" && commit.Has(path.Join(path.Dir(folder), "NAMESPACE")) ||
			strings.Contains(text, "function") && !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return !rDefinition().MatchString(line) })
	}
	return false
}

var (
	// using finds the names by which code brings in other code: Python's modules, and the files of source(), include() and their like.
	using = lazyregexp.New(`(?m)^\s*(?:from\s+([\w.]+)\s+import\s+([\w, ]*)|import\s+([\w., ]+))|(?:\b(?:source|sys\.source|include|render|knit|system2?|run|call|check_call|exec)\s*\(|\bchild\s*=|^\s*(?:%run|!|do\s))(.*)`)
	words = lazyregexp.New(`[\pL\pN_]+`)
)

// usedByOthers finds the scripts that another one imports, sources or starts.
func usedByOthers(commit *experiment.Commit, names []string) map[string]bool {
	used := map[string]bool{}
	for _, user := range names {
		text, lines, modules := experiment.WithoutComments(commit.Text(user)), "", ""
		for _, found := range using().FindAllStringSubmatch(text, -1) {
			modules, lines = modules+" "+found[1]+" "+found[2]+" "+found[3], lines+"\n"+found[4]
		}
		if isShellScript(user) {
			lines = text
		} else if path.Ext(user) == ".m" {
			modules = text
		}
		named, imported := experiment.MentionsIn(lines), words().FindAllString(modules, -1)
		for _, name := range names {
			isModule := path.Ext(name) == ".py" && path.Ext(user) != ".m" || path.Ext(name) == ".m" && path.Ext(user) == ".m"
			if name != user && (named.Names(name) || isModule && slices.Contains(imported, strings.TrimSuffix(path.Base(name), path.Ext(name)))) {
				used[name] = true
			}
		}
	}
	return used
}

var digits = lazyregexp.New(`\d+`)

// byNumberedName puts 2_fit before 10_plot.
func byNumberedName(a, b string) int {
	padded := func(name string) string {
		return digits().ReplaceAllStringFunc(strings.ToLower(name), func(number string) string { return strings.Repeat("0", max(0, 8-len(number))) + number })
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}

func scriptStep(commit *experiment.Commit, name string) Step {
	return stepFrom(commit, name, folderFor(commit, name))
}

// stepFrom returns the step that runs a script from a folder.
func stepFrom(commit *experiment.Commit, name, folder string) Step {
	typed, _ := filepath.Rel(folder, name) // Both start at the top.
	return Step{
		Step:    experiment.Step{Command: commandFor(commit, name, filepath.ToSlash(typed)), Folder: folder},
		Because: name + " is a script that no other runs", script: name,
	}
}

// foldersFor lists where a script may be meant to start: its own folder, and each above it. A document's tool chooses its own.
func foldersFor(name string) []string {
	folders := []string{path.Dir(name)}
	if isDocument(name) || path.Ext(name) == ".m" || path.Ext(name) == ".go" {
		return folders
	}
	for folder := folders[0]; folder != "."; {
		folder = path.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

var pathInCode = lazyregexp.New(`"([^"\n]{1,200})"|'([^'\n]{1,200})'|([\w.-]+/[\w./-]+)`)

// folderFor returns the folder from which most of a script's paths lead somewhere. With nothing to go by it is the top.
func folderFor(commit *experiment.Commit, name string) (best string) {
	most := -1
	for _, folder := range foldersFor(name) {
		count := 0
		for _, found := range pathInCode().FindAllStringSubmatch(experiment.WithoutComments(commit.Text(name)), -1) {
			count += leadsSomewhere(commit, folder, found[1]+found[2]+found[3])
		}
		if count > most || most == 0 {
			best, most = folder, count
		}
	}
	return best
}

var onlyDots = lazyregexp.New(`^[./]*$`)

// leadsSomewhere scores a relative path: 2 if it is committed, and 1 if only the folder that it names is.
func leadsSomewhere(commit *experiment.Commit, folder, typed string) int {
	switch whole := path.Join(folder, typed); {
	case path.IsAbs(typed) || onlyDots().MatchString(typed):
	case commit.Has(whole) || commit.HasFolder(whole):
		return 2
	case !onlyDots().MatchString(path.Dir(typed)) && commit.HasFolder(path.Dir(whole)):
		return 1
	}
	return 0
}

// inOrder puts each step after those that write a file which it names and does not write. Otherwise it keeps their order.
func inOrder(commit *experiment.Commit, steps []Step) (ordered []Step) {
	mentions := make([]experiment.Mentions, len(steps))
	for i, step := range steps {
		mentions[i] = experiment.MentionsIn(experiment.WithoutComments(commit.TextOf(step.Scripts(commit))))
	}
	placed := make([]bool, len(steps))
	var place func(int)
	place = func(i int) {
		if placed[i] {
			return
		}
		placed[i] = true
		for j := range steps {
			if mentions[j].Feeds(mentions[i]) {
				place(j)
			}
		}
		ordered = append(ordered, steps[i])
	}
	for i := range steps {
		place(i)
	}
	return ordered
}
