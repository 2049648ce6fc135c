package audit

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file is the order of the searches for a finding in the code, and makes their runs with changed code.

// Typed returns the first code that holds a finding, or nil. Question is the one that was asked of the data, and movement its answer, or nil if there are none.
func (a *Audit) Typed(ctx context.Context, question experiment.Sensitivity, movement *experiment.Movement) (*Unexplained, error) {
	t := &typing{Audit: a, question: question, movement: movement, tried: map[string]*experiment.Edited{}}
	if movement == nil {
		t.movement = &experiment.Movement{}
	}
	for _, find := range []func(context.Context) (*Unexplained, error){t.findRewritten, t.findSurvivors, t.findChoices, t.findProcedures, t.findShares, t.findConstants, t.findEchoes, t.findMarks, t.findLabels, t.findStored, t.findCaught} {
		if found, err := find(ctx); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// typing is an audit that can make runs.
type typing struct {
	*Audit
	question experiment.Sensitivity
	movement *experiment.Movement
	// tried has the runs that it has made, by their changes.
	tried map[string]*experiment.Edited
}

// findRewritten tells of an input that the command only read, and wrote once other data were changed. That is how a cache behaves that goes by their content.
func (t *typing) findRewritten(context.Context) (*Unexplained, error) {
	for _, run := range t.movement.Runs {
		for _, name := range t.account.With(experiment.Data) {
			if run.Made(name) && !t.run.Files.HasWritten(name) {
				return &Unexplained{name, "the command only reads " + name + ", and writes it when the data change; so it may hold old work of the code's"}, nil
			}
		}
	}
	return nil, nil
}

// scripts lists the code behind the results, and the recipes that start it and may hand it numbers.
func (t *typing) scripts() []string {
	all := map[string]bool{}
	for _, w := range t.question.Watched {
		for _, script := range t.question.SourcesOf(w) {
			all[script] = true
		}
	}
	for _, script := range t.account.With(experiment.Code) {
		if t.commit.IsScript(script) && (path.Ext(script) == "" || hasSuffix(script, ".sh .bash .mk .smk")) {
			all[script] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// A suspect is some numbers of one line.
type suspect struct {
	statement
	numbers []numeral.Numeral
}

func (s suspect) texts() (texts []string) {
	for _, n := range s.numbers {
		texts = append(texts, n.Text)
	}
	return texts
}

// A change gives some lines other numbers or, with everywhere, does so wherever their scripts have those.
type change struct {
	suspects   []suspect
	everywhere bool
}

func (c change) key() string {
	var parts []string
	for _, s := range c.suspects {
		line := s.line
		if c.everywhere {
			line = -1
		}
		parts = append(parts, fmt.Sprint(s.script, ":", line, s.texts()))
	}
	return strings.Join(parts, "\n")
}

// mayTry reports whether a change was tried before, or is worth the time.
func (t *typing) mayTry(c change) bool {
	return t.tried[c.key()] != nil || t.question.MayTake(len(t.tried)+1)
}

// try runs the command with a change, once.
func (t *typing) try(ctx context.Context, c change) (edited *experiment.Edited, err error) {
	if known := t.tried[c.key()]; known != nil {
		return known, nil
	}
	suspects, byScript := c.suspects, map[string][]suspect{}
	for _, s := range suspects {
		byScript[s.script] = append(byScript[s.script], s)
	}
	var edits []experiment.Edit
	for _, script := range slices.Sorted(maps.Keys(byScript)) {
		// A notebook's lines are not those of its file.
		edits = append(edits, experiment.Edit{File: script, Rewrite: changeNumbers(byScript[script], c.everywhere || hasSuffix(script, ".ipynb"))})
	}
	what := excerpt.List(suspects[0].texts(), 3) + " changed in " + suspects[0].script
	if len(suspects) > 1 {
		what += ", and the numbers of " + strconv.Itoa(len(suspects)-1) + " more of the code's lines"
	}
	edited, err = t.question.With(ctx, what+", to tell a setting from a finding", edits...)
	t.tried[c.key()] = edited
	return edited, err
}

// countsDigits is code up to the number of digits that it rounds to.
var countsDigits = lazyregexp.New(`(?:\.round\(|\b(?:round|signif)\([^()]*(?:\([^()]*\))?[^()]*, *|\b(?:digits|nsmall|decimals) ?= ?)$`)

func changeNumbers(suspects []suspect, everywhere bool) func(io.Writer, io.Reader) error {
	return experiment.RewriteText(func(code string) string {
		lines := strings.Split(code, "\n")
		for i := range lines {
			lines[i] = numeral.Replace(lines[i], func(n numeral.Numeral) string {
				if countsDigits().MatchString(lines[i][:n.Start]) { // It would move any number.
					return n.Text
				}
				if slices.ContainsFunc(suspects, func(s suspect) bool { return (everywhere || s.line == i) && slices.Contains(s.texts(), n.Text) }) {
					return n.Other()
				}
				return n.Text
			})
		}
		return strings.Join(lines, "\n")
	})
}
