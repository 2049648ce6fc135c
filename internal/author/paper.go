package author

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// This file makes a target of each number of a paper that the command gives, so that the claim fails when paper and code part.

// readPapers reads the working tree's copies, which must be as they are committed.
func (a *author) readPapers(ctx context.Context) error {
	if len(a.Papers) == 0 {
		return nil
	}
	root, err := os.OpenRoot(a.clone.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, typed := range a.Papers {
		name, err := a.name(typed)
		if err != nil || !slices.Contains(a.survey.files, name) {
			return fmt.Errorf("--paper %s must be a committed file that the command does not write", typed)
		}
		paper, err := manuscript.Reader{Folder: root.FS(), Named: true, IsCompared: a.isOutput}.Read(ctx, name)
		if err != nil {
			return fmt.Errorf("--paper %s cannot be read: %w", typed, err)
		}
		if err := a.refuseChanged(paper.Files); err != nil {
			return err
		}
		for _, why := range paper.Unread {
			a.caveatf("A part of %s was not read: %s.", name, why)
		}
		a.papers = append(a.papers, paper)
	}
	return nil
}

// sourcesOf saves the texts of a run, so that they can be traced to.
func (a *author) sourcesOf(run texts) (sources []*manuscript.Source, err error) {
	for _, name := range run.sources() {
		folder, err := os.MkdirTemp(a.scratch.Dir, "source")
		if err != nil {
			return nil, err
		}
		text := strings.Join(run[name], "\n")
		s := &manuscript.Source{Name: name, AsText: true, Version: experiment.Version{Name: "text", Tree: folder, Size: int64(len(text))}}
		if isStream(name) {
			s.Step, s.Command = 1, a.Command
		}
		if err := os.WriteFile(filepath.Join(folder, s.Version.Name), []byte(text), 0o600); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (a *author) tracePapers(ctx context.Context) error {
	const mostNamed = 10
	if len(a.papers) == 0 {
		return nil
	}
	sources, err := a.sourcesOf(a.runs[0].texts)
	if err != nil {
		return err
	}
	var stored []string
	for _, name := range a.survey.files {
		if a.runs[0].Files.HasRead(name) {
			stored = append(stored, a.inClone(name))
		}
	}
	tracing, err := manuscript.Trace(ctx, a.papers, sources, manuscript.CopiesOf(stored))
	if err != nil {
		return err
	}
	if err := refuseMismatches(tracing.Of(manuscript.Mismatch)); err != nil {
		return err
	}
	var left, unquoted []string
	for _, n := range tracing.Numbers() {
		switch t := a.targetFor(n); {
		case t == nil:
			left = append(left, n.Text)
		case t.stated == nil:
			unquoted = append(unquoted, n.Text)
			fallthrough
		default:
			a.targets = append(a.targets, t)
		}
	}
	if len(left) == len(tracing.Numbers()) {
		return &Refusal{
			Reason: "no number of the paper could be traced to a value that the command gives on every run",
			Next:   "have it print each result beside the paper's words for it, or name the files that it writes with --outputs",
		}
	}
	if len(left) > 0 {
		a.caveatf("Not checked, since no steady source was found: %s of the paper (%s).", plural.Count(len(left), "number"), excerpt.List(left, mostNamed))
	}
	if len(unquoted) > 0 {
		a.caveatf("No line of a text file states %s, so a change to the paper there is not noticed.", excerpt.List(unquoted, mostNamed))
	}
	return nil
}

func refuseMismatches(numbers []*manuscript.Number) error {
	if len(numbers) == 0 {
		return nil
	}
	refusal := &Refusal{Reason: "the command gives another value for " + plural.Count(len(numbers), "number") + " of the paper", Next: "mend the paper or the code, and commit that"}
	for _, n := range numbers {
		refusal.Details = append(refusal.Details,
			fmt.Sprintf("%s says %s, and %s has %s at %s", strings.TrimSpace(n.Passage.File+" "+n.Passage.Where), n.Text, n.Found.Source.Name, n.Found.Text, n.Found.Place()))
	}
	return refusal
}

// targetFor returns nil for a number that is not traced, is only a bound, or does not agree in every run.
func (a *author) targetFor(n *manuscript.Number) *target {
	if n.Class != manuscript.Traced || n.IsBound() {
		return nil
	}
	from, first := n.Found.Source.Name, a.runs[0]
	text, index := first.texts[from], n.Found.Line()-1
	if index < 0 || index >= len(text) {
		return nil
	}
	start, end, found := n.Found.In(text[index])
	if !found {
		return nil
	}
	seen := sighting{line: index, before: text[index][:start], number: text[index][start:end], after: text[index][end:]}
	if n.Found.Scale != 1 {
		seen.scale = strconv.FormatFloat(n.Found.Scale, 'f', -1, 64)
	}
	p := placeOf(seen, figure{text: n.Published()}, from, text, first.setting)
	if p == nil || slices.ContainsFunc(a.runs, func(o observation) bool { return !p.agreesIn([]texts{o.texts}) }) {
		return nil
	}
	p.label = n.Found.Label()
	return &target{places: []*place{p}, stated: n.Quotation(os.DirFS(a.clone.Top))}
}
