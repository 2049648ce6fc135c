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

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/excerpt"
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
	quotation *manifest.Quotation
	// withDigests has the committed files of Request.With, which may be compared only if they are pinned.
	withDigests map[string]string
}

// A surveyor fills in a project's survey.
type surveyor struct{ *project }

// isCode keeps programs and their settings from being taken for evidence: to change the check is no test of it.
func isCode(name string) bool {
	kind := experiment.KindOf(name)
	return isSource(name) || experiment.IsHidden(name) || kind == experiment.Litter || kind == experiment.Support && path.Ext(name) != ".md"
}

func isSource(name string) bool {
	kind := experiment.KindOf(name)
	return kind == experiment.Script || kind == experiment.Source && path.Ext(name) != ".tex"
}

var interpreter = lazyregexp.New(`^(?:\{python\}|python[\d.]*|(?:ba|da|z)?sh|Rscript|julia|node|perl|ruby|lua|php)(?:\.exe)?$`)

// isProgram knows a script by its place in the command, whatever its name.
func (p *project) isProgram(word string) bool {
	command := p.Command
	return word == command[0] || (len(command) > 1 && word == command[1] && interpreter().MatchString(path.Base(command[0])))
}

func (s surveyor) surveyCommit(ctx context.Context) error {
	c, err := s.unfinished()
	if err != nil {
		return err
	}
	prepared, err := s.runner.Lay(ctx, c, false, s.Status)
	if err != nil {
		return err
	}
	defer prepared.Close()
	found := &s.survey
	found.changes, err = s.clone.Changes(ctx)
	if err != nil {
		return err
	}
	found.files, err = prepared.Files(claimpath.Checkout)
	if err != nil {
		return err
	}
	if err := s.chooseEnvironment(ctx, prepared); err != nil {
		return err
	}
	if err := s.setOutputsAside(prepared); err != nil {
		return err
	}
	s.findQuotation(prepared)
	found.withDigests = map[string]string{}
	for _, file := range s.with {
		if slices.Contains(found.files, file) {
			found.withDigests[file], err = digestOf(ctx, prepared, file)
			if err != nil {
				return err
			}
		}
	}
	if err := s.findGiven(prepared); err != nil {
		return err
	}
	s.findNamed(prepared)
	if err := s.refuseUncommittedCode(); err != nil {
		return err
	}
	return s.refuseChanged(slices.Concat(found.given, found.named, found.committed, []string{s.manifest.Environment.Lock}))
}

// setOutputsAside copies the committed outputs, and has setup remove them.
func (s surveyor) setOutputsAside(prepared *runner.PreparedClaim) (err error) {
	found := &s.survey
	found.committed = slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(found.files), func(name string) bool { return !s.isOutput(name) })))
	if len(found.committed) == 0 {
		return nil
	}
	found.files = slices.DeleteFunc(found.files, s.isOutput)
	s.removeFromCheckout(slices.DeleteFunc(slices.Clone(s.outputs), func(output string) bool {
		return !slices.ContainsFunc(found.committed, outputs{output}.holds)
	}))
	found.committedCopy, err = s.outputs.copyInto(filepath.Join(s.scratch.Dir, "committed"), prepared)
	return err
}

// findQuotation ties the claim to the paper, if --where names a committed file that holds its words.
func (s surveyor) findQuotation(prepared *runner.PreparedClaim) {
	name, err := s.name(s.Where)
	if s.Where == "" || err != nil || !slices.Contains(s.survey.files, name) {
		return
	}
	onDisk, err := prepared.Locate(name)
	if err != nil {
		return
	}
	saved, _ := document.ReadFile(onDisk) // what cannot be read holds no quotation
	text, _, _ := charset.Decode(saved)
	if words := strings.TrimSuffix(strings.TrimSpace(s.Claim), "."); published.Stands(words, string(text)) {
		s.survey.quotation = &manifest.Quotation{File: name, Text: words}
	} else if len(s.figures()) > 0 {
		s.notef("%s does not hold the words of --claim; quote them exactly, and each recheck holds the results against that file too", s.Where)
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

func (s surveyor) findGiven(prepared *runner.PreparedClaim) error {
	for _, typed := range s.Evidence {
		name, err := s.name(typed)
		if err != nil {
			return fmt.Errorf("--evidence: %w; only committed files can be pinned", err)
		}
		if s.isOutput(name) {
			return fmt.Errorf("--evidence %s is among the outputs; name what the command reads", typed)
		}
		files, err := prepared.Files(name)
		files = slices.DeleteFunc(files, s.isOutput)
		switch {
		case len(files) > 0 && err == nil:
		case !exists(s.inClone(name)):
			return fmt.Errorf("--evidence %s does not exist", typed)
		case err == nil || errors.Is(err, os.ErrNotExist):
			return s.notCommitted([]string{name})
		default:
			return fmt.Errorf("--evidence: %w", err)
		}
		if len(files) > 1 {
			files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(path.Base(file), ".git") })
		}
		s.survey.given = appendNew(s.survey.given, files...)
	}
	return nil
}

func (s surveyor) findNamed(prepared *runner.PreparedClaim) {
	found := &s.survey
	for _, word := range s.words() {
		name, err := s.name(word)
		if err != nil {
			if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
				s.caveatf("%s is outside the clone, so it is not pinned and others will not have it.", word)
			}
			continue
		}
		onDisk, err := prepared.Locate(name)
		if err != nil || s.isOutput(name) {
			continue
		}
		switch info, err := os.Stat(onDisk); {
		case err != nil && exists(s.inClone(name)):
			found.uncommitted = appendNew(found.uncommitted, name)
		case err != nil:
		case info.IsDir():
			found.folders = appendNew(found.folders, name)
		default:
			found.named = appendNew(found.named, name)
			text, _ := document.ReadFile(onDisk) // a file that is too large is no script
			if isCode(name) || strings.HasPrefix(string(text), "#!") || s.isProgram(word) {
				found.scripts += string(text)
				found.files = slices.DeleteFunc(found.files, func(file string) bool { return file == name && !isCode(name) })
			}
		}
	}
}

// refuseUncommittedCode stops before a run that could only fail. Any other file may be one that the command writes.
func (s surveyor) refuseUncommittedCode() error {
	program, _ := s.name(s.Command[0])
	code := slices.DeleteFunc(slices.Clone(s.survey.uncommitted), func(name string) bool {
		return name != program && !isSource(name)
	})
	switch {
	case len(code) == 0:
		return nil
	case code[0] == program && exists(s.inClone(path.Join(program, "../../pyvenv.cfg"))):
		return fmt.Errorf("%s is in a virtual environment, which no checkout will have; activate it, and give the program by its name alone", s.Command[0])
	}
	return s.notCommitted(code)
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

func named(names []string) string { return excerpt.List(names, 5) }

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
