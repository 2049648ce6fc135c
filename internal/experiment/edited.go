package experiment

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

// This file runs a command with changes that its caller has chosen, such as to the numbers in its code.

// An Edited is a run with some edits.
type Edited struct {
	*Run
	// Moved lists the results that came out otherwise. Broke says that the command or a result's maker failed.
	Moved []Watched
	Broke bool
}

// RewriteText makes an Edit's Rewrite of a change to a whole text.
func RewriteText(change func(string) string) func(io.Writer, io.Reader) error {
	return func(changed io.Writer, original io.Reader) error {
		text, err := io.ReadAll(original)
		if err == nil {
			_, err = io.WriteString(changed, change(string(text)))
		}
		return err
	}
}

// With repeats the honest run with some edits. What continues "with".
func (s Sensitivity) With(ctx context.Context, what string, edits ...Edit) (*Edited, error) {
	change, err := s.withChecksums(dataChange{edits: edits})
	if err != nil {
		return nil, err
	}
	run, err := s.Runner.Run(ctx, s.trialWith(what, change.edits...))
	if err != nil {
		return nil, err
	}
	found := &Edited{Run: run, Broke: run.Failure != nil}
	if found.Broke {
		return found, nil
	}
	obstacles := ObstaclesOf(s.Commit, run)
	for _, w := range s.Watched {
		moved, made, err := s.hasMoved(ctx, w, run)
		if err != nil {
			return nil, err
		}
		if found.Broke = found.Broke || !made || obstacles.Failure(w.MadeAs) != nil; moved {
			found.Moved = append(found.Moved, w)
		}
	}
	return found, nil
}

// Differs reports whether a text, in the place of a result, holds another finding than the honest run gave.
func (s Sensitivity) Differs(ctx context.Context, w Watched, text string) (bool, error) {
	file := filepath.Join(string(s.Store), "in-place")
	if err := os.MkdirAll(string(s.Store), 0o700); err != nil {
		return false, err
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return false, err
	}
	v, err := s.Store.Keep(ctx, w.MadeAs, file)
	if err != nil {
		return false, err
	}
	moved, _, err := s.hasMoved(ctx, w, &Run{Outputs: map[string]Version{w.MadeAs: v}})
	return moved, err
}

// SourcesOf lists the texts behind a result that are no tables: its code, its settings and the templates. A page that is filled in where it stands is its own.
func (s Sensitivity) SourcesOf(w Watched) []string {
	ancestry, traced := s.Honest.Lineage().Of(w.MadeAs)
	if !traced {
		ancestry.Stored = where(s.Commit.Names, s.Honest.Files.HasRead)
	}
	return where(ancestry.Stored, func(name string) bool {
		return s.Commit.Text(name) != "" && (!s.Commit.MayBeData(name) || s.Commit.HoldsSettings(name) || s.Commit.IsTemplate(name))
	})
}

// IsReached reports whether any data went into a result.
func (s Sensitivity) IsReached(w Watched) bool { return len(s.reaching(w)) > 0 }

// MayTake reports whether so many more runs are worth their time. Any command has three minutes' worth, and a slow one three runs.
func (s Sensitivity) MayTake(runs int) bool {
	const least, usual, seconds, most = 3, 6, 180, 40
	return runs <= least || runs <= usual && s.Honest.duration() <= slowRun || runs <= most && float64(runs)*s.Honest.Seconds <= seconds
}
