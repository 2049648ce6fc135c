package repair

import (
	_ "embed" // for the files that steps are given
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file has the repairs for code that was written for the authors' own interactive session.

var (
	//go:embed session.R
	sessionR string
	//go:embed recheck_shown.py
	shownPy string
)

// shimR gives R a profile under which setwd(), the installers, View() and RStudio's functions do no harm.
func (r *Repairs) shimR(f failure) bool {
	line := knownfailure.NeedsSession(f.said)
	if isInstaller := len(f.step.Refused) > 0 && installsInR().MatchString(f.code); line == "" && isInstaller {
		line = "it tried to download packages"
	}
	const did = "R was given a profile: setwd() to a folder that is not there leads to the repository's, installers and renv do nothing, and RStudio's functions answer without it"
	if line == "" {
		return false
	}
	if !r.note("R expected the authors' session ("+line+")", did) {
		return false
	}
	r.Env["R_PROFILE_USER"], r.Env["RECHECK_TOP"] = r.give("session.R", sessionR), claimpath.Checkout
	r.Env["RENV_CONFIG_AUTOLOADER_ENABLED"], r.Env["RENV_ACTIVATE_PROJECT"] = "FALSE", "FALSE"
	return true
}

var installsInR = lazyregexp.New(`install\.packages|install_\w+\(|BiocManager::install|renv::|renv/activate|p_load\(`)

// aliasKernel makes the name of the authors' Jupyter kernel stand for the one of the notebook's language.
func (r *Repairs) aliasKernel(f failure) bool {
	name := strings.ToLower(f.known.Name)
	if f.known.Tool != "jupyter" || !kernelName().MatchString(name) || name == "python3" || name == "ir" {
		return false
	}
	kernel := struct {
		Argv     []string `json:"argv"`
		Name     string   `json:"display_name"`
		Language string   `json:"language"`
	}{[]string{"python", "-m", "ipykernel_launcher", "-f", "{connection_file}"}, name, "python"}
	if strings.Contains(f.code, "library(") && strings.Contains(f.code, "<-") {
		kernel.Argv, kernel.Language = []string{"R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"}, "R"
	}
	text, err := json.Marshal(kernel)
	if err != nil {
		return false
	}
	if !r.note("a notebook names the kernel "+name+", which only the authors had", "%s was made to stand for this environment's %s", name, kernel.Language) {
		return false
	}
	r.give("jupyter/kernels/"+name+"/kernel.json", string(text))
	r.Env["JUPYTER_PATH"] = claimpath.Inputs + "/jupyter"
	return true
}

var kernelName = lazyregexp.New(`^\w[\w.-]*$`)

// shareSession runs an R script in one session with the earlier one that sets a variable which it lacks, and with those between them.
func (r *Repairs) shareSession(f failure) bool {
	variable := knownfailure.UnknownVariable(f.said)
	sets := regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(variable) + `\s*(?:<-|=)|\b(?:library|require|load)\(`)
	steps := r.Plan.Steps
	if variable == "" || !r.Plan.MadeUp || sourced(steps[f.index].Command) == nil {
		return false
	}
	own := regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(variable) + `\s*(?:<-|=)`)
	first := -1
	for i := f.index - 1; i >= 0 && steps[i].Folder == steps[f.index].Folder && sourced(steps[i].Command) != nil; i-- {
		if text := r.Commit.TextOf(steps[i].Scripts(r.Commit)); own.MatchString(text) {
			first = i
			break
		} else if sets.MatchString(text) {
			first = i
		}
	}
	if first < 0 {
		return false
	}
	var scripts []string
	command := []string{"Rscript"}
	for _, step := range steps[first : f.index+1] {
		scripts = append(scripts, sourced(step.Command)...)
	}
	for _, script := range scripts {
		command = append(command, "-e", "source("+strconv.Quote(script)+", print.eval = TRUE)")
	}
	r.note(scripts[len(scripts)-1]+" uses "+variable+", and does not set it", "%s were run in one session", strings.Join(scripts, ", "))
	r.Plan.Merge(first, f.index, command, "these scripts use each other's variables")
	return true
}

var sourceCall = lazyregexp.New(`^source\((".*"), print\.eval = TRUE\)$`)

// sourced returns the R scripts of a command that only runs some, or nil.
func sourced(command []string) (scripts []string) {
	if command[0] != "Rscript" {
		return nil
	}
	if len(command) == 2 {
		return command[1:]
	}
	for pair := range slices.Chunk(command[1:], 2) {
		found := sourceCall().FindStringSubmatch(pair[len(pair)-1])
		if found == nil {
			return nil
		}
		script, err := strconv.Unquote(found[1])
		if err != nil {
			return nil
		}
		scripts = append(scripts, script)
	}
	return scripts
}

// giveCommitFacts leaves Git the commit's own object. That has its date and its message, and none of its files.
func (r *Repairs) giveCommitFacts(f failure) bool {
	const script = `git rev-parse HEAD > .git/shallow && git pack-objects -q .git/objects/pack/pack < .git/shallow`
	if !knownfailure.LacksCommit(f.said) || !r.note("the code asks Git about its commit", "Git was left the commit's facts, and none of its files") {
		return false
	}
	r.Setup = append(r.Setup, []string{"sh", "-c", "mkdir -p .git/objects/pack && " + script})
	return true
}

// drawOffScreen serves an old Matplotlib, which fails where there is no display.
func (r *Repairs) drawOffScreen(f failure) bool {
	if !knownfailure.LacksDisplay(f.said) || !r.note("there is no display", "Matplotlib and Qt were told to draw without one") && !r.answered {
		return false
	}
	r.setFor(f.index, "MPLBACKEND", "Agg")
	r.setFor(f.index, "QT_QPA_PLATFORM", "offscreen")
	return true
}

// ShownFolder is where the figures that a script only shows are kept, in the checkout.
const ShownFolder = "shown-figures"

var (
	showsFigure = lazyregexp.New(`\b(?:plt|pyplot|pylab|pl)\.show\(`)
	// savesAfterShow works only where showing closes nothing, as with no display.
	savesAfterShow = lazyregexp.New(`\b(?:plt|pyplot|pylab|pl)\.show\([^\n]*\s*(?:plt|pyplot|pylab|pl)\.savefig\(`)
)

// KeepShownFigures has Matplotlib save what a Python script would show. It needs no failure, since with no display that is silently lost.
func (r *Repairs) KeepShownFigures() {
	for i, step := range r.Plan.Steps {
		code := experiment.WithoutComments(r.Commit.TextOf(step.Scripts(r.Commit)))
		if !strings.HasPrefix(path.Base(step.Command[0]), "python") || !showsFigure().MatchString(code) || savesAfterShow().MatchString(code) {
			continue
		}
		r.note("a script shows figures, and there is no display", "what it would have shown was saved in %s", ShownFolder)
		r.searchAlso("PYTHONPATH", path.Dir(r.give("python/recheck_shown.py", shownPy)))
		r.setFor(i, "MPLBACKEND", "module://recheck_shown")
		r.Env["RECHECK_SHOWN"] = claimpath.Checkout + "/" + ShownFolder
	}
}
