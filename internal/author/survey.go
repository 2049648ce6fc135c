package author

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// survey is what the commit and the working tree tell before anything runs.
type survey struct {
	// files are the commit's, less the outputs.
	files []string
	// given are the files of Request.Evidence.
	given []string
	// named are the files that the command names, and folders its folders.
	named, folders []string
	// uncommitted is what the command names that only the working tree has.
	uncommitted []string
	// scripts is the text of the code that the command names.
	scripts string
	changes source.Changes
	// committed lists, sorted, what the commit holds where the command writes, and committedCopy is a copy of that.
	committed     []string
	committedCopy string
	// quotation is the claim's text, if it stands in the committed file that Request.Where names.
	quotation *quotation
	// withDigests has the committed files of Request.With, which may be compared only if they are pinned.
	withDigests map[string]string
}

var codeExtensions = strings.Fields(`.py .pyi .pyx .ipynb .r .rmd .qmd .jl .m .do .sas .sh .bash .zsh .ps1 .bat .cmd .awk .sed .jq
	.go .rs .c .h .cc .cpp .hpp .cu .f .f90 .java .kt .scala .cs .js .mjs .cjs .ts .rb .pl .php .lua .hs .ml .lean .sql .mk .smk .nf`)

// isCode keeps programs from being taken for evidence: to change the check is no test of it.
func isCode(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains(codeExtensions, path.Ext(base)) || strings.HasPrefix(base, ".") || strings.HasPrefix(name, ".") ||
		slices.Contains(strings.Fields(`makefile gnumakefile snakefile justfile dockerfile cmakelists.txt go.mod go.sum go.work
			cargo.toml cargo.lock package.json package-lock.json pyproject.toml setup.cfg pytest.ini tox.ini requirements.txt`), base)
}

var interpreter = lazyregexp.New(`^(?:\{python\}|python[\d.]*|(?:ba|da|z)?sh|Rscript|julia|node|perl|ruby|lua|php)(?:\.exe)?$`)

// isProgram knows a script by its place in the command, whatever its name.
func (p *project) isProgram(word string) bool {
	command := p.Command
	return word == command[0] || (len(command) > 1 && word == command[1] && interpreter().MatchString(path.Base(command[0])))
}

func (p *project) surveyCommit(ctx context.Context) error {
	c, err := p.unfinished()
	if err != nil {
		return err
	}
	prepared, err := p.runner.Lay(ctx, c, false, p.Status)
	if err != nil {
		return err
	}
	defer prepared.Close()
	s := &p.survey
	s.changes, err = p.clone.Changes(ctx)
	if err != nil {
		return err
	}
	s.files, err = prepared.Files(claimpath.Checkout)
	if err != nil {
		return err
	}
	if err := p.chooseEnvironment(ctx, prepared); err != nil {
		return err
	}
	if err := p.setOutputsAside(prepared); err != nil {
		return err
	}
	p.findQuotation(prepared)
	s.withDigests = map[string]string{}
	for _, file := range p.with {
		if slices.Contains(s.files, file) {
			s.withDigests[file], err = digestOf(ctx, prepared, file)
			if err != nil {
				return err
			}
		}
	}
	if err := p.findGiven(prepared); err != nil {
		return err
	}
	p.findNamed(prepared)
	if err := p.refuseUncommittedCode(); err != nil {
		return err
	}
	return p.refuseChanged(slices.Concat(s.given, s.named, s.committed, []string{p.manifest.Environment.Lock}))
}

// setOutputsAside copies the committed outputs, and has setup remove them.
func (p *project) setOutputsAside(prepared *runner.PreparedClaim) (err error) {
	s := &p.survey
	s.committed = slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(s.files), func(name string) bool { return !p.isOutput(name) })))
	if len(s.committed) == 0 {
		return nil
	}
	s.files = slices.DeleteFunc(s.files, p.isOutput)
	p.removeFromCheckout(slices.DeleteFunc(slices.Clone(p.outputs), func(output string) bool {
		return !slices.ContainsFunc(s.committed, outputs{output}.holds)
	}))
	s.committedCopy, err = p.outputs.copyInto(filepath.Join(p.scratch.Dir, "committed"), prepared)
	return err
}

// findQuotation ties the claim to the paper, if --where names a committed file that holds its words.
func (p *project) findQuotation(prepared *runner.PreparedClaim) {
	name, err := p.name(p.Where)
	if p.Where == "" || err != nil || !slices.Contains(p.survey.files, name) {
		return
	}
	onDisk, err := prepared.Locate(name)
	if err != nil {
		return
	}
	saved, _ := document.ReadFile(onDisk) // what cannot be read holds no quotation
	text, _, _ := charset.Decode(saved)
	if words := strings.TrimSuffix(strings.TrimSpace(p.Claim), "."); published.Stands(words, string(text)) {
		p.survey.quotation = &quotation{File: name, Text: words}
	} else if len(p.figures()) > 0 {
		p.notef("%s does not hold the words of --claim; quote them exactly, and each recheck holds the results against that file too", p.Where)
	}
}

