package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file holds the versions that a repository records against this machine's, where a review uses those.

// These print a line "NAME VERSION" for the language, and for each installed package in lower case.
const (
	listPython = `import sys, importlib.metadata as m; print("Python", sys.version.split()[0]); [print(str(d.metadata["Name"]).lower().replace("_", "-"), d.version) for d in m.distributions()]`
	listR      = `p <- installed.packages(); writeLines(c(paste("R", getRversion()), paste(tolower(p[, "Package"]), p[, "Version"])))`
)

var seededDraw = lazyregexp.New(`\b(?:sample(?:\.int|_n|_frac)?|shuffle|choice|randint|randrange|boot)\(`)

// newSampler is the day on which R began to sample in another way.
var newSampler = time.Date(2019, time.April, 26, 0, 0, 0, 0, time.UTC)

var samplesInR = lazyregexp.New(`(?s)set\.seed\(.*\b(?:sample\w*|sample\.int|boot)\(`)

var (
	// asksForLanguage is a Dockerfile's image, a script's first line, or a module that a cluster's job loads.
	asksForLanguage = lazyregexp.New(`(?im)^(?:FROM +(python):|#!.*(python)|\s*(?:ml|module +(?:load|add))(?: .*)? (python|R)/)(\d\.\d+)`)
	// remarksOnR is a comment that gives R's version, after its name or its nickname.
	remarksOnR = lazyregexp.New(`(?m)^#.*(?:\bR\W{1,2}(?:version )?|" \()([234]\.\d+)\.\d\b`)
	// recentUbuntu comes with Python 3.12 or later, whose sums round otherwise.
	recentUbuntu = lazyregexp.New(`(?i)\bubuntu:? ?2[4-9]\.`)
)

func (x *examiner) versionsAskedFor() (versions []solve.Version) {
	jobs := slices.DeleteFunc(slices.Clone(x.commit.Names), func(name string) bool {
		return !x.commit.IsScript(name) && !slices.Contains([]string{"Dockerfile", ".sbatch", ".slurm", ".pbs", ".job"}, cmp.Or(path.Ext(name), name)) || experiment.IsAside(name)
	})
	for _, found := range asksForLanguage().FindAllStringSubmatch(x.commit.TextOf(jobs), -1) {
		name := "Python"
		if strings.EqualFold(found[3], "R") {
			name = "R"
		}
		versions = append(versions, solve.Version{Name: name, Series: found[4]})
	}
	for _, found := range remarksOnR().FindAllStringSubmatch(x.commit.TextOf(jobs), -1) {
		versions = append(versions, solve.Version{Name: "R", Series: found[1], DrewOtherwise: solve.Version{Series: "3.6"}.IsAfter(found[1])})
	}
	if recentUbuntu().MatchString(x.commit.Readmes() + x.commit.Text("Dockerfile")) {
		versions = append(versions, solve.Version{Name: "Python", Series: "3.12"})
	}
	return versions
}

// oldR is an entry of a bibliography that cites one from before then.
var oldR = lazyregexp.New(`(?i)R (?:Development )?Core Team[^@]*\byear *= *\W?20(?:0\d|1[0-8])`)

// otherVersions returns what tells of a tool behind an output, which the authors had in a version that may compute otherwise.
// That is another version of a package, another R, whose tests change their defaults, or a Python that is later than this machine's or drew other numbers from a seed.
func (x *examiner) otherVersions(ctx context.Context, run *experiment.Run) func(madeAs string) *obstacle.Error {
	recorded := sync.OnceValue(func() []solve.Version {
		return append(solve.Recorded(x.commit.Top), x.versionsAskedFor()...)
	})
	installed := sync.OnceValue(func() map[string]string { return x.installedFor(ctx, run) })
	citesOldR := sync.OnceValue(func() bool {
		return slices.ContainsFunc(x.commit.Names, func(name string) bool { return path.Ext(name) == ".bib" && oldR().MatchString(x.commit.Text(name)) })
	})
	asked := map[string]*obstacle.Error{}
	tooOld := func(p trace.Process) *obstacle.Error {
		if len(p.Args) == 0 {
			return nil
		}
		if _, isAsked := asked[p.Args[0]]; !isAsked {
			asked[p.Args[0]] = x.olderThanAsked(ctx, p.Args[0])
		}
		return asked[p.Args[0]]
	}
	return func(madeAs string) *obstacle.Error {
		if !x.onMachine {
			return nil
		}
		ancestry, _ := run.Lineage().Of(madeAs)
		code := strings.ToLower(x.commit.TextOf(slices.DeleteFunc(ancestry.Stored, func(name string) bool { return !x.commit.IsScript(name) })))
		if samplesInR().MatchString(code) && !x.resultsDay().IsZero() && x.resultsDay().Before(newSampler) {
			return obstacle.Of(obstacle.Machine, "R", "the results were committed before R 3.6, which draws other numbers from the same seed", "--solve takes the R of that day")
		}
		if samplesInR().MatchString(code) && citesOldR() {
			return obstacle.Of(obstacle.Machine, "R", "the authors cite an R from before 3.6, which draws other numbers from the same seed", "--solve takes the R of their day")
		}
		for _, i := range ancestry.Processes {
			if late := tooOld(run.Processes.All[i]); late != nil {
				return late
			}
		}
		for _, v := range recorded() {
			switch {
			case v.DrewOtherwise && seededDraw().MatchString(code):
				return obstacle.Of(obstacle.Machine, v.Name, "the repository records "+v.Name+" "+v.Series+", which draws other numbers from the same seed", "--solve takes that version")
			case v.Module == "" && installed()[v.Name] != "" && (v.IsAfter(installed()[v.Name]) || v.Name == "R" && !isOfSeries(installed()[v.Name], v.Series) || majorOf(installed()[v.Name]) != majorOf(v.Series)),
				v.Module != "" && strings.Contains(code, v.Module) && mayComputeOtherwise(v.Series, installed()[v.Name], code) && (!v.IsLeast || majorOf(installed()[v.Name]) != majorOf(v.Series)):
				return obstacle.Of(obstacle.Machine, v.Name, "the repository records "+v.Name+" "+v.Series+", and this machine has "+installed()[v.Name], "--solve takes that version")
			}
		}
		return nil
	}
}

var pinsTools = []string{".tool-versions", "mise.toml", ".mise.toml", "environment.yml", "environment.yaml", "pixi.toml", "Dockerfile"}

var versionNumber = lazyregexp.New(`\d+\.\d+`)

// olderThanAsked tells of a program of which a README or a list of tools names a later version than this machine has, or returns nil.
func (x *examiner) olderThanAsked(ctx context.Context, program string) *obstacle.Error {
	name := path.Base(program)
	named := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `\W{1,5}(?:version |v)?(\d+\.\d+)`).FindStringSubmatch(x.commit.Readmes() + x.commit.TextOf(pinsTools))
	if named == nil || name == "R" || strings.HasPrefix(name, "python") || len(x.commit.EndingIn(name)) > 0 {
		return nil
	}
	run, err := x.runner.Run(ctx, experiment.Trial{Purpose: "to ask " + name + " for its version", Steps: []experiment.Step{{Command: []string{program, "--version"}}}})
	if err != nil {
		return nil //nolint:nilerr // the next run of the review reports the same trouble
	}
	if installed := versionNumber().FindString(run.Stdout); installed != "" && (solve.Version{Series: named[1]}).IsAfter(installed) {
		return obstacle.Of(obstacle.Machine, name, "the repository names "+name+" "+named[1]+", and this machine has "+installed, "install that version")
	}
	return nil
}

// mayComputeOtherwise holds the series of a package against the installed version, which may be "". Even a minor one may change what a seed gives, and a few may change a default.
func mayComputeOtherwise(series, installed, code string) bool {
	isSeeded := experiment.IsSimulation(code) || strings.Contains(code, "random_state")
	const fewMinors = 4
	var major, theirs, ours int
	_, _ = fmt.Sscanf(series+" "+installed, "%d.%d %d.%d", &major, &theirs, &major, &ours) // What is missing stays 0.
	return installed != "" && (majorOf(installed) != majorOf(series) || max(ours-theirs, theirs-ours) >= fewMinors || isSeeded && !isOfSeries(installed, series))
}

func isOfSeries(version, series string) bool { return strings.HasPrefix(version+".", series+".") }

func majorOf(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}

// installedFor asks the Python and the R that a run used for their packages. One that does not answer has none.
func (x *examiner) installedFor(ctx context.Context, run *experiment.Run) map[string]string {
	var python, r []string
	for _, p := range cmp.Or(run.Processes, &trace.Processes{}).All {
		switch {
		case len(p.Args) == 0:
		case strings.HasPrefix(path.Base(p.Args[0]), "python"):
			python = []string{p.Args[0], "-c", listPython}
		case path.Base(p.Args[0]) == "R":
			r = []string{"Rscript", "-e", listR}
		}
	}
	versions := map[string]string{}
	for _, command := range [][]string{python, r} {
		if command == nil {
			continue
		}
		listed, err := x.runner.Run(ctx, experiment.Trial{Purpose: "to list the packages of " + path.Base(command[0]), Steps: []experiment.Step{{Command: command}}})
		if err != nil {
			continue // The next run of the review reports the same trouble.
		}
		for line := range strings.Lines(listed.Stdout) {
			name, version, _ := strings.Cut(strings.TrimSpace(line), " ")
			versions[name] = cmp.Or(versions[name], version)
		}
	}
	return versions
}