func digestOf(ctx context.Context, prepared *runner.PreparedClaim, name string) (string, error) {
	onDisk, err := prepared.Locate(name)
	if err != nil {
		return "", err
	}
	content, err := pin.Of(ctx, onDisk)
	return content.SHA256, err
}

func (p *project) isOutput(name string) bool {
	return p.outputs.holds(name)
}

func (p *project) findGiven(prepared *runner.PreparedClaim) error {
	for _, typed := range p.Evidence {
		name, err := p.name(typed)
		if err != nil {
			return fmt.Errorf("--evidence: %w; only committed files can be pinned", err)
		}
		if p.isOutput(name) {
			return fmt.Errorf("--evidence %s is among the outputs; name what the command reads", typed)
		}
		files, err := prepared.Files(name)
		files = slices.DeleteFunc(files, p.isOutput)
		switch {
		case len(files) > 0 && err == nil:
		case !exists(p.inClone(name)):
			return fmt.Errorf("--evidence %s does not exist", typed)
		case err == nil || errors.Is(err, os.ErrNotExist):
			return p.notCommitted([]string{name})
		default:
			return fmt.Errorf("--evidence: %w", err)
		}
		if len(files) > 1 {
			files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(path.Base(file), ".git") })
		}
		p.survey.given = appendNew(p.survey.given, files...)
	}
	return nil
}

func (p *project) findNamed(prepared *runner.PreparedClaim) {
	s := &p.survey
	for _, word := range p.words() {
		name, err := p.name(word)
		if err != nil {
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
				p.caveatf("%s is outside the clone, so it is not pinned and others will not have it.", word)
			}
			continue
		}
		onDisk, err := prepared.Locate(name)
		if err != nil || p.isOutput(name) {
			continue
		}
		switch info, err := os.Stat(onDisk); {
		case err != nil && exists(p.inClone(name)):
			s.uncommitted = appendNew(s.uncommitted, name)
		case err != nil:
		case info.IsDir():
			s.folders = appendNew(s.folders, name)
		default:
			s.named = appendNew(s.named, name)
			text, _ := document.ReadFile(onDisk) // a file that is too large is no script
			if isCode(name) || strings.HasPrefix(string(text), "#!") || p.isProgram(word) {
				s.scripts += string(text)
				s.files = slices.DeleteFunc(s.files, func(file string) bool { return file == name && !isCode(name) })
			}
		}
	}
}

// refuseUncommittedCode stops before a run that could only fail. Any other file may be one that the command writes.
func (p *project) refuseUncommittedCode() error {
	program, _ := p.name(p.Command[0])
	code := slices.DeleteFunc(slices.Clone(p.survey.uncommitted), func(name string) bool {
		return name != program && !slices.Contains(codeExtensions, strings.ToLower(path.Ext(name)))
	})
	switch {
	case len(code) == 0:
		return nil
	case code[0] == program && exists(p.inClone(path.Join(program, "../../pyvenv.cfg"))):
		return fmt.Errorf("%s is in a virtual environment, which no checkout will have; activate it, and give the program by its name alone", p.Command[0])
	}
	return p.notCommitted(code)
}

// leftOut lists what the working tree has and the runs did not, other claims and the outputs aside.
func (p *project) leftOut() []string {
	s := &p.survey
	return slices.DeleteFunc(slices.Concat(s.changes.Modified, appendNew(slices.Clone(s.uncommitted), s.changes.New...)),
		func(name string) bool { return claimpath.Within(name, runner.ClaimsFolder) || p.isOutput(name) })
}

// refuseChanged stops at files that the user sees otherwise than the claim would.
func (p *project) refuseChanged(names []string) error {
	changed := slices.DeleteFunc(slices.Clone(p.survey.changes.Modified), func(name string) bool { return !slices.Contains(names, name) })
	if len(changed) == 0 {
		return nil
	}
	return fmt.Errorf("%s: changed since the last commit, and a claim runs only what is committed\ncommit or undo the changes, then run this again", p.list(changed))
}

func (p *project) notCommitted(names []string) error {
	return fmt.Errorf("%s: not committed, and a claim runs only what is committed\nuse 'git add' and 'git commit', then run this again", p.list(names))
}

// missedFiles lists what the working tree has, the commit lacks, and a failed run seems to have wanted.
func (p *project) missedFiles(failed *trial) []string {
	missed := slices.Clone(p.survey.uncommitted)
	said := failed.Stderr + "\n" + failed.Stdout
	for _, word := range splitWords(strings.ReplaceAll(said, failed.setting.folders[0], p.clone.Top)) {
		for _, typed := range []string{word, word + ".py"} {
			name, err := p.name(typed)
			if err != nil || p.isOutput(name) || claimpath.Within(name, ".git") || !exists(p.inClone(name)) {
				continue
			}
			if !slices.ContainsFunc(slices.Concat(p.survey.files, p.survey.named), func(file string) bool { return claimpath.Within(file, name) }) {
				missed = appendNew(missed, name)
			}
		}
	}
	return missed
}

// list names some files of the clone, as the user would type them.
func (p *project) list(names []string) string {
	var typed []string
	for _, name := range names {
		typed = append(typed, p.typed(name))
	}
	return named(typed)
}

func named(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
